package capture

import (
	"context"
	"slices"
	"time"

	"github.com/godbus/dbus/v5"

	"scope/ui/capture/pipewire"
	"scope/ui/sessionbus"
	"scope/ui/wayland"
)

// The interface is private to Mutter, so any failure falls back to the portal. See
// https://github.com/GNOME/mutter/blob/main/data/dbus-interfaces/org.gnome.Mutter.ScreenCast.xml.
const (
	mutterBackendName = "Mutter ScreenCast"
	mutterBusName     = "org.gnome.Mutter.ScreenCast"
	mutterPath        = "/org/gnome/Mutter/ScreenCast"

	// With no session manager to link the streams, PipeWire blocks indefinitely.
	mutterTimeout = 3 * time.Second
)

type mutterCapturer struct {
	bus     *dbus.Conn
	outputs []*wayland.Output
}

// withFallback returns a captureFunc that uses fallback if the screen cast fails.
// It first checks the user's consent, because Mutter does not.
func (m mutterCapturer) withFallback(fallback portalCapturer) captureFunc {
	return func(ctx context.Context) (Desktop, error) {
		if err := checkConsent(ctx, m.bus); err != nil {
			return nil, err
		}
		desktop, err := m.capture(ctx)
		if err != nil {
			return fallback.capture(ctx)
		}
		return desktop, nil
	}
}

// capture returns the first frame of a screen cast of each monitor.
//
// The screen cast stays open until Desktop.Release, though it sends no more frames:
// it keeps GNOME Shell's animations off, so that the overlay does not zoom in.
func (m mutterCapturer) capture(ctx context.Context) (Desktop, error) {
	ctx, cancel := context.WithTimeout(ctx, mutterTimeout)
	defer cancel()
	client, err := pipewire.Connect()
	if err != nil {
		return nil, err
	}
	defer client.Close()
	cast, err := newScreenCast(ctx)
	if err != nil {
		return nil, err
	}
	desktop, err := m.readFrames(ctx, cast, client)
	if err != nil {
		cast.stop()
		return nil, err
	}
	desktop[0].free = cast.stop
	return desktop, nil
}

func (m mutterCapturer) readFrames(ctx context.Context, cast screenCast, client *pipewire.Client) (desktop Desktop, err error) {
	nodes, err := cast.startStreams(ctx, m.outputs)
	if err != nil {
		return nil, err
	}
	images, err := client.ReadFrames(ctx, nodes)
	if err != nil {
		return nil, err
	}
	for i, img := range images {
		b := pixelBuffer{format: xrgb8888, size: img.Size, stride: img.Stride, pix: img.Pix}
		if err := b.validate(); err != nil {
			return nil, err
		}
		desktop = append(desktop, b.toFrame(m.outputs[i].Bounds))
	}
	return desktop, nil
}

// A screenCast is a Mutter ScreenCast session on its own bus connection, so it cannot outlive the process.
type screenCast struct {
	bus     *dbus.Conn
	session dbus.BusObject
}

func newScreenCast(ctx context.Context) (screenCast, error) {
	bus, err := sessionbus.Connect(ctx)
	if err != nil {
		return screenCast{}, err
	}
	var path dbus.ObjectPath
	options := map[string]any{"disable-animations": true}
	err = bus.Object(mutterBusName, mutterPath).CallWithContext(ctx, mutterBusName+".CreateSession", 0, options).Store(&path)
	if err != nil {
		bus.Close()
		return screenCast{}, err
	}
	return screenCast{bus, bus.Object(mutterBusName, path)}, nil
}

func (c screenCast) stop() {
	c.session.Go(mutterBusName+".Session.Stop", dbus.FlagNoReplyExpected, nil) // without it, GNOME Shell logs a warning
	c.bus.Close()
}

// startStreams starts a stream for each of outputs, and returns their PipeWire node IDs.
func (c screenCast) startStreams(ctx context.Context, outputs []*wayland.Output) (nodes []uint32, err error) {
	const hiddenCursor = uint32(0)
	streams := make([]dbus.ObjectPath, len(outputs))
	for i, output := range outputs {
		// Unless each stream is a recording, the Shell shows its sharing button for 5 s.
		options := map[string]any{"cursor-mode": hiddenCursor, "is-recording": true}
		err := c.session.CallWithContext(ctx, mutterBusName+".Session.RecordMonitor", 0, output.Name, options).Store(&streams[i])
		if err != nil {
			return nil, err
		}
	}

	streamSignals := make(chan *dbus.Signal, 16)
	c.bus.Signal(streamSignals)
	defer c.bus.RemoveSignal(streamSignals)
	if err := c.bus.AddMatchSignalContext(ctx, dbus.WithMatchSender(mutterBusName), dbus.WithMatchMember("PipeWireStreamAdded")); err != nil {
		return nil, err
	}
	if err := c.session.CallWithContext(ctx, mutterBusName+".Session.Start", 0).Err; err != nil {
		return nil, err
	}
	return waitForNodes(ctx, streamSignals, streams)
}

func waitForNodes(ctx context.Context, streamSignals <-chan *dbus.Signal, streams []dbus.ObjectPath) ([]uint32, error) {
	nodes := make([]uint32, len(streams))
	for slices.Contains(nodes, 0) { // ID 0 is PipeWire's core object, never a stream
		select {
		case signal, isOpen := <-streamSignals:
			if !isOpen {
				return nil, errBusClosed
			}
			i := slices.Index(streams, signal.Path)
			if i < 0 {
				continue
			}
			if err := dbus.Store(signal.Body, &nodes[i]); err != nil {
				return nil, err
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nodes, nil
}
