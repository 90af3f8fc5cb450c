package capture

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"time"

	"github.com/godbus/dbus/v5"
	"golang.org/x/sys/unix"

	"scope/ui/wayland"
)

const (
	kwinBackendName = "KWin ScreenShot2"
	kwinBusName     = "org.kde.KWin.ScreenShot2"
)

// KWin accepts the call only from an executable that a desktop file names, and only if KWin renders with OpenGL.
var errKWinRefused = errors.New("KWin refused the capture")

type kwinCapturer struct {
	bus     *dbus.Conn
	outputs []*wayland.Output
}

// withFallback returns a captureFunc that uses fallback if KWin refuses the capture.
func (k kwinCapturer) withFallback(fallback portalCapturer) captureFunc {
	return func(ctx context.Context) (Desktop, error) {
		desktop, err := k.capture(ctx)
		if !errors.Is(err, errKWinRefused) {
			return desktop, err
		}
		desktop, portalErr := fallback.capture(ctx)
		if portalErr != nil {
			return nil, fmt.Errorf("%w; %w", err, portalErr)
		}
		return desktop, nil
	}
}

func (k kwinCapturer) capture(ctx context.Context) (desktop Desktop, err error) {
	ctx, cancel := context.WithTimeout(ctx, captureTimeout)
	defer cancel()
	for _, output := range k.outputs {
		b, err := k.captureOutput(ctx, output.Name)
		if err != nil {
			return nil, err
		}
		desktop = append(desktop, b.toFrame(output.Bounds))
	}
	return desktop, nil
}

func (k kwinCapturer) captureOutput(ctx context.Context, name string) (b pixelBuffer, err error) {
	pipeReader, pipeWriter, err := os.Pipe()
	if err != nil {
		return b, err
	}
	defer pipeReader.Close()
	defer context.AfterFunc(ctx, func() { _ = pipeReader.SetReadDeadline(time.Now()) })()
	_, _ = unix.FcntlInt(pipeWriter.Fd(), unix.F_SETPIPE_SZ, 1<<20) // an optimization, so a failure is ignored

	var result map[string]dbus.Variant
	err = k.bus.Object(kwinBusName, "/org/kde/KWin/ScreenShot2").CallWithContext(ctx, kwinBusName+".CaptureScreen", 0,
		name, map[string]dbus.Variant{"native-resolution": dbus.MakeVariant(true)}, dbus.UnixFD(pipeWriter.Fd())).Store(&result)
	pipeWriter.Close()
	if err != nil {
		return b, fmt.Errorf("%w: %w", errKWinRefused, err)
	}
	getInt := func(key string) int {
		n, _ := result[key].Value().(uint32)
		return int(n)
	}
	b = pixelBuffer{size: image.Pt(getInt("width"), getInt("height")), stride: getInt("stride")}
	b.format, err = parseQtFormat(getInt("format"))
	if err != nil {
		return b, err
	}
	if err := b.validate(); err != nil {
		return b, err
	}
	b.pix = make([]byte, b.stride*b.size.Y)
	if _, err := io.ReadFull(pipeReader, b.pix); err != nil {
		return b, fmt.Errorf("KWin sent only part of the screen: %w", err)
	}
	return b, nil
}

// parseQtFormat converts a value of QImage::Format.
func parseQtFormat(code int) (pixelFormat, error) {
	switch code {
	case 4, 5, 6:
		return xrgb8888, nil
	case 16, 17, 18:
		return xbgr8888, nil
	case 19, 20:
		return xbgr2101010, nil
	case 21, 22:
		return xrgb2101010, nil
	}
	return pixelFormat{}, newUnknownFormatError(fmt.Sprint("QImage format ", code))
}
