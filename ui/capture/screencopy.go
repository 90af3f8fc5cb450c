package capture

import (
	"context"
	"errors"
	"image"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"scope/bwrap/memfd"
	"scope/ui/wayland"
)

const (
	extCaptureManager    = "ext_image_copy_capture_manager_v1"
	extSourceManager     = "ext_output_image_capture_source_manager_v1"
	wlrScreencopyManager = "zwlr_screencopy_manager_v1"
)

var errCopyFailed = errors.New("the compositor refused to copy a monitor; check that it is on, and that Scope may capture it")

// An outputCopy is a pending copy of one output into shared memory.
type outputCopy struct {
	conn   *wayland.Conn
	shm    wayland.Object
	output *wayland.Output
	buffer pixelBuffer
	done   bool
	err    error
}

// findScreencopyBackend returns a backend for ext-image-copy-capture or else
// wlr-screencopy. It returns false if the compositor advertises neither.
func findScreencopyBackend(conn *wayland.Conn, outputs []*wayland.Output) (backend, bool) {
	hasGlobal := func(iface string) bool {
		_, ok := conn.FindGlobal(iface)
		return ok
	}
	name, start := "ext-image-copy-capture", (*outputCopy).startExt
	if !hasGlobal(extCaptureManager) || !hasGlobal(extSourceManager) {
		name, start = "wlr-screencopy", (*outputCopy).startWlr
		if !hasGlobal(wlrScreencopyManager) {
			return backend{}, false
		}
	}
	return backend{name: name, mayBlockOnPrompt: true, capture: func(ctx context.Context) (desktop Desktop, err error) {
		defer context.AfterFunc(ctx, conn.Close)()
		shm := conn.BindInterface("wl_shm", 1)
		copies := make([]*outputCopy, len(outputs))
		for i, output := range outputs { // in parallel, so that all frames show the same instant
			copies[i] = &outputCopy{conn: conn, shm: shm, output: output}
			start(copies[i])
		}
		err = conn.DispatchUntil(func() bool { return !slices.ContainsFunc(copies, func(c *outputCopy) bool { return !c.done }) })
		for _, c := range copies {
			if err == nil {
				err = c.err
			}
			if c.buffer.pix != nil {
				desktop = append(desktop, c.buffer.toFrame(c.output.Bounds))
			}
		}
		return desktop, err
	}}, true
}

func (c *outputCopy) finish(err error) {
	if !c.done {
		c.done, c.err = true, err
	}
}

func (c *outputCopy) startWlr() {
	const captureOutput, copyTo, withoutCursor = 0, 0, 0
	const formatEvent, flagsEvent, readyEvent, failedEvent, yInvert = 0, 1, 2, 3, 1

	c.buffer.transform = invertOutputTransform(c.output.Transform, false)
	manager := c.conn.BindInterface(wlrScreencopyManager, 1)
	var frame wayland.Object
	frame = c.conn.NewObject(func(e *wayland.Event) {
		switch e.Opcode {
		case formatEvent:
			code := e.ReadUint()
			c.buffer.size = image.Pt(e.ReadInt(), e.ReadInt())
			if target, ok := c.allocateBuffer(code, e.ReadInt()); ok {
				c.conn.Send(frame, copyTo, target)
			}
		case flagsEvent:
			c.buffer.transform = invertOutputTransform(c.output.Transform, e.ReadUint()&yInvert != 0)
		case readyEvent:
			c.finish(nil)
		case failedEvent:
			c.finish(errCopyFailed)
		}
	})
	c.conn.Send(manager, captureOutput, frame, withoutCursor, c.output.Object)
}

