// Package wayland implements enough of the Wayland wire protocol to list outputs,
// capture them and own the clipboard. GTK has a connection of its own; a second
// one lets the capture run while GTK is still starting.
//
// It has no generated bindings: callers pass opcodes from the protocol's XML.
// A Conn is not safe for concurrent use, except for Close.
// See https://wayland.freedesktop.org/docs/html/ch04.html.
package wayland

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// An Object is the ID of a protocol object.
type Object uint32

const displayObject Object = 1

// Opcodes of wl_display and wl_registry.
const (
	displaySync        = 0
	displayGetRegistry = 1
	registryBind       = 0

	displayErrorEvent   = 0
	registryGlobalEvent = 0
)

// headerSize is the length in bytes of a message's object ID, size and opcode.
const headerSize = 8

// A Global is an interface that the compositor advertises in its registry.
type Global struct {
	Interface     string
	name, version uint32
}

// A Conn is a connection to a compositor. After an error, requests do nothing
// and DispatchUntil returns that error.
type Conn struct {
	globals []Global

	socket            *net.UnixConn
	socketReader      *socketReader
	bufferedReader    *bufio.Reader
	registry          Object
	handlers          []func(*Event) // indexed by Object
	stopCloseOnCancel func() bool
	err               error
}

// Dial connects to the socket at path, and reads the registry. The connection closes when ctx is done.
func Dial(ctx context.Context, path string) (*Conn, error) {
	socket, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	reader := &socketReader{socket: socket}
	c := &Conn{socket: socket, socketReader: reader, bufferedReader: bufio.NewReader(reader), handlers: make([]func(*Event), displayObject)}
	c.stopCloseOnCancel = context.AfterFunc(ctx, func() { socket.Close() })
	c.NewObject(func(e *Event) {
		if e.Opcode == displayErrorEvent {
			_, _ = e.ReadUint(), e.ReadUint() // the object ID and the error code
			c.err = fmt.Errorf("the compositor reported %q", e.ReadString())
		}
	})
	c.registry = c.NewObject(func(e *Event) {
		if e.Opcode == registryGlobalEvent {
			c.globals = append(c.globals, Global{name: e.ReadUint(), Interface: e.ReadString(), version: e.ReadUint()})
		}
	})
	c.Send(displayObject, displayGetRegistry, c.registry)
	if err := c.Sync(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close closes the connection, which destroys all of its objects.
func (c *Conn) Close() {
	c.stopCloseOnCancel()
	c.socket.Close()
}

// NewObject allocates the ID of an object that the next request creates. handle
// receives the object's events, and may be nil.
func (c *Conn) NewObject(handle func(*Event)) Object {
	c.handlers = append(c.handlers, handle)
	return Object(len(c.handlers) - 1)
}

// FindGlobal returns the first global whose interface is iface.
func (c *Conn) FindGlobal(iface string) (Global, bool) {
	for _, global := range c.globals {
		if global.Interface == iface {
			return global, true
		}
	}
	return Global{Interface: iface}, false
}

// Bind creates an object for global, at the lower of version and the advertised version.
func (c *Conn) Bind(global Global, version uint32, handle func(*Event)) Object {
	id := c.NewObject(handle)
	c.Send(c.registry, registryBind, int(global.name), global.Interface, int(min(version, global.version)), id)
	return id
}

// BindInterface binds the first global whose interface is iface. If there is none, the connection fails.
func (c *Conn) BindInterface(iface string, version uint32) Object {
	global, ok := c.FindGlobal(iface)
	if !ok && c.err == nil {
		c.err = fmt.Errorf("the compositor lacks %s", iface)
	}
	return c.Bind(global, version, nil)
}

// Send sends a request. Each of args is an Object, an int, a string or an *os.File.
func (c *Conn) Send(object Object, opcode uint16, args ...any) {
	order := binary.NativeEndian
	message, rights := order.AppendUint32(make([]byte, 0, 64), uint32(object))[:headerSize], []byte(nil)
	for _, arg := range args {
		switch arg := arg.(type) {
		case Object:
			message = order.AppendUint32(message, uint32(arg))
		case int:
			message = order.AppendUint32(message, uint32(arg))
		case string:
			message = append(order.AppendUint32(message, uint32(len(arg)+1)), arg...)
			message = append(message, make([]byte, 4-len(arg)%4)...)
		case *os.File:
			rights = unix.UnixRights(int(arg.Fd()))
		default:
			panic(fmt.Sprintf("wayland: cannot send a %T", arg))
		}
	}
	order.PutUint32(message[4:], uint32(len(message))<<16|uint32(opcode))
	if c.err == nil {
		_, _, c.err = c.socket.WriteMsgUnix(message, rights, nil)
	}
}

// DispatchUntil reads events and calls their handlers until done returns true.
func (c *Conn) DispatchUntil(done func() bool) error {
	for c.err == nil && !done() {
		var header struct{ Object, SizeAndOpcode uint32 }
		c.err = binary.Read(c.bufferedReader, binary.NativeEndian, &header)
		if c.err != nil {
			break
		}
		event := Event{Opcode: uint16(header.SizeAndOpcode), body: make([]byte, max(headerSize, header.SizeAndOpcode>>16)-headerSize)}
		_, c.err = io.ReadFull(c.bufferedReader, event.body)
		if c.err == nil && header.Object < uint32(len(c.handlers)) && c.handlers[header.Object] != nil {
			c.handlers[header.Object](&event)
		}
	}
	return c.err
}

// Sync waits until the compositor has handled every request so far.
func (c *Conn) Sync() error {
	done := false
	c.Send(displayObject, displaySync, c.NewObject(func(*Event) { done = true }))
	return c.DispatchUntil(func() bool { return done })
}

// An Event is a message from the compositor. Its arguments are read in order, and
// a read past the end returns the zero value.
type Event struct {
	Opcode uint16
	body   []byte
}

// ReadUint reads an unsigned argument.
func (e *Event) ReadUint() (value uint32) {
	if len(e.body) >= 4 {
		value, e.body = binary.NativeEndian.Uint32(e.body), e.body[4:]
	}
	return value
}

// ReadInt reads a signed argument.
func (e *Event) ReadInt() int { return int(int32(e.ReadUint())) }

// ReadString reads a string argument.
func (e *Event) ReadString() string {
	paddedLength := min((uint64(e.ReadUint())+3)&^3, uint64(len(e.body))) // a 32-bit int would overflow
	text, _, _ := strings.Cut(string(e.body[:paddedLength]), "\x00")
	e.body = e.body[paddedLength:]
	return text
}
