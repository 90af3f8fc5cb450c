package imagefile

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"testing"

	"scope/lasso"
	"scope/mask"
)

// newStripes returns a transparent image with a vertical stripe of each color, 16 pixels apart.
func newStripes(colors ...color.NRGBA) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, 64, 32))
	for i, c := range colors {
		draw.Draw(img, image.Rect(16*i+4, 4, 16*i+12, 28), image.NewUniform(c), image.Point{}, draw.Src)
	}
	return img
}

func newGray(luma, alpha byte) color.NRGBA { return color.NRGBA{R: luma, G: luma, B: luma, A: alpha} }

func TestApply_FlattensOntoContrastingBackground(t *testing.T) {
	black, white, gray := newGray(0, 255), newGray(255, 255), newGray(128, 255)
	for name, c := range map[string]struct {
		stripes, expected []color.NRGBA
		background        color.NRGBA
	}{
		"black":                 {[]color.NRGBA{black}, []color.NRGBA{black}, white},
		"white":                 {[]color.NRGBA{white}, []color.NRGBA{white}, black},
		"light gray":            {[]color.NRGBA{newGray(200, 255)}, []color.NRGBA{newGray(200, 255)}, black},
		"translucent black":     {[]color.NRGBA{newGray(0, 100)}, []color.NRGBA{newGray(155, 255)}, white},
		"translucent white":     {[]color.NRGBA{newGray(255, 100)}, []color.NRGBA{newGray(100, 255)}, black},
		"black and white":       {[]color.NRGBA{black, white}, []color.NRGBA{black, white}, gray},
		"black, white and gray": {[]color.NRGBA{black, white, gray}, []color.NRGBA{black, white, gray}, newGray(192, 255)},
		"no content":            {nil, nil, white},
	} {
		t.Run(name, func(t *testing.T) {
			file := newPNGFile(newStripes(c.stripes...))
			img := decodeSelectionPNG(must(mask.Apply(file, lasso.FullCoverage(file.Bounds()))))
			if actual := img.NRGBAAt(0, 0); actual != c.background {
				t.Errorf("the background is %v, expected %v", actual, c.background)
			}
			for i, expected := range c.expected {
				if actual := img.NRGBAAt(16*i+8, 16); actual != expected {
					t.Errorf("stripe %d is %v, expected %v", i, actual, expected)
				}
			}
		})
	}
}

func TestApply_FlattensEveryFormatAndClearsOutsideAndErased(t *testing.T) {
	for _, format := range []string{
		"png32:-", "png64:-", "png8:-", "-colorspace Gray png:-", "gif:-", "tiff:-", "-define tiff:alpha=associated tiff:-",
		"-define webp:lossless=true webp:-", "-quality 95 webp:-", "-type TrueColorAlpha bmp:-",
	} {
		for _, luma := range []byte{0, 255} {
			file := must(Read(bytes.NewReader(runImageMagick(t, encodePNG(newStripes(newGray(luma, 255))), "png:- -type TrueColorAlpha "+format)), nil))
			selection := must(mask.Apply(file, must(must(lasso.Parse("0,0 64,0 0,32")).Rasterize(file.Bounds()))))
			img := decodeSelectionPNG(selection.Erase(image.Rect(20, 0, 24, 4)))
			for point, expected := range map[image.Point]color.NRGBA{
				{8, 16}: newGray(luma, 255), {30, 2}: newGray(^luma, 255), {60, 30}: {}, {22, 2}: {},
			} {
				if actual := img.NRGBAAt(point.X, point.Y); actual != expected {
					t.Errorf("%s with luma %d: pixel %v is %v, expected %v", format, luma, point, actual, expected)
				}
			}
		}
	}
}

// The overlay shows a copy of the whole file, while OCR and the mask each copy an area.
func TestFileCopy_BackgroundIsIndependentOfArea(t *testing.T) {
	file := newPNGFile(newStripes(newGray(0, 255), newGray(255, 255)))
	area := image.Rect(0, 0, 16, 32)
	part, whole := must(file.Copy(area)), &mask.Image{NRGBA: must(file.Copy(file.Bounds()))}
	if !part.Opaque() || !bytes.Equal(part.Pix, must(whole.Copy(area)).Pix) {
		t.Errorf("the copy of %v is not an opaque part of the whole image", area)
	}
}

func TestFileCopy_CaptionOutweighsInteriorOfPhoto(t *testing.T) {
	img := image.NewNRGBA(image.Rect(0, 0, 300, 300))
	for y := range 256 {
		for x := range 256 {
			img.SetNRGBA(x+2, y, newGray(byte(x*3/4+8), 255))
		}
	}
	for x := 10; x < 100; x += 3 {
		draw.Draw(img, image.Rect(x, 270, x+1, 280), image.White, image.Point{}, draw.Src)
	}
	file := newPNGFile(img)
	if background := must(file.Copy(file.Bounds())).NRGBAAt(11, 275); background.A != 255 || background.G > 192 {
		t.Errorf("a white caption is on %v", background)
	}
}
