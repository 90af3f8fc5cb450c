//go:build integration

package gui

import (
	"image"
	"image/color"
	"image/draw"
	"strings"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"scope/test/testenv"
)

// A pageFixture is a screenshot of a page with text, an image and a Wi-Fi code. Its rectangles
// are in logical pixels, at any scale.
type pageFixture struct {
	*image.NRGBA
	scale float64
	words map[string]image.Rectangle
}

var (
	sheetArea   = image.Rect(100, 150, 900, 560)
	imageArea   = image.Rect(640, 170, 880, 330)
	codeArea    = image.Rect(700, 370, 860, 530)
	proseArea   = image.Rect(110, 165, 620, 270)
	menuArea    = image.Rect(110, 300, 620, 400)
	contactArea = image.Rect(110, 420, 890, 550)

	pageBackground, pageForeground = color.NRGBA{0xff, 0xf6, 0xe0, 0xff}, color.NRGBA{0x50, 0x20, 0x10, 0xff}

	prose = []string{"Ladybirds spend winter under loose bark", "where frost cannot reach them easily", "until spring returns"}
)

func newPageFixture(scale float64) pageFixture {
	fixture := pageFixture{scale: scale, words: map[string]image.Rectangle{}}
	fixture.NRGBA = testenv.NewPatternImage(fixture.toPhysical(patternImage.Rect).Size())
	draw.Draw(fixture, fixture.toPhysical(sheetArea), image.NewUniform(pageBackground), image.Point{}, draw.Src)
	draw.Draw(fixture, fixture.toPhysical(imageArea), image.NewUniform(color.NRGBA{0x20, 0x70, 0x50, 0xff}), image.Point{}, draw.Src)
	code := fixture.toPhysical(codeArea)
	qr := testenv.Must(qrcode.NewQRCodeWriter().Encode("WIFI:T:WPA;S:Garden;P:made-up-7731;;", gozxing.BarcodeFormat_QR_CODE, code.Dx(), code.Dy(), nil))
	draw.Draw(fixture, code, qr, image.Point{}, draw.Src)

	fixture.drawLines(120, 195, 26, prose...)
	fixture.drawLines(120, 330, 50, "Kalte Suppe", "Warmer Kuchen")
	fixture.drawLines(500, 330, 50, "Mittag", "Abend")
	fixture.drawLines(120, 455, 30, "Book at https://example.org/table", "Write to info@example.org", "Call +49 711 555 0142")
	return fixture
}

func (fixture pageFixture) toPhysical(r image.Rectangle) image.Rectangle {
	applyScale := func(v int) int { return int(float64(v) * fixture.scale) }
	return image.Rect(applyScale(r.Min.X), applyScale(r.Min.Y), applyScale(r.Max.X), applyScale(r.Max.Y))
}

func (fixture pageFixture) drawLines(x, baseline, pitch int, lines ...string) {
	face := testenv.Must(opentype.NewFace(testenv.Must(opentype.Parse(goregular.TTF)), &opentype.FaceOptions{Size: 20 * fixture.scale, DPI: 72}))
	for i, line := range lines {
		y := baseline + i*pitch
		pen := font.Drawer{Dst: fixture, Src: image.NewUniform(pageForeground), Face: face, Dot: fixed.P(int(float64(x)*fixture.scale), int(float64(y)*fixture.scale))}
		getPenX := func() int { return int(float64(pen.Dot.X.Round()) / fixture.scale) }
		for word := range strings.FieldsSeq(line) {
			left := getPenX()
			pen.DrawString(word)
			fixture.words[word] = image.Rect(left, y-14, getPenX(), y)
			pen.DrawString(" ")
		}
	}
}

func (fixture pageFixture) getWordCenter(word string) image.Point {
	return getCenter(fixture.words[word])
}

func selectBox(d *testenv.Desktop, box image.Rectangle) {
	d.Hold("shift", func() { d.Select(box.Min, box.Max) })
}

// paste returns the clipboard's content, through xclip or wl-paste.
func paste(d *testenv.Desktop, format ...string) string {
	tool := d.Command("xclip", append([]string{"-o", "-selection", "clipboard"}, format...)...)
	if d.Getenv("WAYLAND_DISPLAY") != "" {
		tool = d.Command("wl-paste", append([]string{"-n"}, format...)...)
	}
	tool.WaitForExit()
	return tool.Out.String()
}

// expectCopy opens the overlay, calls selectRegion, presses Ctrl+C, and checks the clipboard after Scope has exited.
func expectCopy(d *testenv.Desktop, expected string, selectRegion func()) {
	d.T.Helper()
	d.Move(image.Pt(20, 700)) // sway draws the pointer into the capture
	scope := d.OpenOverlay()
	selectRegion()
	d.Press("ctrl+c")
	d.WaitUntil("Scope to copy "+expected, func() bool { return !scope.Running() })
	scope.ExpectExit(0)
	if got := paste(d); got != expected {
		d.T.Errorf("pasted %q, expected %q", got, expected)
	}
}
