package wayland

import "image"

// An Output is a monitor.
type Output struct {
	Object Object
	Name   string
	// Bounds is the output's rectangle on the desktop, in logical pixels.
	Bounds image.Rectangle
	// Transform is a value of wl_output.transform.
	Transform int
}

// ListOutputs returns the monitors in the order of the registry.
func (c *Conn) ListOutputs() ([]*Output, error) {
	const geometryEvent, nameEvent = 0, 4
	const getXDGOutput, logicalPositionEvent, logicalSizeEvent, xdgNameEvent = 1, 0, 1, 3

	manager := c.BindInterface("zxdg_output_manager_v1", 2)
	var outputs []*Output
	for _, global := range c.globals {
		if global.Interface != "wl_output" {
			continue
		}
		o := new(Output)
		o.Object = c.Bind(global, 4, func(e *Event) {
			switch e.Opcode {
			case geometryEvent:
				_, _, _, _, _, _, _ = e.ReadInt(), e.ReadInt(), e.ReadInt(), e.ReadInt(), e.ReadInt(), e.ReadString(), e.ReadString() // x, y, width, height, subpixel, make, model
				o.Transform = e.ReadInt()
			case nameEvent:
				o.Name = e.ReadString()
			}
		})
		c.Send(manager, getXDGOutput, c.NewObject(func(e *Event) {
			switch e.Opcode {
			case logicalPositionEvent:
				o.Bounds = o.Bounds.Add(image.Pt(e.ReadInt(), e.ReadInt()).Sub(o.Bounds.Min))
			case logicalSizeEvent:
				o.Bounds.Max = o.Bounds.Min.Add(image.Pt(e.ReadInt(), e.ReadInt()))
			case xdgNameEvent:
				o.Name = e.ReadString()
			}
		}), o.Object)
		outputs = append(outputs, o)
	}
	return outputs, c.Sync()
}
