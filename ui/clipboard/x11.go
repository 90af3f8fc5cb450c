package clipboard

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// Data larger than chunkSize bytes is sent in chunks (INCR). An X request holds at most 256 KiB.
const chunkSize = 128 << 10

// maxMultipleTargets bounds the number of targets in one MULTIPLE request.
const maxMultipleTargets = 256

// An x11Owner owns the CLIPBOARD selection. See section 2 of the ICCCM,
// https://x.org/releases/X11R7.6/doc/xorg-docs/specs/ICCCM/icccm.html.
type x11Owner struct {
	conn       *xgb.Conn
	atoms      map[string]xproto.Atom
	offers     offerList
	acquiredAt xproto.Timestamp
	// pendingTransfers holds the unsent data of each INCR transfer.
	pendingTransfers map[destination]propertyValue
}

// A destination is the window property in which a client requests the data.
type destination struct {
	window   xproto.Window
	property xproto.Atom
}

// A propertyValue is the type, item size and data of a window property.
type propertyValue struct {
	typeAtom    xproto.Atom
	bitsPerItem byte
	data        []byte
}

func acquireOnX11(offers offerList) (owner, error) {
	xgb.Logger.SetOutput(io.Discard)
	conn, err := xgb.NewConn()
	if err != nil {
		return nil, fmt.Errorf("there is no display: %w", err)
	}
	x := &x11Owner{conn: conn, offers: offers, pendingTransfers: map[destination]propertyValue{}}
	if err := x.internAtoms(append(offers.listFormats(), "CLIPBOARD", "TARGETS", "TIMESTAMP", "MULTIPLE", "INCR")); err != nil {
		return nil, err
	}
	window, err := xproto.NewWindowId(conn)
	if err != nil {
		return nil, err
	}
	root := xproto.Setup(conn).DefaultScreen(conn).Root
	err = xproto.CreateWindowChecked(conn, 0, window, root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0,
		xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange}).Check()
	if err != nil {
		return nil, err
	}
	x.acquiredAt, err = x.getServerTime(window)
	if err != nil {
		return nil, err
	}
	xproto.SetSelectionOwner(conn, window, x.atoms["CLIPBOARD"], x.acquiredAt)
	current, err := xproto.GetSelectionOwner(conn, x.atoms["CLIPBOARD"]).Reply()
	if err != nil {
		return nil, err
	}
	if current.Owner != window {
		return nil, errors.New("another program took the clipboard at the same moment")
	}
	return x, nil
}

func (x *x11Owner) internAtoms(names []string) error {
	cookies := map[string]xproto.InternAtomCookie{}
	for _, name := range names {
		cookies[name] = xproto.InternAtom(x.conn, false, uint16(len(name)), name)
	}
	x.atoms = map[string]xproto.Atom{}
	for name, cookie := range cookies {
		reply, err := cookie.Reply()
		if err != nil {
			return err
		}
		x.atoms[name] = reply.Atom
	}
	return nil
}

// getServerTime changes a property of window, and returns the timestamp of the resulting event.
func (x *x11Owner) getServerTime(window xproto.Window) (xproto.Timestamp, error) {
	x.setProperty(destination{window, xproto.AtomWmName}, propertyValue{xproto.AtomString, 8, []byte("Scope")})
	for {
		event, _ := x.conn.WaitForEvent()
		if event == nil {
			return 0, errors.New("the X11 connection was closed")
		}
		if change, ok := event.(xproto.PropertyNotifyEvent); ok {
			return change.Time, nil
		}
	}
}

func (x *x11Owner) servePastes() {
	isReplaced := false
	for !isReplaced || len(x.pendingTransfers) > 0 {
		event, xErr := x.conn.WaitForEvent()
		if event == nil && xErr == nil { // an X error means only that a client exited during a paste
			return
		}
		switch event := event.(type) {
		case xproto.SelectionRequestEvent:
			x.handleSelectionRequest(event)
		case xproto.PropertyNotifyEvent:
			if event.State == xproto.PropertyDelete {
				x.sendNextChunk(destination{event.Window, event.Atom})
			}
		case xproto.DestroyNotifyEvent:
			x.cancelTransfers(event.Window)
		case xproto.SelectionClearEvent:
			isReplaced = true
			time.AfterFunc(pasteGracePeriod, x.conn.Close)
		}
	}
	x.conn.Sync() // flushes the last chunk before the process exits
}

