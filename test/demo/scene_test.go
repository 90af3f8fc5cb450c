//go:build integration

package demo

import (
	"image"
	"image/draw"

	"github.com/fogleman/gg"
	"github.com/golang/freetype/truetype"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"

	"scope/test/testenv"
)

var sceneSize = image.Pt(1280, 800)

// drawScene draws a desktop that shows an error message, a menu and a chart.
func drawScene(scale int) *image.NRGBA {
	c, s := gg.NewContext(sceneSize.X*scale, sceneSize.Y*scale), float64(scale)
	c.SetHexColor("#5b7fb8")
	c.Clear()

	drawText := func(font []byte, size float64, color string, x, y float64, lines ...string) {
		c.SetFontFace(truetype.NewFace(testenv.Must(truetype.Parse(font)), &truetype.Options{Size: size * s}))
		c.SetHexColor(color)
		for i, line := range lines {
			c.DrawString(line, x*s, (y+float64(i)*size*1.6)*s)
		}
	}
	drawRect := func(color string, x, y, width, height, radius float64) {
		c.SetHexColor(color)
		c.DrawRoundedRectangle(x*s, y*s, width*s, height*s, radius*s)
		c.Fill()
	}

	drawRect("#1b1e25", 40, 90, 640, 370, 10)
	drawText(gomono.TTF, 15, "#d6dae3", 62, 128, "$ go run ./inventory", "loaded 214 items")
	drawText(gomono.TTF, 15, "#ff8b84", 62, 200, "panic: assignment to entry in nil map")
	drawText(gomono.TTF, 15, "#d6dae3", 62, 224, "goroutine 1 [running]:", "main.(*Stock).Add(...)", "    inventory/stock.go:18")
	drawText(gomono.TTF, 15, "#d6dae3", 62, 344, "exit status 2", "$ cat .env", "DB_HOST=localhost", "DB_PASSWORD=made-up-4821", "$")

	drawRect("#fffaf0", 40, 490, 640, 270, 10)
	drawText(gobold.TTF, 24, "#5a3a1a", 70, 540, "Tageskarte")
	drawText(goregular.TTF, 18, "#33261a", 70, 585, "Käsespätzle mit Röstzwiebeln", "Maultaschen in der Brühe", "Zwiebelrostbraten", "Apfelstrudel mit Vanillesoße")
	drawText(goregular.TTF, 18, "#33261a", 420, 585, "12,50 €", "10,80 €", "24,00 €", "6,90 €")

	drawText(goregular.TTF, 15, "#5a3a1a", 70, 728, "www.example.org/sonne    info@example.org    +49 711 555 0142")

	drawRect("#ffffff", 710, 90, 530, 670, 10)
	drawText(gobold.TTF, 20, "#1a1d23", 740, 135, "Items in stock")
	for i, height := range []float64{180, 260, 230, 380, 470, 420} {
		drawRect("#6f9bea", 755+float64(i)*76, 700-height, 54, height, 4)
		drawText(goregular.TTF, 14, "#5b6472", 768+float64(i)*76, 725, []string{"Jan", "Feb", "Mar", "Apr", "May", "Jun"}[i])
	}

	out := image.NewNRGBA(c.Image().Bounds())
	draw.Draw(out, out.Rect, c.Image(), image.Point{}, draw.Src)
	return out
}
