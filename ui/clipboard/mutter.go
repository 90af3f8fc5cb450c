package clipboard

import (
	"context"
	"os"
	"sync"

	"scope/ui/sessionbus"

	"github.com/godbus/dbus/v5"
)

// Mutter lets only the focused window set the Wayland clipboard, but a remote
// desktop session needs no focus. The session is never started, so it has no input,
// no video stream and no indicator in the top bar. If Mutter closes it, such as at
// the lock screen, Mutter serves its own copy of the content.
// See meta-remote-desktop-session.c and meta-clipboard-manager.c.
const (
	remoteDesktopBusName = "org.gnome.Mutter.RemoteDesktop"
	remoteDesktopPath    = "/org/gnome/Mutter/RemoteDesktop"
	sessionInterface     = remoteDesktopBusName + ".Session"
)

type mutterOwner struct {
	session dbus.BusObject
	signals chan *dbus.Signal
	offers  offerList
}

func acquireOnMutter(offers offerList) (owner, error) {
	bus, err := sessionbus.Connect(context.Background(), dbus.WithSignalHandler(dbus.NewSequentialSignalHandler()))
	if err != nil {
		return nil, err
	}
	var path dbus.ObjectPath
	if err := bus.Object(remoteDesktopBusName, remoteDesktopPath).Call(remoteDesktopBusName+".CreateSession", dbus.FlagNoAutoStart).Store(&path); err != nil {
		return nil, err
	}
	m := &mutterOwner{session: bus.Object(remoteDesktopBusName, path), signals: make(chan *dbus.Signal), offers: offers}
	bus.Signal(m.signals)
	if err := bus.AddMatchSignal(dbus.WithMatchSender(remoteDesktopBusName), dbus.WithMatchObjectPath(path)); err != nil {
		return nil, err
	}
	if err := bus.AddMatchSignal(dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, remoteDesktopBusName)); err != nil {
		return nil, err
	}
	return m, m.callSession("EnableClipboard", map[string]any{"mime-types": offers.listFormats()}).Err
}

func (m *mutterOwner) callSession(method string, args ...any) *dbus.Call {
	return m.session.Call(sessionInterface+"."+method, dbus.FlagNoAutoStart, args...)
}

func (m *mutterOwner) servePastes() {
	var pastes sync.WaitGroup
	defer waitForPastes(&pastes)
	for signal := range m.signals {
		switch signal.Name {
		case sessionInterface + ".SelectionTransfer":
			pastes.Go(func() { m.handleTransfer(signal) })
		case sessionInterface + ".SelectionOwnerChanged":
			if !isStillOwner(signal) {
				return
			}
		case sessionInterface + ".Closed", "org.freedesktop.DBus.NameOwnerChanged":
			return
		}
	}
}

func isStillOwner(change *dbus.Signal) bool {
	var owner map[string]dbus.Variant
	return dbus.Store(change.Body, &owner) == nil && owner["session-is-owner"].Value() == true
}

func (m *mutterOwner) handleTransfer(transfer *dbus.Signal) {
	var format string
	var serial uint32
	if dbus.Store(transfer.Body, &format, &serial) != nil {
		return
	}
	var pipe dbus.UnixFD
	if m.callSession("SelectionWrite", serial).Store(&pipe) != nil {
		return // the paste was canceled
	}
	m.offers.writeFormat(format, os.NewFile(uintptr(pipe), "paste"))
	m.callSession("SelectionWriteDone", serial, true)
}
