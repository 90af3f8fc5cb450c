package wayland

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// The IDs that Dial allocates, and the first one after them.
const (
	registryObject Object = iota + 2
	dialCallbackObject
	firstFreeObject
)

func encodeUints(values ...uint32) (data []byte) {
	for _, value := range values {
		data = binary.NativeEndian.AppendUint32(data, value)
	}
	return data
}

func encodeInt(value int32) []byte { return encodeUints(uint32(value)) }

func encodeString(text string) []byte {
	data := append(encodeUints(uint32(len(text)+1)), text+"\x00"...)
	for len(data)%4 != 0 {
		data = append(data, 0)
	}
	return data
}

func encodeMessage(object Object, opcode uint32, args ...[]byte) []byte {
	body := slices.Concat(args...)
	return append(encodeUints(uint32(object), uint32(headerSize+len(body))<<16|opcode), body...)
}

// encodeRegistry returns the events that complete Dial. Each of ifaces is a global of version 3, named by its index.
func encodeRegistry(ifaces ...string) (data []byte) {
	for i, iface := range ifaces {
		data = append(data, encodeMessage(registryObject, registryGlobalEvent, encodeUints(uint32(i)), encodeString(iface), encodeUints(3))...)
	}
	return append(data, encodeMessage(dialCallbackObject, 0)...)
}

// encodeOutputSession returns the events for Dial and ListOutputs, with one output.
func encodeOutputSession() []byte {
	const output, xdgOutput, callback = firstFreeObject + 1, firstFreeObject + 2, firstFreeObject + 3
	return slices.Concat(
		encodeRegistry("wl_output", "zxdg_output_manager_v1"),
		encodeMessage(output, 0, encodeUints(0, 0, 0, 0, 0), encodeString("make"), encodeString("model"), encodeUints(3)),
		encodeMessage(xdgOutput, 1, encodeUints(800, 600)),
		encodeMessage(xdgOutput, 0, encodeInt(-800), encodeInt(40)),
		encodeMessage(xdgOutput, 3, encodeString("DP-1")),
		encodeMessage(callback, 0),
	)
}

func newListener(t testing.TB) *net.UnixListener {
	t.Helper()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(t.TempDir(), "s")})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

// dialFakeServer returns both ends of a connection whose registry has ifaces.
func dialFakeServer(ctx context.Context, t *testing.T, ifaces ...string) (conn *Conn, server *net.UnixConn) {
	t.Helper()
	listener := newListener(t)
	accepted := make(chan *net.UnixConn, 1)
	go func() {
		defer close(accepted)
		if server, err := listener.AcceptUnix(); err == nil {
			_, _ = io.CopyN(io.Discard, server, 2*(headerSize+4)) // get_registry and sync
			_, _ = server.Write(encodeRegistry(ifaces...))
			accepted <- server
		}
	}()
	conn, err := Dial(ctx, listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	server = <-accepted
	t.Cleanup(func() { server.Close() })
	return conn, server
}

// replayEvents calls Dial and ListOutputs on a server that sends events and then EOF.
func replayEvents(ctx context.Context, listener *net.UnixListener, events []byte) ([]*Output, error) {
	go func() {
		server, err := listener.AcceptUnix()
		if err != nil {
			return
		}
		defer server.Close()
		go func() {
			_, _ = server.Write(events)
			_ = server.CloseWrite()
		}()
		_, _ = io.Copy(io.Discard, server)
	}()
	conn, err := Dial(ctx, listener.Addr().String())
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return conn.ListOutputs()
}

func TestEventReadString_Lengths(t *testing.T) {
	for name, c := range map[string]struct {
		body         []byte
		expected     string
		expectedNext uint32
	}{
		"padded":            {slices.Concat(encodeString("a"), encodeUints(7)), "a", 7},
		"no padding":        {slices.Concat(encodeString("abc"), encodeUints(7)), "abc", 7},
		"null string":       {encodeUints(0, 7), "", 7},
		"embedded NUL":      {slices.Concat(encodeString("a\x00bcd"), encodeUints(7)), "a", 7},
		"truncated":         {append(encodeUints(100), "ab"...), "ab", 0},
		"maximum length":    {append(encodeUints(math.MaxUint32), "ab"...), "ab", 0},
		"sign bit set":      {append(encodeUints(1<<31), "ab"...), "ab", 0},
		"incomplete length": {[]byte{1, 0}, "", 0},
	} {
		event := Event{body: c.body}
		if text, next := event.ReadString(), event.ReadUint(); text != c.expected || next != c.expectedNext {
			t.Errorf("%s: read %q and %d, expected %q and %d", name, text, next, c.expected, c.expectedNext)
		}
	}
}

func TestListOutputs_ParsesEvents(t *testing.T) {
	outputs, err := replayEvents(t.Context(), newListener(t), encodeOutputSession())
	if err != nil || len(outputs) != 1 {
		t.Fatalf("got %d outputs and error %v, expected 1 output", len(outputs), err)
	}
	expected := Output{Object: firstFreeObject + 1, Name: "DP-1", Bounds: image.Rect(-800, 40, 0, 640), Transform: 3}
	if *outputs[0] != expected {
		t.Errorf("got %+v, expected %+v", *outputs[0], expected)
	}
}

func TestListOutputs_FailsOnTruncatedStream(t *testing.T) {
	listener, events := newListener(t), encodeOutputSession()
	for length := range len(events) {
		_, err := replayEvents(t.Context(), listener, events[:length])
		if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("after %d bytes: got %v, expected EOF", length, err)
		}
	}
}

