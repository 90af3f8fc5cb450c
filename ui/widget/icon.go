package widget

import (
	"github.com/gotk3/gotk3/cairo"
	"github.com/gotk3/gotk3/gtk"
)

// An IconPath is a list of polylines, each as x, y, x, y... on a 16 by 16 grid.
// Icons are drawn with cairo, since no icon theme or font is guaranteed to have them.
type IconPath [][]float64

// The icons.
var (
	CloseIcon    = IconPath{{4, 4, 12, 12}, {12, 4, 4, 12}}
	EnlargeIcon  = IconPath{{9.5, 3.5, 12.5, 3.5, 12.5, 6.5}, {12.5, 3.5, 9.3, 6.7}, {3.5, 9.5, 3.5, 12.5, 6.5, 12.5}, {3.5, 12.5, 6.7, 9.3}}
	SettingsIcon = IconPath{{2.5, 5.5, 13.5, 5.5}, {6.5, 3.5, 6.5, 7.5}, {2.5, 11.5, 13.5, 11.5}, {10.5, 9.5, 10.5, 13.5}}
	GripIcon     = IconPath{{4, 10, 10, 4}, {8, 10, 10, 8}}
)

// NewIcon returns a widget that strokes path in the text color.
func NewIcon(path IconPath, classes ...string) *gtk.Box {
	const gridSize = 16
	icon := AddClasses(NewRow(), append(classes, "icon")...)
	icon.SetHAlign(gtk.ALIGN_CENTER)
	icon.SetVAlign(gtk.ALIGN_CENTER)
	icon.Connect("draw", func(_ *gtk.Box, cr *cairo.Context) bool {
		style := Must(icon.GetStyleContext())
		foreground := style.GetColor(style.GetState())
		scale := float64(icon.GetAllocatedWidth()) / gridSize
		cr.Scale(scale, scale)
		cr.SetSourceRGBA(foreground.GetRed(), foreground.GetGreen(), foreground.GetBlue(), foreground.GetAlpha())
		cr.SetLineWidth(1.3)
		cr.SetLineCap(cairo.LINE_CAP_ROUND)
		for _, line := range path {
			cr.NewPath()
			for i := 0; i < len(line); i += 2 {
				cr.LineTo(line[i], line[i+1])
			}
			cr.Stroke()
		}
		return true
	})
	return icon
}

// NewIconButton returns a button that shows path, with name and key as its tooltip.
func NewIconButton(path IconPath, name, key string, action func()) *gtk.Button {
	b := NewButtonWithChild(NewIcon(path, "muted"), name, key, action, "flat", "round")
	b.SetTooltipText(name + " (" + key + ")")
	b.SetVAlign(gtk.ALIGN_START)
	return b
}
