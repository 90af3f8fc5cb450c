package lasso

// A Tool determines how a drag is interpreted. The zero value is a freehand lasso that replaces the selection.
type Tool struct{ Box, Add, Subtract bool }

// A Drag is a pointer stroke in progress.
type Drag struct {
	Tool Tool
	// Scale is the number of image pixels per logical pixel.
	Scale float64
	// Stroke begins with the point that was pressed.
	Stroke Path
}

// Extend records that the pointer has moved to the point to.
func (d *Drag) Extend(to Point) {
	switch {
	case to == d.Stroke[len(d.Stroke)-1]:
	case d.Tool.Box:
		d.Stroke = Path{d.Stroke[0], to}
	case len(d.Stroke) < MaxPoints:
		d.Stroke = append(d.Stroke, to)
	}
}

// Outline returns the polyline that shows the drag so far.
func (d *Drag) Outline() Path {
	if d.Tool.Box && len(d.Stroke) == 2 {
		return append(NewBoxPath(d.Stroke[0], d.Stroke[1]), d.Stroke[0])
	}
	return d.Stroke
}

// Classify returns the drag's gesture and its area, before any snapping to words.
func (d *Drag) Classify() (Gesture, Path) {
	gesture, area := ClassifyStroke(d.Stroke, d.Scale)
	if d.Tool.Box && gesture != Click {
		return Loop, NewBoxPath(d.Stroke[0], d.Stroke[len(d.Stroke)-1])
	}
	return gesture, area
}

// Apply combines drawn with selected: it replaces, adds or subtracts according to t.
func (t Tool) Apply(selected, drawn Selection) Selection {
	if !t.Add && !t.Subtract {
		return drawn
	}
	shape := selected.Shape
	for _, region := range drawn.Shape {
		shape = shape.WithRegion(Region{Path: region.Path, Subtract: t.Subtract})
	}
	return Selection{Shape: shape}
}
