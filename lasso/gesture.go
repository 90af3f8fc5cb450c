package lasso

import "math"

// Thresholds of gesture classification, in logical pixels.
const (
	maxClickSize   = 6  // a stroke with a smaller diagonal is a click
	maxLineWidth   = 5  // a stroke whose enclosed area has a smaller mean width is a line
	directionStep  = 6  // direction is measured over this distance, to ignore jitter
	underlineReach = 22 // the height of the area above an underline
	stripPadding   = 7
)

// A Gesture is a kind of stroke.
type Gesture int

// The gestures.
const (
	Click Gesture = iota
	Loop
	Mark // an underline or a scribble
)

// ClassifyStroke returns the gesture of a freehand stroke and the area that it selects:
// the inside of a loop, the text above an underline, or the strip under a scribble. scale
// is the number of image pixels per logical pixel.
func ClassifyStroke(stroke Path, scale float64) (Gesture, Path) {
	low, high := stroke.computeExtent()
	diagonal := low.Distance(high)
	if diagonal < maxClickSize*scale {
		return Click, nil
	}
	width, height := high.X-low.X, high.Y-low.Y
	signed, absolute := stroke.computeAreas()

	isLine := stroke[0].Distance(stroke[len(stroke)-1]) > 0.8*stroke.computeLength() || absolute < maxLineWidth*scale*diagonal/2
	isScribble := stroke.countZigzags(directionStep*scale) >= 2 && math.Abs(signed) < 0.2*stroke.computeLength()*min(width, height)
	if !isLine && !isScribble {
		return Loop, stroke
	}
	padding := stripPadding * scale
	top := low.Y - padding
	if isLine && width > 3*height {
		top = low.Y - underlineReach*scale
	}
	return Mark, NewBoxPath(Point{low.X - padding, top}, Point{high.X + padding, high.Y + padding})
}

func (p Path) computeLength() float64 {
	total := 0.0
	for i := 1; i < len(p); i++ {
		total += p[i].Distance(p[i-1])
	}
	return total
}

// computeAreas returns the area that p encloses. Clockwise and counterclockwise parts
// cancel in signed, and add up in absolute.
func (p Path) computeAreas() (signed, absolute float64) {
	for i := 2; i < len(p); i++ {
		triangle := ((p[i-1].X-p[0].X)*(p[i].Y-p[0].Y) - (p[i].X-p[0].X)*(p[i-1].Y-p[0].Y)) / 2
		signed += triangle
		absolute += math.Abs(triangle)
	}
	return signed, absolute
}

// countZigzags counts the sharp turns of p that alternate between left and right, sampling
// its direction every step pixels. The corners of a loop all turn in one direction, and
// count once.
func (p Path) countZigzags(step float64) int {
	const sharpTurnCosine = -0.3 // the cosine of about 107 degrees
	var headings []Point
	count, from, turnedLeft := 0, p[0], false
	for _, to := range p[1:] {
		distance := from.Distance(to)
		if distance < step {
			continue
		}
		heading := Point{(to.X - from.X) / distance, (to.Y - from.Y) / distance}
		// A step can contain the turn, so compare with the last two headings.
		for _, previous := range headings[max(0, len(headings)-2):] {
			if previous.X*heading.X+previous.Y*heading.Y < sharpTurnCosine {
				left := previous.X*heading.Y < previous.Y*heading.X
				if count == 0 || left != turnedLeft {
					count++
				}
				turnedLeft, headings = left, nil
				break
			}
		}
		headings, from = append(headings, heading), to
	}
	return count
}
