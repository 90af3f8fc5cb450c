package testenv

import "image"

// A Monitor describes one output of a [Desktop].
type Monitor struct {
	// Image is the wallpaper, at the monitor's size in physical pixels after Transform.
	Image  *image.NRGBA
	Origin image.Point
	Scale  float64
	// Transform is a sway output transform, such as "90" or "flipped-180".
	Transform string
}

// Bounds returns the monitor's rectangle in desktop coordinates.
func (m Monitor) Bounds() image.Rectangle {
	scale := max(m.Scale, 1)
	size := image.Pt(int(float64(m.Image.Rect.Dx())/scale), int(float64(m.Image.Rect.Dy())/scale))
	return image.Rectangle{Max: size}.Add(m.Origin)
}

// newMonitorRow returns a monitor for each scale, side by side.
func newMonitorRow(img *image.NRGBA, scales []float64) (monitors []Monitor) {
	var corner image.Point
	for _, scale := range scales {
		m := Monitor{Image: img, Origin: corner, Scale: scale}
		monitors = append(monitors, m)
		corner.X = m.Bounds().Max.X
	}
	return monitors
}
