package testenv

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"scope/packaging/installpath"
)

const (
	displayConfig   = "org.gnome.Mutter.DisplayConfig"
	permissionStore = "org.freedesktop.impl.portal.PermissionStore"
)

// prepareDesktopSession sets the session variables and starts the system bus that GNOME, KDE and Cinnamon
// require. name is the value of XDG_CURRENT_DESKTOP.
func (env *Env) prepareDesktopSession(name string) {
	env.Setenv("XDG_SESSION_TYPE=wayland", "XDG_CURRENT_DESKTOP="+name, "LIBGL_ALWAYS_SOFTWARE=1", "DBUS_SYSTEM_BUS_ADDRESS="+env.StartBus("system"))
}

// StartPipeWire starts PipeWire without a session manager, so no stream is linked.
func (env *Env) StartPipeWire() {
	env.Command("pipewire").Launch()
	env.waitForFile("PipeWire", filepath.Join(env.RuntimeDir, "pipewire-0"))
}

// StartGNOME starts GNOME Shell and its portal, with img as the wallpaper of each monitor. Scope has no screen
// permission yet.
func (env *Env) StartGNOME(img *image.NRGBA, monitors int) *Desktop {
	return env.StartScaledGNOME(img, slices.Repeat([]float64{1}, monitors)...)
}

// StartScaledGNOME is StartGNOME with a monitor for each scale, side by side.
func (env *Env) StartScaledGNOME(img *image.NRGBA, scales ...float64) *Desktop {
	env.prepareDesktopSession("GNOME")
	env.StartPipeWire()
	if isInTestingRoot() {
		env.Command("wireplumber", "--profile", "policy").Launch()
	} else { // WirePlumber's other components exit without logind
		env.Command("wireplumber", "--config-file", "policy.conf").Launch()
	}
	env.StartService("ca.desrt.dconf", env.Command("/usr/libexec/dconf-service"))
	for _, setting := range [][]string{
		{"org.gnome.desktop.background", "picture-uri", "file://" + env.SavePNG("wallpaper.png", img)},
		{"org.gnome.desktop.interface", "enable-hot-corners", "false"},
		{"org.gnome.mutter", "center-new-windows", "true"},
		{"org.gnome.shell", "welcome-dialog-last-shown-version", "'9999'"},
	} {
		env.Run("gsettings", append([]string{"set"}, setting...)...)
	}
	accessibility := env.startAccessibility()

	args := []string{"--headless", "--wayland", "--no-x11"}
	if isInTestingRoot() {
		env.installGNOMEExtension()
	} else {
		args = append(args, "--sm-disable")
	}
	for range scales {
		args = append(args, "--virtual-monitor", fmt.Sprintf("%dx%d", img.Rect.Dx(), img.Rect.Dy()))
	}
	shell := env.Command("gnome-shell", args...)
	shell.Env = append(shell.Env, "NO_AT_BRIDGE=1")
	env.StartService("org.gnome.Shell.Screenshot", shell)
	env.waitForWayland("wayland-0")
	env.WaitUntil("GNOME Shell to start", func() bool { return strings.Contains(shell.Err.String()+shell.Out.String(), "GNOME Shell started") })

	bus := env.ConnectBus()
	monitors := newMonitorRow(img, scales)
	if slices.Max(scales) > 1 {
		applyMutterLayout(bus, monitors)
	}
	overview := bus.Object("org.gnome.Shell", "/org/gnome/Shell")
	env.WaitUntil("the overview to close", func() bool {
		Check(overview.SetProperty("org.gnome.Shell.OverviewActive", dbus.MakeVariant(false)))
		return Must(overview.GetProperty("org.gnome.Shell.OverviewActive")).Value() == false
	})
	d := &Desktop{Env: env, Server: shell, Monitors: monitors, accessibility: accessibility}
	if isInTestingRoot() {
		env.StartPortal("gnome", "gtk")
		d.isOverlayZoomFinished = func() bool {
			return Must(bus.Object("org.gnome.Shell", "/testenv").GetProperty("testenv.Overlay.ZoomFinished")).Value() == true
		}
	} else {
		env.StartPortal("gnome", "gnome-shell", "gtk")
	}
	d.input = newRemoteDevices(bus, monitors)
	return d
}

// installGNOMEExtension enables an extension that reports a GPU to GNOME Shell, which otherwise disables
// animations. The --force-animations flag would also keep them enabled during a screen cast. The extension
// also exports whether the overlay has finished zooming in.
func (env *Env) installGNOMEExtension() {
	const dir = ".local/share/gnome-shell/extensions/gpu@testenv/"
	env.WriteFile(dir+"metadata.json", `{"uuid": "gpu@testenv", "name": "GPU", "description": "GPU", "shell-version": ["50"]}`)
	env.WriteFile(dir+"extension.js", `import Gio from 'gi://Gio';
	export default class {
		get ZoomFinished() {
			const actors = global.get_window_actors().filter(actor => actor.meta_window.title === 'Scope selection');
			return actors.length > 0 && actors.every(actor => actor.visible && actor.scale_x === 1 && actor.scale_y === 1);
		}
		enable() {
			const overlay = '<node><interface name="testenv.Overlay"><property name="ZoomFinished" type="b" access="read"/></interface></node>';
			this.exported = Gio.DBusExportedObject.wrapJSObject(overlay, this);
			this.exported.export(Gio.DBus.session, '/testenv');
			global.backend.is_rendering_hardware_accelerated = () => true;
			global.notify('force-animations');
		}
		disable() {}
	}`)
	env.Run("gsettings", "set", "org.gnome.shell", "disable-extension-version-validation", "true")
	env.Run("gsettings", "set", "org.gnome.shell", "enabled-extensions", "['gpu@testenv']")
}

