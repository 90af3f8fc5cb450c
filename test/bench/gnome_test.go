//go:build integration

package bench

import (
	"fmt"
	"image"
	"sync/atomic"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"scope/test/testenv"
)

// A pixelSink stores the green channel of the last BGRx pixel written to it.
type pixelSink struct{ green atomic.Uint32 }

func (s *pixelSink) Write(bgrx []byte) (int, error) {
	s.green.Store(uint32(bgrx[len(bgrx)-3]))
	return len(bgrx), nil
}

// watchGNOME streams one white pixel in the bottom right corner. A window that zooms in covers it last, and
// the portal's white flash does not change it.
func watchGNOME(d *testenv.Desktop, size image.Point) pixelWatcher {
	const api = "org.gnome.Mutter.ScreenCast"
	bus := d.ConnectBus()
	added := make(chan *dbus.Signal, 1)
	bus.Signal(added)
	testenv.Check(bus.AddMatchSignal(dbus.WithMatchMember("PipeWireStreamAdded")))
	cast := testenv.NewScreenCast(bus, map[string]any{})
	var stream dbus.ObjectPath
	testenv.Check(cast.Call(api+".Session.RecordArea", 0, int32(size.X-4), int32(size.Y-4), int32(1), int32(1), map[string]any{}).Store(&stream))
	testenv.Check(cast.Call(api+".Session.Start", 0).Err)
	signal := <-added
	for signal.Path != stream {
		signal = <-added
	}

	var sink pixelSink
	reader := d.Command("gst-launch-1.0", "-q", "pipewiresrc", fmt.Sprint("path=", signal.Body[0]), "!", "video/x-raw,format=BGRx", "!", "fdsink", "sync=false")
	reader.Stdout = &sink
	reader.Launch()
	d.WaitUntil("the watched pixel", func() bool { return sink.green.Load() == 0xff })
	return pixelWatcher{d, func() []byte {
		time.Sleep(time.Millisecond)
		return []byte{byte(sink.green.Load())}
	}}
}

// BenchmarkLaunchCurrentGNOME compares ScreenCast with the portal, which Scope uses when PipeWire is
// unreachable.
func BenchmarkLaunchCurrentGNOME(b *testing.B) {
	testenv.InTestingRoot(b, func() {
		for _, size := range []image.Point{fullHD, fourK} {
			b.Run(fmt.Sprint(size.Y), func(b *testing.B) {
				d := testenv.New(b).StartGNOME(drawDesktop(size), 1)
				d.SetScreenPermission("yes")
				d.WriteFile(".local/share/applications/scope-search.desktop", "[Desktop Entry]\nType=Application\nName=Scope\nExec="+testenv.Bin+"/scope\n")
				d.WaitUntil("animations", d.AnimationsEnabled)
				watcher := watchGNOME(d, size)
				runComparison(fmt.Sprintf("Hotkey, GNOME %dx%d, with animations", size.X, size.Y),
					newLaunchCandidate(d, watcher, "scope by the portal, cold", "env", "PIPEWIRE_REMOTE=missing", testenv.Bin+"/scope"),
					newLaunchCandidate(d, watcher, "scope, cold", testenv.Bin+"/scope"),
					newStandbyCandidate(d, watcher, "WAYLAND_DISPLAY="+d.RuntimeDir+"/wayland-0"))
			})
		}
	})
}
