package capture

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"image"
	"math"
	"net/url"
	"os"
	"time"

	"github.com/godbus/dbus/v5"
	"golang.org/x/sys/unix"

	"scope/mask/imagefile"
	"scope/ui/sessionbus"
	"scope/ui/wayland"
)

const (
	portalBackendName = "Screenshot portal"
	requestInterface  = "org.freedesktop.portal.Request"

	// GNOME never responds once its prompt has been ignored for 25 s.
	portalTimeout = 28 * time.Second
	// After a cancellation the portal may still write its file, and only its response has the path to delete.
	portalGracePeriod = 8 * time.Second
)

type portalCapturer struct {
	bus     *dbus.Conn
	outputs []*wayland.Output
}

func (p portalCapturer) capture(ctx context.Context) (Desktop, error) {
	requestCtx, stop := context.WithTimeout(context.WithoutCancel(ctx), portalTimeout)
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(portalGracePeriod, stop) })()

	err := registerAppID(ctx, p.bus)
	if err != nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	code, results, err := p.requestScreenshot(requestCtx)
	if err != nil {
		return nil, err
	}
	uri, _ := results["uri"].Value().(string)
	file, err := openAndUnlink(uri)
	if err == nil {
		defer file.Close()
	}
	switch {
	case code != 0:
		return nil, classifyRefusal(ctx, p.bus)
	case err != nil:
		return nil, fmt.Errorf("cannot use the portal's screenshot: %w", err)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	img, err := imagefile.Read(file, nil)
	if err != nil {
		return nil, fmt.Errorf("cannot use the portal's screenshot: %w", err)
	}
	return p.splitByOutput(img)
}

func (p portalCapturer) requestScreenshot(ctx context.Context) (code uint32, results map[string]dbus.Variant, err error) {
	responses := make(chan *dbus.Signal, 16)
	p.bus.Signal(responses)
	if err := p.bus.AddMatchSignalContext(ctx, dbus.WithMatchInterface(requestInterface), dbus.WithMatchSender(sessionbus.PortalName)); err != nil {
		return 0, nil, err
	}
	var request dbus.ObjectPath
	options := map[string]dbus.Variant{"handle_token": dbus.MakeVariant(rand.Text()), "interactive": dbus.MakeVariant(false)}
	if err := p.bus.Object(sessionbus.PortalName, sessionbus.PortalPath).CallWithContext(ctx, "org.freedesktop.portal.Screenshot.Screenshot", 0, "", options).Store(&request); err != nil {
		return 0, nil, fmt.Errorf("this desktop offers no way to capture the screen; install xdg-desktop-portal and its backend for your desktop (%w)", err)
	}
	for {
		select {
		case signal, isOpen := <-responses:
			if !isOpen {
				return 0, nil, errBusClosed
			}
			if signal.Path == request {
				err := dbus.Store(signal.Body, &code, &results)
				return code, results, err
			}
		case <-ctx.Done():
			p.bus.Object(sessionbus.PortalName, request).Go(requestInterface+".Close", dbus.FlagNoReplyExpected, nil)
			return 0, nil, errors.New("the screenshot portal did not answer; close any permission prompt, and run `scope setup`")
		}
	}
}

// openAndUnlink opens the portal's screenshot file at uri, and deletes it from the disk.
func openAndUnlink(uri string) (*os.File, error) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return nil, errors.New("it is not a local file")
	}
	file, err := os.OpenFile(u.Path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	unlinkErr := unix.Unlink(u.Path)
	if err == nil && unlinkErr != nil {
		file.Close()
		return nil, fmt.Errorf("remove %q yourself: %w", u.Path, unlinkErr)
	}
	return file, err
}

// splitByOutput crops a frame for each output from img, which shows the whole desktop at one scale.
func (p portalCapturer) splitByOutput(img *imagefile.File) (desktop Desktop, err error) {
	var desktopBounds image.Rectangle
	for _, output := range p.outputs {
		desktopBounds = desktopBounds.Union(output.Bounds)
	}
	size := img.Bounds().Size()
	scaleX, scaleY := float64(size.X)/float64(desktopBounds.Dx()), float64(size.Y)/float64(desktopBounds.Dy())
	if math.Abs(scaleX/scaleY-1) > 0.01 {
		return nil, fmt.Errorf("the portal's screenshot is %v, which does not fit monitors of %v; try again", size, desktopBounds.Size())
	}
	toImagePoint := func(p image.Point) image.Point {
		return image.Pt(int(math.Round(float64(p.X-desktopBounds.Min.X)*scaleX)), int(math.Round(float64(p.Y-desktopBounds.Min.Y)*scaleY)))
	}
	for _, output := range p.outputs {
		part, err := img.Copy(image.Rectangle{Min: toImagePoint(output.Bounds.Min), Max: toImagePoint(output.Bounds.Max)})
		if err != nil {
			return nil, fmt.Errorf("cannot use the portal's screenshot: %w", err)
		}
		desktop = append(desktop, NewFrame(part, output.Bounds))
	}
	return desktop, nil
}