func (c *outputCopy) startExt() {
	const createSource, createSession, withoutCursor = 0, 0, 0
	const bufferSizeEvent, formatEvent, constraintsDoneEvent, stoppedEvent = 0, 1, 4, 5

	sources, manager := c.conn.BindInterface(extSourceManager, 1), c.conn.BindInterface(extCaptureManager, 1)
	source := c.conn.NewObject(nil)
	c.conn.Send(sources, createSource, source, c.output.Object)
	var codes []uint32
	var session wayland.Object
	session = c.conn.NewObject(func(e *wayland.Event) {
		switch {
		case e.Opcode == stoppedEvent, e.Opcode == constraintsDoneEvent && codes == nil:
			c.finish(errCopyFailed)
		case c.buffer.pix != nil: // later buffer constraints apply only to a next frame
		case e.Opcode == bufferSizeEvent:
			c.buffer.size = image.Pt(e.ReadInt(), e.ReadInt())
		case e.Opcode == formatEvent:
			codes = append(codes, e.ReadUint())
		case e.Opcode == constraintsDoneEvent:
			c.captureExt(session, chooseFormat(codes))
		}
	})
	c.conn.Send(manager, createSession, session, source, withoutCursor)
}

// chooseFormat returns the code of xrgb8888, which needs no conversion, or else
// the first supported one of codes, or else codes[0].
func chooseFormat(codes []uint32) uint32 {
	best := codes[0]
	for _, code := range slices.Backward(codes) {
		f, err := parseShmFormat(code)
		if f == xrgb8888 {
			return code
		}
		if err == nil {
			best = code
		}
	}
	return best
}

func (c *outputCopy) captureExt(session wayland.Object, code uint32) {
	const createFrame, attachBuffer, damageBuffer, capture = 0, 1, 2, 3
	const transformEvent, readyEvent, failedEvent = 0, 3, 4

	target, ok := c.allocateBuffer(code, 0)
	if !ok {
		return
	}
	frame := c.conn.NewObject(func(e *wayland.Event) {
		switch e.Opcode {
		case transformEvent:
			c.buffer.transform = invertOutputTransform(e.ReadInt(), false)
		case readyEvent:
			c.finish(nil)
		case failedEvent:
			c.finish(errCopyFailed)
		}
	})
	c.conn.Send(session, createFrame, frame)
	c.conn.Send(frame, attachBuffer, target)
	c.conn.Send(frame, damageBuffer, 0, 0, c.buffer.size.X, c.buffer.size.Y)
	c.conn.Send(frame, capture)
}

// allocateBuffer creates a wl_buffer for the compositor to fill. If stride is 0,
// it computes one. On failure it finishes the copy with the error.
func (c *outputCopy) allocateBuffer(code uint32, stride int) (target wayland.Object, ok bool) {
	const createPool, createBuffer = 0, 0
	b := &c.buffer
	var err error
	b.format, err = parseShmFormat(code)
	if err == nil {
		b.stride = stride
		if stride == 0 {
			b.stride = (b.size.X + 3) &^ 3 * b.format.bytesPerPixel // whole pixels, and a multiple of four
		}
		err = b.validate()
	}
	var memory *os.File
	if err == nil {
		memory, err = b.mapMemory()
	}
	if err != nil {
		c.finish(err)
		return 0, false
	}
	defer memory.Close()
	pool := c.conn.NewObject(nil)
	c.conn.Send(c.shm, createPool, pool, memory, len(b.pix))
	target = c.conn.NewObject(nil)
	c.conn.Send(pool, createBuffer, target, 0, b.size.X, b.size.Y, b.stride, int(code))
	return target, true
}

// mapMemory maps a new memfd as b.pix, and returns the file for the caller to close.
func (b *pixelBuffer) mapMemory() (*os.File, error) {
	memory, err := memfd.Create("frame")
	if err != nil {
		return nil, err
	}
	var pix []byte
	err = memory.Truncate(int64(b.stride * b.size.Y))
	if err == nil {
		pix, err = unix.Mmap(int(memory.Fd()), 0, b.stride*b.size.Y, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_POPULATE)
	}
	if err != nil {
		memory.Close()
		return nil, err
	}
	b.pix, b.free = pix, func() { _ = unix.Munmap(pix) }
	return memory, nil
}