// AnimationsEnabled reports whether GNOME Shell animates windows now.
func (d *Desktop) AnimationsEnabled() bool {
	shell := d.accessibility.bus.Object("org.gnome.Shell", "/org/gnome/Shell/Introspect")
	return Must(shell.GetProperty("org.gnome.Shell.Introspect.AnimationsEnabled")).Value() == true
}

func formatMutterConnector(index int) string { return fmt.Sprint("Meta-", index) }

func applyMutterLayout(bus *dbus.Conn, monitors []Monitor) {
	type physicalMonitor struct {
		Connector, Mode string
		Properties      map[string]any
	}
	type logicalMonitor struct {
		X, Y      int32
		Scale     float64
		Transform uint32
		Primary   bool
		Monitors  []physicalMonitor
	}
	var logicalMonitors []logicalMonitor
	for i, m := range monitors {
		mode := fmt.Sprintf("%dx%d@60.000", m.Image.Rect.Dx(), m.Image.Rect.Dy())
		logicalMonitors = append(logicalMonitors, logicalMonitor{int32(m.Origin.X), int32(m.Origin.Y), m.Scale, 0, i == 0, []physicalMonitor{{formatMutterConnector(i), mode, nil}}})
	}
	const temporary = uint32(1) // GNOME Shell does not ask to confirm a temporary configuration
	config := bus.Object(displayConfig, "/org/gnome/Mutter/DisplayConfig")
	state := config.Call(displayConfig+".GetCurrentState", 0)
	Check(state.Err)
	serial := state.Body[0]
	Check(config.Call(displayConfig+".ApplyMonitorsConfig", 0, serial, temporary, logicalMonitors, map[string]any{}).Err)
}

// StartPortal starts xdg-desktop-portal with just the named backends.
func (env *Env) StartPortal(backends ...string) {
	dir := filepath.Join(env.Dir, "portals")
	// Up to xdg-desktop-portal 1.16, UseIn in a backend's file selects it. Later versions read portals.conf.
	env.WriteFile(filepath.Join(dir, "portals.conf"), "[preferred]\ndefault="+strings.Join(backends, ";")+";\n")
	for _, backend := range backends {
		description := string(Must(os.ReadFile("/usr/share/xdg-desktop-portal/portals/" + backend + ".portal")))
		env.WriteFile(filepath.Join(dir, backend+".portal"), description+"\nUseIn="+env.Getenv("XDG_CURRENT_DESKTOP")+"\n")
		if backend != "gnome-shell" { // GNOME Shell itself implements this backend
			env.StartService("org.freedesktop.impl.portal.desktop."+backend, env.Command("/usr/libexec/xdg-desktop-portal-"+backend))
		}
	}
	env.StartPermissionStore()
	portal := env.Command("/usr/libexec/xdg-desktop-portal")
	portal.Env = append(portal.Env, "XDG_DESKTOP_PORTAL_DIR="+dir)
	env.StartService("org.freedesktop.portal.Desktop", portal)
}

// StartPermissionStore starts the service in which the portal stores permissions.
func (env *Env) StartPermissionStore() {
	env.StartService(permissionStore, env.Command("/usr/libexec/xdg-permission-store"))
}

func (env *Env) callPermissionStore(method string, args ...any) *dbus.Call {
	return env.ConnectBus().Object(permissionStore, "/org/freedesktop/impl/portal/PermissionStore").Call(permissionStore+"."+method, 0, args...)
}

// SetScreenPermission stores the screenshot permission, "yes" or "no", for appIDs. The default is Scope's app
// ID and the empty ID, by which an old portal identifies Scope.
func (env *Env) SetScreenPermission(permission string, appIDs ...string) {
	if appIDs == nil {
		appIDs = []string{"", installpath.AppID}
	}
	for _, appID := range appIDs {
		Check(env.callPermissionStore("SetPermission", "screenshot", true, "screenshot", appID, []string{permission}).Err)
	}
}

// ScreenPermissions returns the stored permissions, formatted as in "map[scope-search:[yes]]".
func (env *Env) ScreenPermissions() string {
	var permissions map[string][]string
	var data dbus.Variant
	_ = env.callPermissionStore("Lookup", "screenshot", "screenshot").Store(&permissions, &data) // it fails if there are none
	return fmt.Sprint(permissions)
}
