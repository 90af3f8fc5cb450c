package capture

import (
	"errors"
	"image"
	"sync"
)

// ErrReleased is the error of a read after [Desktop.Release].
var ErrReleased = errors.New("the captured frame has been released")

// A Frame is the captured image of one monitor.
type Frame struct {
	// Bounds is the monitor's rectangle on the desktop: logical pixels on Wayland, physical ones on X11.
	Bounds image.Rectangle
	Size   image.Point
	// Pix holds blue, green, red and an unused byte, as cairo's RGB24 does.
	Pix    []byte
	Stride int
	// Pixmap is set instead of Pix if the X server holds the pixels.
	Pixmap uint32

	state     *releaseState
	fetchArea func(area image.Rectangle) (Frame, error) // reads area from Pixmap
	free      func()
}

// A releaseState is shared by all copies of a Frame. Readers of the pixels hold its read lock.
type releaseState struct {
	sync.RWMutex
	isReleased bool
}

func (s *releaseState) markReleased() {
	s.Lock()
	defer s.Unlock()
	s.isReleased = true
}

// copyTo copies the frame, positioned at tile, to the part of out that tile intersects.
func (f Frame) copyTo(out *image.NRGBA, tile image.Rectangle) error {
	f.state.RLock()
	defer f.state.RUnlock()
	if f.state.isReleased {
		return ErrReleased
	}
	overlap := tile.Intersect(out.Rect)
	if overlap.Empty() {
		return nil
	}
	part, err := f.readArea(overlap.Sub(tile.Min))
	if err != nil {
		return err
	}
	defer Desktop{part}.Release()
	for y := range overlap.Dy() {
		row := out.Pix[out.PixOffset(overlap.Min.X, overlap.Min.Y+y):][:4*overlap.Dx()]
		swapRedAndBlue(row, part.Pix[y*part.Stride:])
	}
	return nil
}

// readArea returns area as a frame whose Pix is set. The caller must release it.
func (f Frame) readArea(area image.Rectangle) (Frame, error) {
	if f.fetchArea != nil {
		return f.fetchArea(area)
	}
	return Frame{Size: area.Size(), Pix: f.Pix[area.Min.Y*f.Stride+4*area.Min.X:], Stride: f.Stride}, nil
}

// A Desktop is the frames of all monitors. The caller must Release it.
type Desktop []Frame

// Release waits for each running [Canvas.Copy], and frees the pixels.
// Pix and Pixmap must not be used afterwards.
func (d Desktop) Release() {
	for _, frame := range d { // before any is freed, because X11 frames share one connection
		if frame.state != nil {
			frame.state.markReleased()
		}
	}
	for _, frame := range d {
		if frame.free != nil {
			frame.free()
		}
	}
	clear(d)
}
