package testenv

import (
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"scope/ui/capture"
)

// evdevOffset is the difference between an X11 keycode and the key's evdev code.
const evdevOffset = 8

// StartX11 starts Xvfb and Openbox, with img as the wallpaper. args are passed to Xvfb.
func (env *Env) StartX11(img *image.NRGBA, args ...string) *Desktop {
	return env.startX11(img, args, []string{"openbox"}, "_NET_WORKAREA") // Openbox sets it last, after binding its keys
}

// StartX11With is StartX11 with the command of another window manager.
func (env *Env) StartX11With(img *image.NRGBA, windowManager ...string) *Desktop {
	return env.startX11(img, nil, windowManager, "_NET_CURRENT_DESKTOP")
}

// startX11 treats windowManager as started once it has set property on the root window.
func (env *Env) startX11(img *image.NRGBA, args, windowManager []string, property string) *Desktop {
	size := img.Rect.Size()
	server := env.Command("Xvfb", append([]string{"-displayfd", "1", "-noreset", "-screen", "0", fmt.Sprintf("%dx%dx24", size.X, size.Y)}, args...)...).Launch()
	env.WaitUntil("Xvfb", func() bool { return strings.Contains(server.Out.String(), "\n") })
	env.Setenv("DISPLAY=:"+strings.TrimSpace(server.Out.String()), "XDG_SESSION_TYPE=x11")

	x := env.ConnectX11()
	Check(xtest.Init(x.Conn))
	x.setBackground(img)
	accessibility := env.startAccessibility() // first, for the programs that the manager starts
	env.Command(windowManager[0], windowManager[1:]...).Launch()
	env.WaitUntil("the window manager", func() bool {
		return Must(xproto.GetProperty(x.Conn, false, x.Root, x.Atom(property), xproto.GetPropertyTypeAny, 0, 1).Reply()).ValueLen > 0
	})
	x.waitForWindowManager(env)
	return &Desktop{Env: env, Server: server, Monitors: []Monitor{{Image: img, Scale: 1}}, input: x, accessibility: accessibility}
}

// waitForWindowManager waits until the window manager handles a resize request for an unmapped window. Input
// that arrives while Openbox starts is lost.
func (x X11) waitForWindowManager(env *Env) {
	const width = 2
	probe := Must(xproto.NewWindowId(x.Conn))
	xproto.CreateWindow(x.Conn, 0, probe, x.Root, 0, 0, 1, 1, 0, xproto.WindowClassInputOutput, 0, 0, nil)
	defer xproto.DestroyWindow(x.Conn, probe)
	env.WaitUntil("the window manager to handle events", func() bool {
		xproto.ConfigureWindow(x.Conn, probe, xproto.ConfigWindowWidth, []uint32{width})
		return Must(xproto.GetGeometry(x.Conn, xproto.Drawable(probe)).Reply()).Width == width
	})
}

// X11 is a connection to the test's X server.
type X11 struct {
	*xgb.Conn
	Root xproto.Window
}

// ConnectX11 connects to the X server.
func (env *Env) ConnectX11() X11 {
	xgb.Logger.SetOutput(io.Discard)
	conn := Must(xgb.NewConnDisplay(env.Getenv("DISPLAY")))
	env.T.Cleanup(conn.Close)
	return X11{conn, xproto.Setup(conn).DefaultScreen(conn).Root}
}

// Atom interns name and returns its atom.
func (x X11) Atom(name string) xproto.Atom {
	return Must(xproto.InternAtom(x.Conn, false, uint16(len(name)), name).Reply()).Atom
}

func (x X11) setBackground(img *image.NRGBA) {
	frame := capture.NewFrame(img, img.Rect)
	pixmap, gc := Must(xproto.NewPixmapId(x.Conn)), Must(xproto.NewGcontextId(x.Conn))
	xproto.CreatePixmap(x.Conn, 24, pixmap, xproto.Drawable(x.Root), uint16(frame.Size.X), uint16(frame.Size.Y))
	xproto.CreateGC(x.Conn, gc, xproto.Drawable(pixmap), 0, nil)
	for y := range frame.Size.Y {
		xproto.PutImage(x.Conn, xproto.ImageFormatZPixmap, xproto.Drawable(pixmap), gc, uint16(frame.Size.X), 1, 0, int16(y), 0, 24, frame.Pix[y*frame.Stride:][:frame.Stride])
	}
	xproto.ChangeWindowAttributes(x.Conn, x.Root, xproto.CwBackPixmap, []uint32{uint32(pixmap)})
	id := binary.NativeEndian.AppendUint32(nil, uint32(pixmap))
	xproto.ChangeProperty(x.Conn, xproto.PropModeReplace, x.Root, x.Atom("_XROOTPMAP_ID"), xproto.AtomPixmap, 32, 1, id) // for compositors
	Check(xproto.ClearAreaChecked(x.Conn, false, x.Root, 0, 0, 0, 0).Check())
}

// showBackgroundWindow shows the wallpaper in a desktop window, for a compositor that does not draw the root
// window.
func (x X11) showBackgroundWindow(size image.Point) {
	pixmap := Must(xproto.GetProperty(x.Conn, false, x.Root, x.Atom("_XROOTPMAP_ID"), xproto.AtomPixmap, 0, 1).Reply()).Value
	window := Must(xproto.NewWindowId(x.Conn))
	xproto.CreateWindow(x.Conn, 0, window, x.Root, 0, 0, uint16(size.X), uint16(size.Y), 0, xproto.WindowClassInputOutput, 0,
		xproto.CwBackPixmap, []uint32{binary.NativeEndian.Uint32(pixmap)})
	desktop := binary.NativeEndian.AppendUint32(nil, uint32(x.Atom("_NET_WM_WINDOW_TYPE_DESKTOP")))
	xproto.ChangeProperty(x.Conn, xproto.PropModeReplace, window, x.Atom("_NET_WM_WINDOW_TYPE"), xproto.AtomAtom, 32, 1, desktop)
	Check(xproto.MapWindowChecked(x.Conn, window).Check())
}

// Pixels returns the current contents of r in ZPixmap format.
func (x X11) Pixels(r image.Rectangle) []byte {
	return Must(xproto.GetImage(x.Conn, xproto.ImageFormatZPixmap, xproto.Drawable(x.Root),
		int16(r.Min.X), int16(r.Min.Y), uint16(r.Dx()), uint16(r.Dy()), 0xffffff).Reply()).Data
}

func (x X11) sendFakeInput(event, detail int, at image.Point) {
	Check(xtest.FakeInputChecked(x.Conn, byte(event), byte(detail), 0, x.Root, int16(at.X), int16(at.Y), 0).Check())
}

func (x X11) move(to image.Point) { x.sendFakeInput(xproto.MotionNotify, 0, to) }

func (x X11) button(b MouseButton, down bool) {
	number := map[MouseButton]int{LeftButton: 1, MiddleButton: 2, RightButton: 3}[b]
	x.sendFakeInput(xproto.ButtonRelease-boolToInt(down), number, image.Point{})
}

func (x X11) scroll(notches int) {
	const wheelUp = 4 // wheel down is button 5
	number := wheelUp + boolToInt(notches > 0)
	for range max(notches, -notches) {
		x.sendFakeInput(xproto.ButtonPress, number, image.Point{})
		x.sendFakeInput(xproto.ButtonRelease, number, image.Point{})
	}
}

func (x X11) key(code int, down bool) {
	x.sendFakeInput(xproto.KeyRelease-boolToInt(down), code+evdevOffset, image.Point{})
}

func boolToInt(set bool) int {
	if set {
		return 1
	}
	return 0
}
