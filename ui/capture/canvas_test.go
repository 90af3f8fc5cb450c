package capture

import (
	"bytes"
	"image"
	"testing"
)

// newUniformFrame returns a frame in which red, green and blue are all luma.
func newUniformFrame(luma byte, bounds image.Rectangle, scale int) Frame {
	img := image.NewNRGBA(image.Rectangle{Max: bounds.Size().Mul(scale)})
	copy(img.Pix, bytes.Repeat([]byte{luma, luma, luma, 0xff}, len(img.Pix)/4))
	return NewFrame(img, bounds)
}

func TestJoinFrames_TileHoldsItsOwnFrame(t *testing.T) {
	bounds := image.Rect(0, 0, 8, 8)
	for name, c := range map[string]struct {
		offset   image.Point
		scale    int
		luma     byte
		isJoined bool
	}{
		"full overlap":              {image.Pt(0, 0), 1, 2, false},
		"partial overlap":           {image.Pt(4, -3), 1, 2, false},
		"overlap at another scale":  {image.Pt(0, 0), 2, 2, false},
		"overlap with equal pixels": {image.Pt(4, 0), 1, 1, true},
		"adjacent":                  {image.Pt(8, 0), 1, 2, true},
	} {
		t.Run(name, func(t *testing.T) {
			desktop := Desktop{newUniformFrame(1, bounds, 1), newUniformFrame(c.luma, bounds.Add(c.offset), c.scale)}
			defer desktop.Release()
			canvases := desktop.JoinFrames()
			if isJoined := canvases[0] == canvases[1]; isJoined != c.isJoined {
				t.Errorf("isJoined is %t, expected %t", isJoined, c.isJoined)
			}
			for i, luma := range []byte{1, c.luma} {
				img, err := canvases[i].Copy(canvases[i].Tiles[i])
				if err != nil || !bytes.Equal(img.Pix, bytes.Repeat([]byte{luma, luma, luma, 0xff}, len(img.Pix)/4)) {
					t.Errorf("tile %d differs from its frame (%v)", i, err)
				}
			}
		})
	}
}

func TestCanvasCopy_SeamIsDeterministic(t *testing.T) {
	desktop := Desktop{newUniformFrame(1, image.Rect(0, 0, 8, 8), 1), newUniformFrame(2, image.Rect(7, 0, 15, 8), 1)}
	defer desktop.Release()
	canvas := desktop.JoinFrames()[0]
	for range 100 {
		img, err := canvas.Copy(canvas.Bounds())
		if err != nil || img.Rect.Dx() != 15 || img.NRGBAAt(7, 0).R != 2 {
			t.Fatalf("the shared column is not from the last frame (%v)", err)
		}
	}
}
