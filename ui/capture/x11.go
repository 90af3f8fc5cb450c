package capture

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xinerama"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"
)

const allPlanes = 1<<32 - 1

type x11Capturer struct {
	*xgb.Conn
	hasSharedMemory  bool // the display is local and has MIT-SHM
	isOwnedByDesktop bool // a Desktop's pixmaps depend on the connection, and its Release closes it
}

func (x *x11Capturer) closeIfUnused() {
	if !x.isOwnedByDesktop {
		x.Close()
	}
}

func dialX11() (*x11Capturer, error) {
	display := os.Getenv("DISPLAY")
	if display == "" {
		return nil, ErrNoDisplay
	}
	xgb.Logger.SetOutput(io.Discard) // it logs a missing Xauthority file, which is not an error
	conn, err := xgb.NewConnDisplay(display)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrNoDisplay, err)
	}
	const xwayland = "XWAYLAND"
	if reply, err := xproto.QueryExtension(conn, uint16(len(xwayland)), xwayland).Reply(); err == nil && reply.Present {
		conn.Close()
		return nil, errors.New("this display is Xwayland, which cannot see the screen; start Scope with WAYLAND_DISPLAY set")
	}
	// On a remote X server the segment ID would refer to unrelated memory.
	isLocal := strings.HasPrefix(display, ":") || strings.HasPrefix(display, "unix:")
	return &x11Capturer{Conn: conn, hasSharedMemory: isLocal && shm.Init(conn) == nil}, nil
}

func (x *x11Capturer) getBackend() backend {
	if x.hasSharedMemory {
		return backend{name: "X11 MIT-SHM", capture: x.capture}
	}
	return backend{name: "X11 GetImage", capture: x.capture}
}

// capture copies each monitor to a pixmap, which the X server draws from directly.
// Only the areas that Canvas.Copy requests are transferred to this process.
func (x *x11Capturer) capture(context.Context) (desktop Desktop, err error) {
	setup := xproto.Setup(x.Conn)
	root := setup.DefaultScreen(x.Conn)
	format, rowAlignment, err := getRootFormat(setup, root)
	if err != nil {
		return nil, err
	}
	gc, err := xproto.NewGcontextId(x.Conn)
	if err != nil {
		return nil, err
	}
	xproto.CreateGC(x.Conn, gc, xproto.Drawable(root.Root), xproto.GcSubwindowMode|xproto.GcGraphicsExposures, []uint32{xproto.SubwindowModeIncludeInferiors, 0})

	for _, bounds := range x.listMonitorBounds(image.Rect(0, 0, int(root.WidthInPixels), int(root.HeightInPixels))) {
		pixmap, err := xproto.NewPixmapId(x.Conn)
		if err == nil {
			width, height := uint16(bounds.Dx()), uint16(bounds.Dy())
			xproto.CreatePixmap(x.Conn, root.RootDepth, pixmap, xproto.Drawable(root.Root), width, height)
			err = xproto.CopyAreaChecked(x.Conn, xproto.Drawable(root.Root), xproto.Drawable(pixmap), gc,
				int16(bounds.Min.X), int16(bounds.Min.Y), 0, 0, width, height).Check()
		}
		if err != nil {
			return nil, fmt.Errorf("the X server refused the capture: %w", err)
		}
		desktop = append(desktop, Frame{Bounds: bounds, Size: bounds.Size(), Pixmap: uint32(pixmap), state: new(releaseState), fetchArea: func(area image.Rectangle) (Frame, error) {
			return x.fetchArea(pixmap, area, pixelBuffer{format: format, size: area.Size(), stride: (area.Dx()*format.bytesPerPixel + rowAlignment - 1) / rowAlignment * rowAlignment})
		}})
	}
	x.isOwnedByDesktop, desktop[0].free = true, x.Close // closing the connection frees the pixmaps
	return desktop, nil
}

