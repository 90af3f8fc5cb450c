//go:build integration

package gui

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"scope/test/testenv"
)

// A fakePortal injects faults that a real portal cannot be made to produce.
type fakePortal struct {
	d     *testenv.Desktop
	bus   *dbus.Conn
	calls testenv.Buffer
	// respond gives a request's result code and the content of its file.
	respond atomic.Pointer[func() (code uint32, file []byte)]
}

const portalPath = "/org/freedesktop/portal/desktop"

func patternPNG() []byte {
	var file bytes.Buffer
	testenv.Check(png.Encode(&file, patternImage))
	return file.Bytes()
}

func startFakePortal(d *testenv.Desktop, withRegistry bool) *fakePortal {
	p := &fakePortal{d: d, bus: d.ConnectBus()}
	p.answer(func() (uint32, []byte) { return 0, patternPNG() })
	testenv.Check(p.bus.ExportMethodTable(map[string]any{"Screenshot": p.screenshot}, portalPath, "org.freedesktop.portal.Screenshot"))
	if withRegistry {
		testenv.Check(p.bus.ExportMethodTable(map[string]any{"Register": func(id string, _ map[string]dbus.Variant) *dbus.Error {
			testenv.Must(p.calls.Write([]byte("register " + id + ";")))
			return nil
		}}, portalPath, "org.freedesktop.host.portal.Registry"))
	}
	testenv.Must(p.bus.RequestName("org.freedesktop.portal.Desktop", 0))
	return p
}

func (p *fakePortal) answer(respond func() (uint32, []byte)) { p.respond.Store(&respond) }

func (p *fakePortal) screenshot(_ string, options map[string]dbus.Variant) (dbus.ObjectPath, *dbus.Error) {
	testenv.Must(p.calls.Write([]byte("screenshot;")))
	request := dbus.ObjectPath(portalPath + "/request/" + options["handle_token"].Value().(string))
	go func() {
		code, content := (*p.respond.Load())()
		results := map[string]dbus.Variant{}
		if content != nil {
			file := url.URL{Scheme: "file", Path: p.d.WriteFile("Pictures/Captura de pantalla ñ #1.png", string(content))}
			results["uri"] = dbus.MakeVariant(file.String())
		}
		_ = p.bus.Emit(request, "org.freedesktop.portal.Request.Response", code, results)
	}()
	return request, nil
}

func hideScreencopy(t *testing.T) *testenv.Desktop {
	d := startSway(testenv.New(t), patternImage)
	d.HideGlobals("zwlr_screencopy_manager_v1", "ext_image_copy_capture_manager_v1")
	return d
}

func TestPortal_FileIsRemoved(t *testing.T) {
	d := hideScreencopy(t)
	portal := startFakePortal(d, true)
	scope := d.OpenOverlay()
	if calls, left := portal.calls.String(), testenv.Must(os.ReadDir(d.Path("Pictures"))); calls != "register scope-search;screenshot;" || len(left) > 0 {
		t.Errorf("the portal saw %q, and Pictures holds %v", calls, left)
	}
	escapeAndExpect(d, scope, 130)

	portal.answer(func() (uint32, []byte) { return 0, patternPNG()[:500] })
	d.Scope().ExpectExit(3, "cannot use the portal's screenshot")
	d.ExpectNothingLeft()

	t.Log("cancelled while the portal is capturing")
	asked, canceled := make(chan struct{}), make(chan struct{})
	portal.answer(func() (uint32, []byte) {
		close(asked)
		<-canceled
		return 0, patternPNG()
	})
	scope = d.Scope().Launch()
	<-asked
	testenv.Check(scope.Process.Signal(syscall.SIGINT))
	close(canceled)
	scope.ExpectExit(130)
	d.ExpectNothingLeft()
}

func TestPortal_NeedsWindowFirst(t *testing.T) {
	d := hideScreencopy(t)
	var granted atomic.Bool
	startFakePortal(d, false).answer(func() (uint32, []byte) {
		if strings.Contains(d.Run("swaymsg", "-t", "get_tree"), "Scope needs to see the screen") {
			granted.Store(true)
		}
		if !granted.Load() {
			return 2, nil
		}
		return 0, patternPNG()
	})
	d.ExpectMasked(sendOnce(d, ringPoints...), patternImage, testenv.NewPath(ringPoints, image.Point{}, 1))
	d.ExpectNothingLeft()
}

