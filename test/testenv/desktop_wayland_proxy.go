package testenv

import (
	"bytes"
	"encoding/binary"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"scope/packaging/installpath"
)

// HideGlobals hides the given Wayland interfaces from the programs started next.
func (d *Desktop) HideGlobals(interfaces ...string) {
	d.startProxy(func([]byte) bool { return true }, func(event []byte) bool {
		return !slices.ContainsFunc(interfaces, func(name string) bool { return bytes.Contains(event, []byte(name)) })
	})
}

// IgnoreEveryOtherLayer drops the initial configure event of Scope's first, third, fifth... layer surface, for
// the programs started next.
func (d *Desktop) IgnoreEveryOtherLayer() {
	var count, ignored atomic.Uint32
	d.startProxy(func(request []byte) bool {
		const namespaceOffset = 28 // in get_layer_surface, which begins with the new surface's id
		if bytes.Index(request, []byte(installpath.AppID)) == namespaceOffset && count.Add(1)%2 == 1 {
			ignored.Store(binary.NativeEndian.Uint32(request[8:]))
		}
		return true
	}, func(event []byte) bool {
		return !ignored.CompareAndSwap(binary.NativeEndian.Uint32(event), 0)
	})
}

// WithholdFrames simulates a compositor's screen permission prompt: the screencopy requests of the programs
// started next block until allow is called.
func (d *Desktop) WithholdFrames() (allow func()) {
	const bindInterfaceOffset, captureOutput = 16, 0
	allowed := make(chan struct{})
	allow = sync.OnceFunc(func() { close(allowed) })
	d.T.Cleanup(allow)
	d.startProxyPerConnection(func() (passRequest, passEvent func([]byte) bool) {
		var managerID uint32
		return func(request []byte) bool {
			order := binary.NativeEndian
			if bytes.Index(request, []byte("zwlr_screencopy_manager_v1")) == bindInterfaceOffset {
				managerID = order.Uint32(request[len(request)-4:])
			}
			if order.Uint32(request) == managerID && uint16(order.Uint32(request[4:])) == captureOutput {
				<-allowed
			}
			return true
		}, func([]byte) bool { return true }
	})
	return allow
}

// startProxy puts a proxy between the compositor and the programs started next. It forwards only the messages
// for which passRequest or passEvent returns true.
func (d *Desktop) startProxy(passRequest, passEvent func(message []byte) bool) {
	d.startProxyPerConnection(func() (_, _ func([]byte) bool) { return passRequest, passEvent })
}

// startProxyPerConnection is startProxy with new predicates for each connection.
func (d *Desktop) startProxyPerConnection(newPredicates func() (passRequest, passEvent func(message []byte) bool)) {
	compositor := &net.UnixAddr{Name: filepath.Join(d.RuntimeDir, d.Getenv("WAYLAND_DISPLAY"))}
	listener := Must(net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(d.RuntimeDir, "filtered")}))
	d.T.Cleanup(func() { listener.Close() })
	d.Setenv("WAYLAND_DISPLAY=filtered")
	go func() {
		for client, err := listener.AcceptUnix(); err == nil; client, err = listener.AcceptUnix() {
			server := Must(net.DialUnix("unix", nil, compositor))
			passRequest, passEvent := newPredicates()
			go forwardMessages(server, client, passRequest)
			go forwardMessages(client, server, passEvent)
		}
	}()
}

// forwardMessages copies the Wayland messages that satisfy pass, and all file descriptors, until from closes.
func forwardMessages(to, from *net.UnixConn, pass func(message []byte) bool) {
	defer to.Close()
	var pending []byte
	data, rights := make([]byte, 1<<16), make([]byte, 1<<10)
	for {
		n, length, _, _, err := from.ReadMsgUnix(data, rights)
		if err != nil {
			return
		}
		var out []byte
		for pending = append(pending, data[:n]...); len(pending) >= 8; {
			size := int(binary.NativeEndian.Uint32(pending[4:]) >> 16)
			if size > len(pending) {
				break
			}
			if pass(pending[:size]) {
				out = append(out, pending[:size]...)
			}
			pending = pending[size:]
		}
		if len(out) > 0 {
			_, _, _ = to.WriteMsgUnix(out, rights[:length], nil) // the other direction notices a closed peer
		}
		for _, message := range Must(unix.ParseSocketControlMessage(rights[:length])) {
			for _, fd := range Must(unix.ParseUnixRights(&message)) {
				unix.Close(fd)
			}
		}
	}
}