func (x *x11Capturer) fetchArea(pixmap xproto.Pixmap, area image.Rectangle, b pixelBuffer) (Frame, error) {
	if !x.hasSharedMemory || x.readSharedMemory(pixmap, area, &b) != nil {
		reply, err := xproto.GetImage(x.Conn, xproto.ImageFormatZPixmap, xproto.Drawable(pixmap),
			int16(area.Min.X), int16(area.Min.Y), uint16(area.Dx()), uint16(area.Dy()), allPlanes).Reply()
		if err != nil {
			return Frame{}, fmt.Errorf("cannot read the captured frame from the X server: %w", err)
		}
		b.pix = reply.Data
	}
	return b.toFrame(area), nil
}

// listMonitorBounds returns the bounds of each monitor, clipped to root. It omits
// the parts of root that no monitor shows, which may contain hidden windows.
func (x *x11Capturer) listMonitorBounds(root image.Rectangle) (monitorBounds []image.Rectangle) {
	if xinerama.Init(x.Conn) == nil {
		if reply, err := xinerama.QueryScreens(x.Conn).Reply(); err == nil {
			for _, m := range reply.ScreenInfo {
				bounds := image.Rect(0, 0, int(m.Width), int(m.Height)).Add(image.Pt(int(m.XOrg), int(m.YOrg))).Intersect(root)
				if !bounds.Empty() && !slices.ContainsFunc(monitorBounds, bounds.In) { // skips a mirrored monitor
					monitorBounds = append(slices.DeleteFunc(monitorBounds, func(other image.Rectangle) bool { return other.In(bounds) }), bounds)
				}
			}
		}
	}
	if monitorBounds == nil {
		return []image.Rectangle{root}
	}
	return monitorBounds
}

func (x *x11Capturer) readSharedMemory(pixmap xproto.Pixmap, bounds image.Rectangle, b *pixelBuffer) error {
	id, err := unix.SysvShmGet(unix.IPC_PRIVATE, b.stride*b.size.Y, unix.IPC_CREAT|0o600)
	if err != nil {
		return err
	}
	pix, err := unix.SysvShmAttach(id, 0, 0)
	// Linux lets the server attach a removed segment, which then cannot outlive this process.
	_, _ = unix.SysvShmCtl(id, unix.IPC_RMID, nil)
	if err != nil {
		return err
	}
	free := func() { _ = unix.SysvShmDetach(pix) }
	segment, err := shm.NewSegId(x.Conn)
	if err == nil {
		shm.Attach(x.Conn, segment, uint32(id), false)
		_, err = shm.GetImage(x.Conn, xproto.Drawable(pixmap), int16(bounds.Min.X), int16(bounds.Min.Y), uint16(bounds.Dx()), uint16(bounds.Dy()),
			allPlanes, xproto.ImageFormatZPixmap, segment, 0).Reply()
		shm.Detach(x.Conn, segment)
	}
	if err != nil {
		free()
		return err
	}
	b.pix, b.free = pix, free
	return nil
}

// getRootFormat returns the root window's pixel format, and the alignment of a row in bytes.
func getRootFormat(setup *xproto.SetupInfo, root *xproto.ScreenInfo) (format pixelFormat, rowAlignment int, err error) {
	for _, f := range setup.PixmapFormats {
		if f.Depth == root.RootDepth {
			format.bytesPerPixel, rowAlignment = int(f.BitsPerPixel)/8, int(f.ScanlinePad)/8
		}
	}
	for _, depth := range root.AllowedDepths {
		for _, v := range depth.Visuals {
			if v.VisualId == root.RootVisual && v.Class == xproto.VisualClassTrueColor && setup.ImageByteOrder == xproto.ImageOrderLSBFirst {
				format.redMask, format.greenMask, format.blueMask = uint64(v.RedMask), uint64(v.GreenMask), uint64(v.BlueMask)
				return format, rowAlignment, nil
			}
		}
	}
	return pixelFormat{}, 0, newUnknownFormatError(fmt.Sprintf("X11 depth %d", root.RootDepth))
}
