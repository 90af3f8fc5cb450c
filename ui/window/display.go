// Package window shows Scope's windows above the desktop, and keeps the keyboard
// focus in them. It contains all window handling that differs between X11, Wayland
// with layer shell, and Wayland without it. All of it must run on GTK's thread.
//
// From the first window to the last, one of them always has the keyboard: a
// window is hidden only once its successor has been mapped.
package window

import (
	"image"
	"slices"
	"sync"

	"github.com/gotk3/gotk3/gdk"
	"github.com/gotk3/gotk3/gtk"

	"scope/ui/capture"
	"scope/ui/wayland"
	"scope/ui/widget"
)

// A shell is the protocol by which windows are stacked above the desktop.
type shell int

const (
	shellX11   shell = iota
	shellLayer       // Wayland with layer shell
	shellXDG         // Wayland with only xdg-shell, as on GNOME
)

// initGTK initializes GTK on its first call, and returns the display's shell.
var initGTK = sync.OnceValues(func() (shell, error) {
	backend := "x11"
	if wayland.GetSocketPath() != "" {
		backend = "wayland"
	}
	prepareGTK(backend)
	if gtk.InitCheck(nil) != nil {
		return shellX11, capture.ErrNoDisplay
	}
	forceLeftToRight()
	switch {
	case backend == "x11":
		return shellX11, nil
	case isLayerShellSupported():
		return shellLayer, nil
	}
	return shellXDG, nil
})

// Connect initializes GTK on its first call. Each call also starts a query of the
// color scheme, so a standby process must call it again when its session starts.
func Connect() error {
	if _, err := initGTK(); err != nil {
		return err
	}
	widget.RefreshColorScheme()
	return nil
}

// getShell returns the display's shell. [Connect] must have succeeded.
func getShell() shell { return widget.Must(initGTK()) }

// IsX11 reports whether the display is an X server.
func IsX11() bool { return getShell() == shellX11 }

// Preload loads widget classes, cursors and the input method, so that the first window opens sooner.
func Preload() {
	window := widget.Must(gtk.WindowNew(gtk.WINDOW_POPUP))
	window.Add(widget.Must(gtk.OverlayNew()))
	window.Realize()
	LoadCursor("crosshair")
	window.Destroy()
}

var cursorCache = map[string]*gdk.Cursor{}

// LoadCursor returns the cursor with the CSS name, from a cache. It returns nil, which
// selects the default cursor, if the theme has none.
func LoadCursor(name string) *gdk.Cursor {
	if cursorCache[name] == nil {
		cursorCache[name], _ = gdk.CursorNewFromName(getDisplay(), name)
	}
	return cursorCache[name]
}

func getDisplay() *gdk.Display { return widget.Must(gdk.DisplayGetDefault()) }

// Sync returns once the display server has processed all requests.
func Sync() { getDisplay().Sync() }

// A Monitor is a GDK monitor with its geometry.
type Monitor struct {
	*gdk.Monitor
	// Bounds is in GTK's logical pixels.
	Bounds image.Rectangle
	index  int
}

// ListMonitors returns all monitors, in the compositor's order.
func ListMonitors() (monitors []Monitor) {
	for i := range getDisplay().GetNMonitors() {
		monitor := widget.Must(getDisplay().GetMonitor(i))
		monitors = append(monitors, Monitor{monitor, toImageRect(monitor.GetGeometry()), i})
	}
	return monitors
}

func toImageRect(r *gdk.Rectangle) image.Rectangle {
	return image.Rect(0, 0, r.GetWidth(), r.GetHeight()).Add(image.Pt(r.GetX(), r.GetY()))
}

// OnMonitorsChanged calls onChanged when a monitor is added, removed, moved or resized.
func OnMonitorsChanged(onChanged func()) (stop func()) {
	initialMonitors, screen := ListMonitors(), widget.Must(gdk.ScreenGetDefault())
	handler := screen.Connect("monitors-changed", func() {
		if !slices.EqualFunc(initialMonitors, ListMonitors(), func(a, b Monitor) bool { return a.Bounds == b.Bounds }) {
			onChanged()
		}
	})
	return func() { screen.HandlerDisconnect(handler) }
}

// FindMonitor returns the monitor for frame, whose index in its [capture.Desktop] is index.
func FindMonitor(frame capture.Frame, index int) (Monitor, bool) {
	monitors := ListMonitors()
	if len(monitors) == 0 {
		return Monitor{}, false
	}
	if IsX11() { // frame is in physical pixels, and an X11 window can have any bounds
		scale := monitors[0].GetScaleFactor()
		bounds := image.Rectangle{Min: frame.Bounds.Min.Div(scale), Max: frame.Bounds.Max.Add(image.Pt(scale-1, scale-1)).Div(scale)}
		monitor := monitors[max(0, slices.IndexFunc(monitors, func(monitor Monitor) bool { return monitor.Bounds.Overlaps(bounds) }))]
		monitor.Bounds = bounds
		return monitor, true
	}
	// Both lists are in the compositor's order, so index distinguishes mirrored monitors.
	if index < len(monitors) && monitors[index].Bounds.Min == frame.Bounds.Min {
		return monitors[index], true
	}
	if i := slices.IndexFunc(monitors, func(monitor Monitor) bool { return monitor.Bounds.Min == frame.Bounds.Min }); i >= 0 {
		return monitors[i], true
	}
	return monitors[min(index, len(monitors)-1)], index < len(monitors)
}

// GetPointerPosition returns the pointer's desktop coordinates. On Wayland, which does not expose them, it returns 0,0.
func GetPointerPosition() (position image.Point) {
	if IsX11() {
		pointer := widget.Must(widget.Must(getDisplay().GetDefaultSeat()).GetPointer())
		_ = pointer.GetPosition(nil, &position.X, &position.Y) // on failure, 0,0 is an acceptable default
	}
	return position
}
