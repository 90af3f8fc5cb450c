// Package capture takes a screenshot of the desktop: one frame for each monitor,
// at its physical resolution and in its displayed orientation. It starts no
// process, and is pure Go except for the PipeWire client that GNOME needs.
//
// The backend is chosen by the interfaces that the compositor advertises, never
// by its name, and is never Xwayland, which can read only its own windows. Frames
// stay in memory. The one exception is the Screenshot portal, the last fallback,
// which writes a file that this package deletes as soon as it receives the path.
package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"scope/ui/sessionbus"
	"scope/ui/wayland"
)

// captureTimeout bounds each request that does not prompt the user.
const captureTimeout = 5 * time.Second

// ErrNoDisplay means that there is no screen to capture.
var ErrNoDisplay = errors.New("there is no display; run Scope in a desktop session, or use `scope search` on a file")

// A backend is a protocol or service that captures the desktop.
type backend struct {
	name    string
	capture captureFunc
	// mayBlockOnPrompt is set if the compositor can delay the frames until the user answers its prompt.
	mayBlockOnPrompt bool
}

type captureFunc func(context.Context) (Desktop, error)

// withBackend connects to the display and calls use with its preferred backend.
// The Wayland connection stays open until use returns or ctx is done.
func withBackend(ctx context.Context, use func(backend) error) error {
	socketPath := wayland.GetSocketPath()
	if socketPath == "" {
		x, err := dialX11()
		if err != nil {
			return err
		}
		defer x.closeIfUnused()
		return use(x.getBackend())
	}
	connCtx, closeConn := context.WithCancelCause(ctx)
	defer closeConn(nil)
	timeout := startTimeout(closeConn)
	defer timeout.Stop()
	conn, err := wayland.Dial(connCtx, socketPath)
	if err != nil {
		return mapTimeoutError(connCtx, fmt.Errorf("%w (%w)", ErrNoDisplay, err))
	}
	defer conn.Close()
	outputs, err := conn.ListOutputs()
	if err != nil {
		return mapTimeoutError(connCtx, err)
	}
	if len(outputs) == 0 {
		return ErrNoDisplay
	}
	if screencopy, ok := findScreencopyBackend(conn, outputs); ok {
		timeout.Stop()
		return use(screencopy)
	}
	bus, err := sessionbus.Connect(connCtx)
	if err != nil {
		return fmt.Errorf("this compositor is captured through the session bus, which is out of reach: %w", err)
	}
	defer bus.Close()
	portal := portalCapturer{bus, outputs}
	switch {
	case hasNameOwner(connCtx, bus, kwinBusName):
		return use(backend{name: kwinBackendName, capture: kwinCapturer{bus, outputs}.withFallback(portal)})
	case hasNameOwner(connCtx, bus, mutterBusName):
		return use(backend{name: mutterBackendName, capture: mutterCapturer{bus, outputs}.withFallback(portal)})
	}
	return use(backend{name: portalBackendName, capture: portal.capture})
}

// TakeScreenshot returns a frame for each monitor. It fails if the compositor delays the frames for captureTimeout.
func TakeScreenshot(ctx context.Context) (Desktop, error) {
	return runCapture(ctx, func(b backend) (Desktop, error) {
		if !b.mayBlockOnPrompt {
			return b.capture(ctx)
		}
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		defer startTimeout(cancel).Stop()
		desktop, err := b.capture(ctx)
		return desktop, mapTimeoutError(ctx, err)
	})
}

// runCapture calls capture with the preferred backend. On an error it releases any frames.
func runCapture(ctx context.Context, capture func(backend) (Desktop, error)) (desktop Desktop, err error) {
	err = withBackend(ctx, func(b backend) error {
		desktop, err = capture(b)
		return err
	})
	err = cmp.Or(ctx.Err(), err)
	if err != nil {
		desktop.Release()
		return nil, err
	}
	return desktop, nil
}

// DetectBackend returns the name of the backend that Capture would try first. It captures nothing.
func DetectBackend(ctx context.Context) (name string, err error) {
	err = withBackend(ctx, func(b backend) error {
		name = b.name
		return nil
	})
	return name, err
}
