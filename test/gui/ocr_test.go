//go:build integration

package gui

import (
	"image"
	"image/draw"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"scope/test/testenv"
)

var pageArea = image.Rect(200, 200, 800, 400)

// newTextPage returns a screen with lines of text and a QR code in pageArea.
func newTextPage(code string, lines ...string) *image.NRGBA {
	m := testenv.NewPatternImage(patternImage.Rect.Size())
	draw.Draw(m, pageArea, image.White, image.Point{}, draw.Src)
	face := testenv.Must(opentype.NewFace(testenv.Must(opentype.Parse(goregular.TTF)), &opentype.FaceOptions{Size: 20, DPI: 72}))
	for i, line := range lines {
		(&font.Drawer{Dst: m, Src: image.Black, Face: face, Dot: fixed.P(220, 250+40*i)}).DrawString(line)
	}
	qr := testenv.Must(qrcode.NewQRCodeWriter().Encode(code, gozxing.BarcodeFormat_QR_CODE, 150, 150, nil))
	draw.Draw(m, image.Rect(640, 220, 790, 370), qr, image.Point{}, draw.Src)
	return m
}

func selectPage(d *testenv.Desktop) { d.Hold("shift", func() { d.Select(pageArea.Min, pageArea.Max) }) }

func TestOCRView_DoesNotCoverSelection(t *testing.T) {
	d := startX11(testenv.New(t), newTextPage("hello", "Soup of the day", "Bread and butter"))
	d.OpenOverlay()
	low := image.Rect(200, 220, 600, patternImage.Rect.Dy()-20)
	d.Hold("shift", func() { d.Select(low.Min, low.Max) })
	d.WaitForFocus("Question")
	d.Press("ctrl+t")
	d.WaitForWidget("Soup of the day")
	d.WaitUntil("the panel to stand clear", func() bool { return !d.WaitForWidget("Read on this machine").Bounds.Overlaps(low) })
}