func (x *x11Owner) handleSelectionRequest(request xproto.SelectionRequestEvent) {
	dest := destination{request.Requestor, request.Property}
	if dest.property == xproto.AtomNone { // an obsolete client, from before the ICCCM
		dest.property = request.Target
	}
	var sent bool
	if request.Target == x.atoms["MULTIPLE"] {
		sent = x.sendMultiple(dest)
	} else {
		sent = x.sendTarget(request.Target, dest)
	}
	notification := xproto.SelectionNotifyEvent{Time: request.Time, Requestor: request.Requestor, Selection: request.Selection, Target: request.Target}
	if sent {
		notification.Property = dest.property
	}
	xproto.SendEvent(x.conn, false, request.Requestor, xproto.EventMaskNoEvent, string(notification.Bytes()))
}

// sendMultiple handles the (target, property) pairs in list, and sets the property to None for each unsupported target.
func (x *x11Owner) sendMultiple(list destination) bool {
	pairs, err := xproto.GetProperty(x.conn, false, list.window, list.property, xproto.GetPropertyTypeAny, 0, 2*maxMultipleTargets).Reply()
	if err != nil || pairs.Format != 32 {
		return false
	}
	for pair := pairs.Value; len(pair) >= 8; pair = pair[8:] {
		target, property := xproto.Atom(xgb.Get32(pair)), xproto.Atom(xgb.Get32(pair[4:]))
		if !x.sendTarget(target, destination{list.window, property}) {
			xgb.Put32(pair[4:], xproto.AtomNone)
		}
	}
	x.setProperty(list, propertyValue{pairs.Type, 32, pairs.Value})
	return true
}

func (x *x11Owner) sendTarget(target xproto.Atom, dest destination) bool {
	v, ok := x.convertTarget(target)
	if !ok {
		return false
	}
	delete(x.pendingTransfers, dest)
	if len(v.data) > chunkSize {
		const events = xproto.EventMaskPropertyChange | xproto.EventMaskStructureNotify
		if xproto.ChangeWindowAttributesChecked(x.conn, dest.window, xproto.CwEventMask, []uint32{events}).Check() != nil {
			return false
		}
		x.pendingTransfers[dest] = v
		v = newUint32Property(x.atoms["INCR"], uint32(len(v.data)))
	}
	x.setProperty(dest, v)
	return true
}

func (x *x11Owner) convertTarget(target xproto.Atom) (propertyValue, bool) {
	switch target {
	case x.atoms["TARGETS"]:
		var targets []uint32
		for _, name := range append(x.offers.listFormats(), "TARGETS", "TIMESTAMP", "MULTIPLE") {
			targets = append(targets, uint32(x.atoms[name]))
		}
		return newUint32Property(xproto.AtomAtom, targets...), true
	case x.atoms["TIMESTAMP"]:
		return newUint32Property(xproto.AtomInteger, uint32(x.acquiredAt)), true
	case x.atoms["TEXT"]: // the owner chooses the encoding
		target = x.atoms["UTF8_STRING"]
	}
	for _, o := range x.offers {
		if x.atoms[o.format] == target {
			return propertyValue{target, 8, o.data}, true
		}
	}
	return propertyValue{}, false
}

// sendNextChunk continues an INCR transfer after the client has deleted the previous chunk. An empty chunk ends it.
func (x *x11Owner) sendNextChunk(dest destination) {
	remaining, ok := x.pendingTransfers[dest]
	if !ok {
		return
	}
	chunk := remaining
	chunk.data = remaining.data[:min(chunkSize, len(remaining.data))]
	remaining.data = remaining.data[len(chunk.data):]
	x.pendingTransfers[dest] = remaining
	if len(chunk.data) == 0 {
		delete(x.pendingTransfers, dest)
	}
	x.setProperty(dest, chunk)
}

func (x *x11Owner) cancelTransfers(window xproto.Window) {
	for dest := range x.pendingTransfers {
		if dest.window == window {
			delete(x.pendingTransfers, dest)
		}
	}
}

func (x *x11Owner) setProperty(dest destination, v propertyValue) {
	items := len(v.data) / int(v.bitsPerItem/8)
	xproto.ChangeProperty(x.conn, xproto.PropModeReplace, dest.window, dest.property, v.typeAtom, v.bitsPerItem, uint32(items), v.data)
}

func newUint32Property(typeAtom xproto.Atom, items ...uint32) propertyValue {
	v := propertyValue{typeAtom: typeAtom, bitsPerItem: 32}
	for _, item := range items {
		v.data = binary.LittleEndian.AppendUint32(v.data, item) // xgb always connects as little-endian
	}
	return v
}
