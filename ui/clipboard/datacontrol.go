package clipboard

import (
	"sync"

	"scope/ui/wayland"
)

// Opcodes of ext-data-control-v1, which kept those of wlr-data-control-unstable-v1.
const (
	managerCreateSource = 0
	managerGetDevice    = 1
	deviceSetSelection  = 0
	sourceOffer         = 0

	deviceFinishedEvent = 2
	sourceSendEvent     = 0
	sourceCanceledEvent = 1
)

type dataControlOwner struct {
	conn       *wayland.Conn
	offers     offerList
	pastes     sync.WaitGroup
	isReplaced bool
}

func findDataControl(conn *wayland.Conn) (wayland.Global, bool) {
	if manager, ok := conn.FindGlobal("ext_data_control_manager_v1"); ok {
		return manager, true
	}
	return conn.FindGlobal("zwlr_data_control_manager_v1")
}

func acquireWithDataControl(conn *wayland.Conn, global wayland.Global, offers offerList) (owner, error) {
	d := &dataControlOwner{conn: conn, offers: offers}
	seat := conn.BindInterface("wl_seat", 1)
	manager := conn.Bind(global, 1, nil)
	source := conn.NewObject(d.onSourceEvent)
	conn.Send(manager, managerCreateSource, source)
	for _, format := range offers.listFormats() {
		conn.Send(source, sourceOffer, format)
	}
	device := conn.NewObject(d.onDeviceEvent)
	conn.Send(manager, managerGetDevice, device, seat)
	conn.Send(device, deviceSetSelection, source)
	return d, conn.Sync()
}

func (d *dataControlOwner) onSourceEvent(event *wayland.Event) {
	switch event.Opcode {
	case sourceSendEvent:
		format, pipe := event.ReadString(), d.conn.TakeFile()
		d.pastes.Go(func() { d.offers.writeFormat(format, pipe) })
	case sourceCanceledEvent:
		d.isReplaced = true
	}
}

func (d *dataControlOwner) onDeviceEvent(event *wayland.Event) {
	if event.Opcode == deviceFinishedEvent { // the seat was removed
		d.isReplaced = true
	}
}

func (d *dataControlOwner) servePastes() {
	_ = d.conn.DispatchUntil(func() bool { return d.isReplaced }) // an error means that the display has closed
	waitForPastes(&d.pastes)
}
