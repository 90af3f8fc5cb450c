//go:build integration

package ocr

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"

	"scope/session/ocr/text"
	"scope/test/fixtures"
	"scope/test/testenv"
)

// renderTableGrid draws a table whose cells are so tight that commas and brackets touch the grid lines.
func renderTableGrid(rows ...string) *image.NRGBA {
	const margin, width, height = 20, 110, 20
	columns := strings.Count(rows[0], "\t") + 1
	size := image.Pt(columns*width+1, len(rows)*height+1)
	page := imaging.New(size.X+2*margin, size.Y+2*margin, color.White)
	drawLine := func(area image.Rectangle) {
		draw.Draw(page, area.Add(image.Pt(margin, margin)), image.NewUniform(color.Gray{0x30}), image.Point{}, draw.Src)
	}
	for y := range len(rows) + 1 {
		drawLine(image.Rect(0, y*height, size.X, y*height+1))
	}
	for x := range columns + 1 {
		drawLine(image.Rect(x*width, 0, x*width+1, size.Y))
	}
	for y, row := range rows {
		for x, cell := range strings.Split(row, "\t") {
			sansPen.Draw(page, image.Pt(margin+x*width+2, margin+(y+1)*height-3), cell)
		}
	}
	return page
}

func TestRead_TightTableGrid(t *testing.T) {
	env := testenv.NewSignedOut(t)
	engine := newEngine(env)
	table := []string{
		"Item\tNote\tSpent\tLeft",
		"Paper\t(2)\t8,518\t0",
		"Postage\t\t1,025,345\t-",
		"Repairs\t(3)\t7,459\t(649)",
		"Travel\t7\t4,377\t12.50",
	}
	for name, img := range map[string]image.Image{
		"sharp":   renderTableGrid(table...),
		"dark":    imaging.Invert(renderTableGrid(table...)),
		"scanned": imaging.Blur(imaging.Rotate(imaging.Resize(renderTableGrid(table...), 720, 0, imaging.Linear), 0.5, color.White), 0.7),
	} {
		t.Run(name, func(t *testing.T) { expectText(t, recognizeImage(env, engine, img), table...) })
	}
}

func TestRead_TableGridWithColoredHeader(t *testing.T) {
	env := testenv.NewSignedOut(t)
	rows := []string{"Paper\t518\t20", "Stamps\t34\t-", "Travel\t437\t12", "Books\t65\t48"}
	page := renderTableGrid(slices.Concat([]string{"\t\t"}, rows)...)
	white := fixtures.TextStyle{Font: sansPen.Font, FontSize: 15, Foreground: color.White}
	for i, heading := range []string{"Name", "Cost", "Left"} {
		cell := image.Rect(21, 21, 130, 40).Add(image.Pt(110*i, 0))
		draw.Draw(page, cell, image.NewUniform(color.NRGBA{0x44, 0x72, 0xc4, 0xff}), image.Point{}, draw.Src)
		white.Draw(page, cell.Min.Add(image.Pt(5, 15)), heading)
	}
	expectText(t, recognizeImage(env, newEngine(env), page), slices.Concat([]string{"Name\tCost\tLeft"}, rows)...)
}

func TestRead_UnitColumnJoinsNumbers(t *testing.T) {
	env := testenv.NewSignedOut(t)
	engine := newEngine(env)
	expectText(t, recognizeImage(env, engine, renderTableGrid("Rent\t48\t%", "Food\t31\t%", "Fuel\t12\t%", "Books\t9\t%")), "Rent\t48%", "Food\t31%", "Fuel\t12%", "Books\t9%")
	mixed := []string{"Rain\t48\tmm", "Cloud\t31\t%", "Damp\t12\t%", "Wind\t9\tknots"}
	expectText(t, recognizeImage(env, engine, renderTableGrid(mixed...)), mixed...)
}

func TestRead_CellBorderBetweenMergedCells(t *testing.T) {
	env := testenv.NewSignedOut(t)
	table := []string{"Item\tSpent\tLeft", "Paper\t518\t20", "Stamps\t34\t75", "\t\t", "Sandwiches\t745\t64", "\t\t", "Travel\t437\t12"}
	page := renderTableGrid(table...)
	for _, top := range []int{81, 121} {
		draw.Draw(page, image.Rect(130, top, 131, top+19), image.White, image.Point{}, draw.Src)
	}
	expectText(t, recognizeImage(env, newEngine(env), page), slices.DeleteFunc(table, func(row string) bool { return row == "\t\t" })...)
}

func TestRead_ChartMarkersAreNotCells(t *testing.T) {
	env := testenv.NewSignedOut(t)
	chart := renderTableGrid(slices.Repeat([]string{"\t\t\t"}, 6)...)
	for i := range 6 {
		draw.Draw(chart, image.Rect(0, 0, 9, 9).Add(image.Pt(40+65*i, 26+20*i)), image.Black, image.Point{}, draw.Src)
	}
	expectText(t, recognizeImage(env, newEngine(env), chart))
}

func TestRead_UnrecognizedCellIsReported(t *testing.T) {
	env := testenv.NewSignedOut(t)
	page := renderTableGrid("Item\tNote\tSpent", "Paper\t\t518", "Stamps\t\t34", "Travel\t\t437")
	noiseBox := image.Rect(160, 64, 173, 77)
	draw.Draw(page, noiseBox, newNoiseImage(noiseBox.Size()), image.Point{}, draw.Src)
	result := recognizeImage(env, newEngine(env), page)
	if !slices.ContainsFunc(result.Blocks, func(block text.Block) bool { return block.Box.Overlaps(noiseBox) }) {
		t.Errorf("got %q, with no block for the cell that holds noise", result.Text())
	}
}
