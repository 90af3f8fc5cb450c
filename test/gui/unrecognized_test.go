//go:build integration

package gui

import (
	"image"
	"image/draw"
	"testing"

	"github.com/disintegration/imaging"

	"scope/test/testenv"
)

func TestGuard_UnrecognizedTextIsOutlinedAndErased(t *testing.T) {
	screen := newTextPage("hello", "Server settings", "password=made-up-4821", "Keep this line")
	secretLine := image.Rect(210, 268, 460, 300)
	draw.Draw(screen, secretLine, imaging.Rotate180(screen.SubImage(secretLine)), image.Point{}, draw.Src)
	d := startX11(testenv.New(t), screen)
	scope := d.OpenOverlay()
	selectPage(d)
	d.Press("enter")
	d.WaitForWidget("Some text could not be checked for secrets")
	d.WaitForFocus("Erase and send")
	d.WaitUntil("an orange outline around the line", func() bool {
		screenshot, x := d.Screenshot(), getCenter(secretLine).X
		for y := secretLine.Min.Y; y < secretLine.Max.Y; y++ {
			if pixel := screenshot.NRGBAAt(x, y); pixel.R == 0xff && pixel.B == 0 {
				return true
			}
		}
		return false
	})
	d.SaveScreenshot("unrecognized-text")
	d.ExpectNoConnection()

	d.Press("enter")
	sent := d.WaitForRequest(1).Image()
	for y := secretLine.Min.Y; y < secretLine.Max.Y; y++ {
		for x := secretLine.Min.X; x < secretLine.Max.X; x++ {
			if pixel := sent.NRGBAAt(x-pageArea.Min.X, y-pageArea.Min.Y); pixel.A != 0 && pixel.R < 0x80 {
				t.Fatalf("pixel %d,%d of the unrecognized line was sent as %v", x, y, pixel)
			}
		}
	}
	waitForAnswer(d)
	d.WaitForWidget("Scope erased unrecognized text")
	escapeAndExpect(d, scope, 0)
}