func TestPortal_EscapeDuringPermissionRequest(t *testing.T) {
	d := hideScreencopy(t)
	var requests atomic.Int32
	escaped := make(chan struct{})
	startFakePortal(d, false).answer(func() (uint32, []byte) {
		if requests.Add(1) == 1 {
			return 2, nil
		}
		<-escaped
		return 0, patternPNG()
	})
	scope := d.Scope().Launch()
	d.WaitUntil("the second request", func() bool { return requests.Load() == 2 })
	d.WaitForFocus("Cancel")
	d.Press("escape")
	d.WaitUntil("the window to close", func() bool { return !strings.Contains(d.Run("swaymsg", "-t", "get_tree"), "Scope needs") })
	close(escaped)
	scope.ExpectExit(130)
	d.ExpectNothingLeft()
}

func TestPortal_IsLastBackend(t *testing.T) {
	d := startSway(testenv.New(t), patternImage)
	portal := startFakePortal(d, true)
	escapeAndExpect(d, d.OpenOverlay(), 130)
	if calls := portal.calls.String(); calls != "" {
		t.Errorf("with screencopy on offer, the portal saw %q", calls)
	}

	t.Log("KWin refuses a program with no desktop file")
	d.HideGlobals("zwlr_screencopy_manager_v1", "ext_image_copy_capture_manager_v1")
	var refused atomic.Bool
	testenv.Check(portal.bus.ExportMethodTable(map[string]any{"CaptureScreen": func(_ string, _ map[string]dbus.Variant, fd dbus.UnixFD) (map[string]dbus.Variant, *dbus.Error) {
		syscall.Close(int(fd))
		refused.Store(true)
		return nil, dbus.NewError("org.kde.KWin.ScreenShot2.Error.NoAuthorized", nil)
	}}, "/org/kde/KWin/ScreenShot2", "org.kde.KWin.ScreenShot2"))
	testenv.Must(portal.bus.RequestName("org.kde.KWin.ScreenShot2", 0))
	escapeAndExpect(d, d.OpenOverlay(), 130)
	if !refused.Load() || !strings.Contains(portal.calls.String(), "screenshot") {
		t.Error("Scope did not try KWin and then the portal")
	}
}

// Portals 1.17 and 1.18, as on Ubuntu 24.04, name a caller after its systemd unit,
// as in https://github.com/flatpak/xdg-desktop-portal/blob/1.18.4/src/xdp-utils.c.
func TestPortal_WithoutRegistryUsesSystemdUnit(t *testing.T) {
	const systemd, path, manager = "org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager"
	type property struct {
		Name  string
		Value dbus.Variant
	}
	type auxiliaryUnit struct {
		Name       string
		Properties []property
	}
	d := hideScreencopy(t)
	portal := startFakePortal(d, false)
	testenv.Must(portal.bus.RequestName(systemd, 0))
	testenv.Check(portal.bus.ExportMethodTable(map[string]any{
		"StartTransientUnit": func(unit, _ string, properties []property, _ []auxiliaryUnit) (dbus.ObjectPath, *dbus.Error) {
			const job = dbus.ObjectPath(path + "/job/7")
			_ = portal.bus.Emit(path, manager+".JobRemoved", uint32(6), dbus.ObjectPath(path+"/job/6"), "other.service", "done")
			time.AfterFunc(300*time.Millisecond, func() { // the process moves only as the job runs
				fmt.Fprintf(&portal.calls, "%s has %s %v;", unit, properties[0].Name, properties[0].Value.Value())
				_ = portal.bus.Emit(path, manager+".JobRemoved", uint32(7), job, unit, "done")
			})
			return job, nil
		},
	}, path, manager))

	scope := d.OpenOverlay()
	expected := fmt.Sprintf(`app-scope\x2dsearch-%d.scope has PIDs [%[1]d];screenshot;`, scope.Process.Pid)
	if calls := portal.calls.String(); calls != expected {
		t.Errorf("the calls were %q, expected %q", calls, expected)
	}
	escapeAndExpect(d, scope, 130)
}
