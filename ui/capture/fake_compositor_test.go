package capture

import (
	"encoding/binary"
	"image"
	"net"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// A fakeCompositor is a Wayland server with one output. It produces the pixel
// formats and failures that the real compositors in the tests cannot.
type fakeCompositor struct {
	globals           []string
	formats           []uint32 // wlr-screencopy offers only the first
	size              image.Point
	padding           int
	transform         int
	bottomUp          bool
	failsCopy         bool
	neverResponds     bool // never delivers a frame
	requiresExactSize bool // rejects a buffer with any padding
	// getPixel returns the bytes of the buffer's pixel at x, y.
	getPixel func(x, y int) []byte

	conn    *net.UnixConn
	objects map[uint32]string
	fds     []int
	memory  []byte
	stride  int
}

func (c *fakeCompositor) start(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s")
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	t.Setenv("WAYLAND_DISPLAY", path)
	c.globals, c.objects = append([]string{"wl_shm", "wl_output", "zxdg_output_manager_v1"}, c.globals...), map[uint32]string{1: "wl_display"}
	go func() {
		c.conn, err = listener.AcceptUnix()
		if err == nil {
			c.serve()
		}
	}()
}

func (c *fakeCompositor) serve() {
	defer c.conn.Close()
	data, rights := make([]byte, 1<<16), make([]byte, 64)
	for {
		n, length, _, _, err := c.conn.ReadMsgUnix(data, rights)
		if err != nil {
			return
		}
		messages, _ := unix.ParseSocketControlMessage(rights[:length])
		for _, message := range messages {
			fds, _ := unix.ParseUnixRights(&message)
			c.fds = append(c.fds, fds...)
		}
		words := make([]uint32, n/4)
		_, _ = binary.Decode(data[:n], binary.NativeEndian, words)
		for ; len(words) > 0; words = words[words[1]>>18:] {
			c.handleRequest(words[0], uint16(words[1]), words[2:words[1]>>18])
		}
	}
}

func (c *fakeCompositor) sendEvent(object uint32, opcode int, args ...any) {
	var body []byte
	for _, arg := range args {
		if text, ok := arg.(string); ok {
			body = append(append(binary.NativeEndian.AppendUint32(body, uint32(len(text)+1)), text...), make([]byte, 4-len(text)%4)...)
		} else {
			body = binary.NativeEndian.AppendUint32(body, uint32(arg.(int)))
		}
	}
	header, _ := binary.Append(nil, binary.NativeEndian, []uint32{object, uint32((8+len(body))<<16 | opcode)})
	_, _ = c.conn.Write(append(header, body...))
}

func (c *fakeCompositor) handleRequest(object uint32, opcode uint16, args []uint32) {
	type request struct {
		iface  string
		opcode uint16
	}
	switch (request{c.objects[object], opcode}) {
	case request{"wl_display", 0}: // sync
		c.sendEvent(args[0], 0, 0)
	case request{"wl_display", 1}: // get_registry
		c.objects[args[0]] = "wl_registry"
		for i, name := range c.globals {
			c.sendEvent(args[0], 0, i, name, 1)
		}
	case request{"wl_registry", 0}: // bind
		id := args[len(args)-1]
		c.objects[id] = c.globals[args[0]]
		if c.objects[id] == "wl_output" {
			c.sendEvent(id, 0, 0, 0, 0, 0, 0, "make", "model", c.transform)
		}
	case request{"zxdg_output_manager_v1", 1}: // get_xdg_output
		c.sendEvent(args[0], 0, -480, -1200)
		c.sendEvent(args[0], 1, 10, 10)
	case request{"wl_shm", 0}: // create_pool
		c.objects[args[0]] = "wl_shm_pool"
		c.memory, _ = unix.Mmap(c.fds[0], 0, int(args[1]), unix.PROT_WRITE, unix.MAP_SHARED)
		unix.Close(c.fds[0])
	case request{"wl_shm_pool", 0}: // create_buffer
		c.stride = int(args[4])
	case request{wlrScreencopyManager, 0}: // capture_output
		c.objects[args[0]] = "wlr frame"
		c.sendEvent(args[0], 0, int(c.formats[0]), c.size.X, c.size.Y, c.size.X*len(c.getPixel(0, 0))+c.padding)
	case request{"wlr frame", 0}: // copy
		c.sendEvent(object, 1, map[bool]int{true: 1}[c.bottomUp])
		c.fillBuffer(object, 2, 3)
	case request{extCaptureManager, 0}: // create_session
		c.objects[args[0]] = "ext session"
		c.sendEvent(args[0], 0, c.size.X, c.size.Y)
		for _, code := range c.formats {
			c.sendEvent(args[0], 1, int(code))
		}
		c.sendEvent(args[0], 4)
	case request{"ext session", 0}: // create_frame
		c.objects[args[0]] = "ext frame"
	case request{"ext frame", 3}: // capture
		c.sendEvent(object, 0, c.transform)
		c.fillBuffer(object, 3, 4)
	}
}

func (c *fakeCompositor) fillBuffer(frame uint32, ready, failed int) {
	if c.neverResponds {
		return
	}
	padded := c.stride != 4*c.size.X || len(c.memory) != c.stride*c.size.Y
	if c.failsCopy || c.requiresExactSize && padded {
		c.sendEvent(frame, failed, 0)
		return
	}
	for y := range c.size.Y {
		for x := range c.size.X {
			copy(c.memory[y*c.stride+x*len(c.getPixel(x, y)):], c.getPixel(x, y))
		}
	}
	c.sendEvent(frame, ready)
}
