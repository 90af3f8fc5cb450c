package imgproc

import (
	"image"
	"slices"
)

// A Connectivity defines which pixels are adjacent.
type Connectivity int

// The value of a Connectivity is the horizontal distance at which pixels in consecutive rows are adjacent.
const (
	FourConnected  Connectivity = 0 // pixels that share a side
	EightConnected Connectivity = 1 // pixels that share a side or a corner
)

// A Component is a connected set of pixels that are brighter than a threshold.
type Component struct {
	Box        image.Rectangle
	Runs       []Run // in raster order
	PixelCount int
	// MaxLuma, GradientSum and BoundaryCount exclude runs that are too long for a glyph.
	MaxLuma byte
	// GradientSum is the sum of the luma differences across BoundaryCount run ends.
	GradientSum, BoundaryCount int
}

// A Run is the pixels Start <= x < End in row Y.
type Run struct{ Y, Start, End int }

// Bounds returns the run as a rectangle of height 1.
func (r Run) Bounds() image.Rectangle { return image.Rect(r.Start, r.Y, r.End, r.Y+1) }

// FindComponents returns the connected components of the pixels of img that
// are above threshold, in raster order of their first pixels.
func FindComponents(img *image.Gray, threshold byte, connectivity Connectivity) []Component {
	runs, parents := linkRuns(img, threshold, connectivity)
	labels := make([]int32, len(runs))
	var runCounts []int
	for i, parent := range parents { // a parent precedes its children
		if int(parent) == i {
			labels[i] = int32(len(runCounts))
			runCounts = append(runCounts, 0)
		} else {
			labels[i] = labels[parent]
		}
		runCounts[labels[i]]++
	}
	components := make([]Component, len(runCounts))
	buffer := make([]Run, len(runs))
	for i, count := range runCounts {
		components[i].Runs = buffer[:0:count]
		buffer = buffer[count:]
	}
	for i, run := range runs {
		components[labels[i]].addRun(run, img)
	}
	return components
}

// Contains reports whether point is a pixel of c.
func (c *Component) Contains(point image.Point) bool {
	_, found := slices.BinarySearchFunc(c.Runs, point, func(run Run, point image.Point) int {
		if run.Y != point.Y {
			return run.Y - point.Y
		}
		return min(max(point.X, run.Start), run.End-1) - point.X
	})
	return found
}

func (c *Component) addRun(run Run, img *image.Gray) {
	const maxGlyphWidth = 400
	c.Box = c.Box.Union(run.Bounds())
	c.Runs = append(c.Runs, run)
	c.PixelCount += run.End - run.Start
	if run.End-run.Start > maxGlyphWidth {
		return
	}
	row := img.Pix[img.PixOffset(img.Rect.Min.X, run.Y):][:img.Rect.Dx()]
	start, end := run.Start-img.Rect.Min.X, run.End-img.Rect.Min.X
	for _, luma := range row[start:end] {
		c.MaxLuma = max(c.MaxLuma, luma)
	}
	getLuma := func(x int) int { return int(row[min(max(x, 0), len(row)-1)]) }
	c.GradientSum += max(getLuma(start), getLuma(start+1)) - min(getLuma(start-1), getLuma(start-2))
	c.GradientSum += max(getLuma(end-1), getLuma(end-2)) - min(getLuma(end), getLuma(end+1))
	c.BoundaryCount += 2
}

// linkRuns returns the runs of pixels above threshold, and a union-find forest with one tree for each component.
func linkRuns(img *image.Gray, threshold byte, connectivity Connectivity) (runs []Run, parents []int32) {
	const pixelsPerRun = 48 // typical for a page full of text
	runs, parents = make([]Run, 0, len(img.Pix)/pixelsPerRun), make([]int32, 0, len(img.Pix)/pixelsPerRun)
	findRoot := func(i int32) int32 {
		for parents[i] != i {
			parents[i] = parents[parents[i]]
			i = parents[i]
		}
		return i
	}
	margin := int(connectivity)
	above, rowStart := 0, 0 // indexes into runs, for the previous row and the current row
	for y := img.Rect.Min.Y; y < img.Rect.Max.Y; y++ {
		above, rowStart = rowStart, len(runs)
		row := img.Pix[img.PixOffset(img.Rect.Min.X, y):][:img.Rect.Dx()]
		for x := 0; x < len(row); x++ {
			if row[x] <= threshold {
				continue
			}
			start := x
			for x < len(row) && row[x] > threshold {
				x++
			}
			run := Run{y, img.Rect.Min.X + start, img.Rect.Min.X + x}
			index := int32(len(runs))
			runs = append(runs, run)
			parents = append(parents, index)
			for above < rowStart && runs[above].End+margin <= run.Start {
				above++
			}
			for other := above; other < rowStart && runs[other].Start < run.End+margin; other++ {
				a, b := findRoot(int32(other)), findRoot(index)
				parents[max(a, b)] = min(a, b)
			}
		}
	}
	return runs, parents
}
