//go:build integration

package bench

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"scope/test/testenv"
)

var (
	fullHD = image.Pt(1920, 1080)
	fourK  = image.Pt(3840, 2160)
	// watchedPixel is in a uniform gray area, which every overlay tints.
	watchedPixel = image.Pt(30, 5)
)

// drawDesktop draws a screen with source code, paragraphs and a photograph. The font size scales with size, as
// on a HiDPI monitor.
func drawDesktop(size image.Point) *image.NRGBA {
	m, scale := image.NewRGBA(image.Rectangle{Max: size}), max(1, size.X/fullHD.X)
	drawText := func(area image.Rectangle, ttf []byte, background, foreground color.Color, file string) {
		draw.Draw(m, area, image.NewUniform(background), image.Point{}, draw.Src)
		face := testenv.Must(opentype.NewFace(testenv.Must(opentype.Parse(ttf)), &opentype.FaceOptions{Size: float64(14 * scale), DPI: 72}))
		drawer := font.Drawer{Dst: m.SubImage(area).(draw.Image), Src: image.NewUniform(foreground), Face: face}
		for i, line := range strings.Split(strings.Repeat(string(testenv.Must(os.ReadFile(testenv.Source+file))), 3), "\n") {
			drawer.Dot = fixed.P(area.Min.X+20, area.Min.Y+(i+2)*21*scale)
			drawer.DrawString(strings.ReplaceAll(line, "\t", "    "))
		}
	}
	drawText(image.Rect(0, 0, size.X/2, size.Y), gomono.TTF, color.Gray{Y: 0x22}, color.Gray{Y: 0xdd}, "/lasso/coverage.go")
	drawText(image.Rect(size.X/2, size.Y/2, size.X, size.Y), goregular.TTF, color.White, color.Black, "/LICENSE")
	noise := rand.New(rand.NewPCG(1, 1))
	for y := range size.Y / 2 {
		for x := size.X / 2; x < size.X; x++ {
			computeChannel := func(a, b float64) byte {
				return byte(120 + 90*math.Sin(float64(x)/a+math.Cos(float64(y)/b)) + 6*noise.Float64())
			}
			m.SetRGBA(x, y, color.RGBA{R: computeChannel(90, 70), G: computeChannel(130, 50), B: computeChannel(60, 110), A: 0xff})
		}
	}
	draw.Draw(m, image.Rect(0, 0, size.X, 12), image.NewUniform(color.Gray{Y: 0x90}), image.Point{}, draw.Src)
	return (*image.NRGBA)(m)
}

// saveScreenshot writes a PNG as a screenshot tool would.
func saveScreenshot(env *testenv.Env, m *image.NRGBA) string {
	var file bytes.Buffer
	testenv.Check(png.Encode(&file, m))
	return env.WriteFile("screenshot.png", file.String())
}

// newOvalPoints returns a lasso that touches the four sides of a box.
func newOvalPoints(box image.Rectangle, count int) (points []image.Point) {
	for i := range count {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(count))
		points = append(points, box.Min.Add(image.Pt(int(math.Round(float64(box.Dx())*(1+cos)/2)), int(math.Round(float64(box.Dy())*(1+sin)/2)))))
	}
	return points
}

func formatPoints(points []image.Point, origin image.Point) string {
	var text strings.Builder
	for _, p := range points {
		fmt.Fprintf(&text, "%d,%d ", p.X-origin.X, p.Y-origin.Y)
	}
	return text.String()
}
