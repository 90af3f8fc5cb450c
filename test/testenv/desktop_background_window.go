package testenv

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"scope/ui/wayland"
)

const backgroundWindowID = "background-window"

// OpenBackgroundWindow opens a small window and waits until it has the keyboard focus. The window is at the
// lower right on X11 and sway, and centered elsewhere.
//
// received returns the keys that the window has received since then, as a terminal encodes them: "ls\r" for ls
// and Enter, "\x1b" for Escape. A modifier alone produces nothing.
func (d *Desktop) OpenBackgroundWindow() (received func() string) {
	d.T.Helper()
	open := d.openXterm
	if d.Getenv("WAYLAND_DISPLAY") != "" {
		open = d.openWaylandWindow
	}
	readKeys := open()
	// These probe keys test the desktop's focus, not Scope.
	d.WaitUntil("the background window to get the keyboard focus", func() bool {
		d.Press("period")
		time.Sleep(50 * time.Millisecond)
		return readKeys() != ""
	})
	d.Press(",") // marks the end of the probe keys
	d.WaitUntil("the background window to receive the end marker", func() bool { return strings.Contains(readKeys(), ",") })
	return func() string {
		_, since, _ := strings.Cut(readKeys(), ",")
		return since
	}
}

// openXterm returns once the window is mapped, because -wf delays the shell until then. If a key were pressed
// before that, KWin would deny the window the focus.
func (d *Desktop) openXterm() (readKeys func() string) {
	log := filepath.Join(Must(os.MkdirTemp(d.Dir, backgroundWindowID)), "keys")
	d.Command("xterm", "-wf", "-name", backgroundWindowID, "-geometry", "20x2-0-0", "-e", "sh", "-c", `stty raw -echo && exec cat > "$0"`, log).Launch()
	d.waitForFile("the background window", log)
	return func() string { return string(Must(os.ReadFile(log))) }
}

// openWaylandWindow creates a black window directly, because no single terminal runs on all the compositors.
func (d *Desktop) openWaylandWindow() (readKeys func() string) {
	const width, height = 120, 40
	const createSurface, attach, commit = 0, 1, 6
	const createPool, createBuffer, xrgb = 0, 0, 1
	const getXDGSurface, pong = 2, 3
	const getToplevel, ackConfigure, setAppID, setMaxSize, setMinSize = 1, 4, 3, 7, 8
	const getKeyboard, keyEvent, pressed = 1, 3, 1

	conn := Must(wayland.Dial(context.Background(), filepath.Join(d.RuntimeDir, d.Getenv("WAYLAND_DISPLAY"))))
	var keys Buffer
	conn.Send(conn.BindInterface("wl_seat", 1), getKeyboard, conn.NewObject(func(e *wayland.Event) {
		_, _ = e.ReadUint(), e.ReadUint() // the serial and the time
		code, state := e.ReadInt(), e.ReadInt()
		if e.Opcode == keyEvent && state == pressed {
			fmt.Fprint(&keys, formatKey(code))
		}
	}))

	pixels := Must(os.CreateTemp(d.Dir, backgroundWindowID))
	defer pixels.Close()
	Check(pixels.Truncate(4 * width * height))
	shm, compositor := conn.BindInterface("wl_shm", 1), conn.BindInterface("wl_compositor", 1)
	pool, buffer, surface := conn.NewObject(nil), conn.NewObject(nil), conn.NewObject(nil)
	conn.Send(shm, createPool, pool, pixels, 4*width*height)
	conn.Send(pool, createBuffer, buffer, 0, width, height, 4*width, xrgb)
	conn.Send(compositor, createSurface, surface)

	var shell, role wayland.Object
	global, _ := conn.FindGlobal("xdg_wm_base")
	shell = conn.Bind(global, 1, func(ping *wayland.Event) { conn.Send(shell, pong, ping.ReadInt()) })
	role = conn.NewObject(func(configure *wayland.Event) {
		conn.Send(role, ackConfigure, configure.ReadInt())
		conn.Send(surface, attach, buffer, 0, 0)
		conn.Send(surface, commit)
	})
	toplevel := conn.NewObject(nil)
	conn.Send(shell, getXDGSurface, role, surface)
	conn.Send(role, getToplevel, toplevel)
	conn.Send(toplevel, setAppID, backgroundWindowID)
	conn.Send(toplevel, setMinSize, width, height) // compositors do not tile a fixed-size window
	conn.Send(toplevel, setMaxSize, width, height)
	conn.Send(surface, commit)

	d.T.Cleanup(conn.Close)
	go func() { _ = conn.DispatchUntil(func() bool { return false }) }() // dispatches events until conn is closed
	return keys.String
}

func formatKey(code int) string {
	switch {
	case slices.Contains([]int{lookupKeyCode("ctrl"), lookupKeyCode("shift"), lookupKeyCode("alt"), lookupKeyCode("super")}, code):
		return ""
	case code == lookupKeyCode("enter"):
		return "\r"
	case code == lookupKeyCode("escape"):
		return "\x1b"
	case code < len(unshiftedKeys) && unshiftedKeys[code] != 0:
		return string(unshiftedKeys[code])
	}
	return fmt.Sprintf("<key %d>", code)
}