func TestDispatchUntil_SkipsEventsWithoutHandler(t *testing.T) {
	events := slices.Concat(
		encodeMessage(0, 0, encodeUints(1)),
		encodeMessage(math.MaxUint32, 0, encodeString("unknown object")),
		encodeUints(99, 0), // a size smaller than the header
		encodeOutputSession(),
	)
	if outputs, err := replayEvents(t.Context(), newListener(t), events); err != nil || len(outputs) != 1 {
		t.Errorf("got %d outputs and error %v, expected 1 output", len(outputs), err)
	}
}

func TestDial_ReturnsQuotedProtocolError(t *testing.T) {
	event := encodeMessage(displayObject, displayErrorEvent, encodeUints(2, 0), encodeString("invalid\x1b"))
	const expected = `"invalid\x1b"`
	if _, err := replayEvents(t.Context(), newListener(t), event); err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("got %v, expected an error with %s", err, expected)
	}
}

func TestDispatchUntil_EndsWithContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	conn, _ := dialFakeServer(ctx, t)
	cancel()
	if err := conn.DispatchUntil(func() bool { return false }); !errors.Is(err, net.ErrClosed) {
		t.Errorf("got %v, expected %v", err, net.ErrClosed)
	}
}

func TestBindInterface_SendsLowerVersion(t *testing.T) {
	conn, server := dialFakeServer(t.Context(), t, "wl_seat", "wl_shm_x")
	seat, shm := conn.BindInterface("wl_seat", 1), conn.BindInterface("wl_shm_x", 9)
	conn.Close()
	expected := slices.Concat(
		encodeMessage(registryObject, registryBind, encodeUints(0), encodeString("wl_seat"), encodeUints(1, uint32(seat))),
		encodeMessage(registryObject, registryBind, encodeUints(1), encodeString("wl_shm_x"), encodeUints(3, uint32(shm))),
	)
	if actual, err := io.ReadAll(server); err != nil || !bytes.Equal(actual, expected) {
		t.Errorf("the server read %x (%v), expected %x", actual, err, expected)
	}
}

func TestBindInterface_FailsWithoutGlobal(t *testing.T) {
	conn, _ := dialFakeServer(t.Context(), t, "wl_seat")
	conn.BindInterface("wl_shm", 1)
	if err := conn.Sync(); err == nil || !strings.Contains(err.Error(), "wl_shm") {
		t.Errorf("got %v, expected an error that names wl_shm", err)
	}
}

func TestTakeFile_ReturnsFilesInEventOrder(t *testing.T) {
	conn, server := dialFakeServer(t.Context(), t)
	var actual []string
	object := conn.NewObject(func(*Event) {
		file := conn.TakeFile()
		defer file.Close()
		content, _ := io.ReadAll(file)
		actual = append(actual, string(content))
	})
	expected := []string{"first", "second"}
	for _, content := range expected {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		_, writeErr := writer.WriteString(content)
		_, _, sendErr := server.WriteMsgUnix(encodeMessage(object, 0), unix.UnixRights(int(reader.Fd())), nil)
		if err := errors.Join(writeErr, sendErr, writer.Close(), reader.Close()); err != nil {
			t.Fatal(err)
		}
	}
	if err := conn.DispatchUntil(func() bool { return len(actual) == len(expected) }); err != nil || !slices.Equal(actual, expected) {
		t.Errorf("read %q (%v), expected %q", actual, err, expected)
	}
	if file := conn.TakeFile(); file != nil {
		t.Errorf("got %v from an empty queue, expected nil", file)
	}
}

func TestGetSocketPath_Environment(t *testing.T) {
	t.Setenv("XDG_RUNTIME_DIR", "/runtime")
	for _, c := range []struct{ display, sessionType, expected string }{
		{"", "x11", ""},
		{"", "wayland", "/runtime/wayland-0"},
		{"wayland-1", "", "/runtime/wayland-1"},
		{"/other/socket", "wayland", "/other/socket"},
	} {
		t.Setenv("WAYLAND_DISPLAY", c.display)
		t.Setenv("XDG_SESSION_TYPE", c.sessionType)
		if actual := GetSocketPath(); actual != c.expected {
			t.Errorf("%+v: got %q", c, actual)
		}
	}
}

// No event stream may cause a panic or a hang, or yield a name that it does not contain.
func FuzzListOutputs(f *testing.F) {
	f.Add(encodeOutputSession())
	f.Add(encodeMessage(displayObject, displayErrorEvent, encodeUints(2, 0, math.MaxUint32)))
	f.Add(encodeUints(uint32(registryObject), math.MaxUint32))
	listener := newListener(f)
	f.Fuzz(func(t *testing.T, events []byte) {
		outputs, _ := replayEvents(t.Context(), listener, events)
		for _, output := range outputs {
			if strings.Contains(output.Name, "\x00") || !bytes.Contains(events, []byte(output.Name)) {
				t.Errorf("Name %q is not a string of the stream", output.Name)
			}
		}
	})
}
