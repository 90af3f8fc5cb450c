//go:build integration

package ocr

import (
	"cmp"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"

	"scope/lasso"
	"scope/mask/imagefile"
	"scope/session/ocr/layout"
	"scope/session/ocr/text"
	"scope/test/fixtures"
	"scope/test/testenv"
)

var sansPen = fixtures.TextStyle{Font: "LiberationSans-Regular.ttf", FontSize: 18, Foreground: color.Black}

// renderRows draws rows on white, with tab stops 160 pixels apart.
func renderRows(pen fixtures.TextStyle, rows ...string) *image.NRGBA {
	leading := int(1.5 * pen.FontSize)
	page := imaging.New(720, leading*(len(rows)+1), color.White)
	for y, row := range rows {
		for x, cell := range strings.Split(row, "\t") {
			pen.Draw(page, image.Pt(20+160*x, leading*(y+1)), cell)
		}
	}
	return page
}

func expectText(t *testing.T, result text.Result, rows ...string) {
	t.Helper()
	expected := strings.Join(rows, "\n")
	if result.Text() != expected {
		t.Errorf("got %q, expected %q", result.Text(), expected)
	}
}

func TestRead_SourceCodeIndentation(t *testing.T) {
	env := testenv.NewSignedOut(t)
	code := []string{"def load_all(path, retries=10):", "    for line in open(path):", "        yield line[0:100]", "", "    return  O0O0_l1l1_I0l1  # as written"}
	expectText(t, recognizeImage(env, newEngine(env), fixtures.NewTerminalScreen(code...).Image), code...)
}

func TestRead_TableWithEmptyCells(t *testing.T) {
	env := testenv.NewSignedOut(t)
	table := []string{"Plan\tStorage\tUsers\tPrice", "Free\t5 GB\t1\t$0.00", "Home\t200 GB\t\t$2.99", "\tUnlimited\t8\t$249.00"}
	result := recognizeImage(env, newEngine(env), renderRows(sansPen, table...))
	expectText(t, result, table...)
	if len(result.Blocks) != 14 {
		t.Errorf("got %d blocks, expected one for each cell", len(result.Blocks))
	}
}

func TestRead_BorderlessTableWithDashes(t *testing.T) {
	env := testenv.NewSignedOut(t)
	table := []string{"Plan\tStorage\tBackups\tPrice", "Free\t-\t-\t$0.00", "Home\t200 GB\t-\t$2.99", "Team\t2 TB\t-\t$9.99", "Shop\t4 TB\t-\t-", "Firm\t8 TB\t-\t$49.00"}
	expectText(t, recognizeImage(env, newEngine(env), renderRows(sansPen, table...)), table...)
}

func TestRead_ParagraphAndMenuBlocks(t *testing.T) {
	env := testenv.NewSignedOut(t)
	rows := []string{"Parcels leave the store every morning, and most of them", "arrive within the week.", "", "Cheese noodles with onions", "Dumplings in broth", "Apple pie"}
	pen := sansPen
	pen.Foreground = color.NRGBA{R: 0xc0, A: 0xff}
	result := recognizeImage(env, newEngine(env), renderRows(pen, rows...))
	expectText(t, result, rows...)
	if len(result.Blocks) != 4 || len(result.Blocks[0].Lines) != 2 || result.Doubtful {
		t.Fatalf("got %+v", result)
	}
	foreground, background := result.Blocks[0].Foreground, result.Blocks[0].Background
	if foreground.R < 0xb0 || foreground.G > 0x30 || background.G < 0xf8 {
		t.Errorf("got %v on %v, expected red on white", foreground, background)
	}
}

func TestClip_NoWordFragments(t *testing.T) {
	env := testenv.NewSignedOut(t)
	screen := fixtures.NewTerminalScreen(slices.Repeat([]string{"every journal entry needs another careful reader"}, 7)...)
	result := recognizeImage(env, newEngine(env), screen.Image)
	diamond := testenv.Must(lasso.Shape{{Path: lasso.Path{{X: 250, Y: 20}, {X: 520, Y: 90}, {X: 250, Y: 160}, {X: 0, Y: 90}}}}.Rasterize(screen.Image.Rect))
	inside := layout.Clip(result, diamond)
	for _, word := range inside.Words() {
		if !slices.Contains(strings.Fields(screen.Text), word.Text) || diamond.CoveredFraction(word.Box.Rectangle) < 0.5 {
			t.Errorf("got the word %q at %v", word.Text, word.Box)
		}
	}
	lines := strings.Count(inside.Text(), "\n") + 1
	if lines < 5 || lines > 7 {
		t.Errorf("got %d lines:\n%s", lines, inside.Text())
	}
}

func TestRead_UnsupportedScriptIsDoubtful(t *testing.T) {
	env := testenv.NewSignedOut(t)
	georgian := fixtures.TextStyle{Font: "DejaVuSans.ttf", FontSize: 18, Foreground: color.Black}
	result := recognizeImage(env, newEngine(env), renderRows(georgian, "ყველა ადამიანი დაბადებულია თავისუფალი"))
	if len(result.Blocks) != 1 || !result.Doubtful {
		t.Errorf("got %q, doubtful %t", result.Text(), result.Doubtful)
	}
}

func TestRead_SpacingAndOrderPerScript(t *testing.T) {
	const cjk = "NotoSansCJK-Regular.ttc"
	reverseRunes := func(content string) string {
		letters := []rune(content)
		slices.Reverse(letters)
		return string(letters)
	}
	for _, c := range []struct{ language, font, expected, drawn string }{
		{"zh_CN.UTF-8", cjk, "今天下午我们去图书馆看书", ""},
		{"Japanese", cjk, "今日は天気がいいので公園に行きます", ""},
		{"ko", cjk, "오늘 오후에 도서관에서 책을 읽습니다", ""},
		{"Russian", sansPen.Font, "Сегодня мы идём в библиотеку", ""},
		{"nb_NO", sansPen.Font, "Blåbærsyltetøy på brødskiva", ""},
		{"he", "DejaVuSans.ttf", "שלום לכולם\tבוקר טוב", reverseRunes("שלום לכולם\tבוקר טוב")},
		{"ar", "DejaVuSans.ttf", "مرحبا بكم\tصباح الخير", reverseRunes("ﻣﺮﺣﺒﺎ ﺑﻜﻢ\tﺻﺒﺎﺡ ﺍﻟﺨﻴﺮ")}, // drawn in its joined forms
		{"th_TH", "NotoSerifThai-Regular.ttf", "อากาศดีมาก เราจะไปตลาด", ""},                     // Pen cannot stack two marks
		{"", sansPen.Font, "Сегодня вечером будет дождь", ""},                                    // recognized by a fallback model
	} {
		t.Run(c.language, func(t *testing.T) {
			env := testenv.NewSignedOut(t)
			pen := fixtures.TextStyle{Font: c.font, FontSize: 22, Foreground: color.Black}
			expectText(t, recognizeImage(env, newEngine(env, c.language), renderRows(pen, cmp.Or(c.drawn, c.expected))), c.expected)
		})
	}
}

func TestRead_VerticalText(t *testing.T) {
	env := testenv.NewSignedOut(t)
	columns := []string{"今日は天気がいいので", "公園に行きました"}
	pen := fixtures.TextStyle{Font: "NotoSansCJK-Regular.ttc", FontSize: 24, Foreground: color.Black}
	page := imaging.New(140, 300, color.White)
	for x, column := range columns {
		for y, letter := range []rune(column) {
			pen.Draw(page, image.Pt(80-40*x, 40+25*y), string(letter))
		}
	}
	expectText(t, recognizeImage(env, newEngine(env, "ja"), page), columns...)
}

func TestRead_CaptionOverPhoto(t *testing.T) {
	env := testenv.NewSignedOut(t)
	engine := newEngine(env)
	const subtitle = "We should have left before the storm"
	for _, foreground := range []color.Color{color.White, color.NRGBA{0xff, 0xe0, 0, 0xff}} {
		photo := fixtures.NewPhotoBackground(image.Pt(640, 240))
		fixtures.TextStyle{Font: sansPen.Font, FontSize: 26, Foreground: color.Black}.DrawOutline(photo, image.Pt(90, 200), subtitle)
		fixtures.TextStyle{Font: sansPen.Font, FontSize: 26, Foreground: foreground}.Draw(photo, image.Pt(90, 200), subtitle)
		expectText(t, recognizeImage(env, engine, photo), subtitle)
	}
}

func TestRead_LowContrastText(t *testing.T) {
	env := testenv.NewSignedOut(t)
	engine := newEngine(env)
	for _, luma := range []byte{0xd8, 0xec} {
		pen := sansPen
		pen.Foreground = color.Gray{luma}
		expectText(t, recognizeImage(env, engine, renderRows(pen, "Nothing has been saved yet")), "Nothing has been saved yet")
	}
}

func TestRead_TransparentBackground(t *testing.T) {
	env := testenv.NewSignedOut(t)
	engine := newEngine(env)
	for _, foregrounds := range [][]color.Color{{color.Black, color.Black}, {color.White, color.White}, {color.Black, color.White}} {
		page := image.NewNRGBA(image.Rect(0, 0, 300, 80))
		fixtures.TextStyle{Font: sansPen.Font, FontSize: 18, Foreground: foregrounds[0]}.Draw(page, image.Pt(20, 30), "The first line")
		fixtures.TextStyle{Font: sansPen.Font, FontSize: 18, Foreground: foregrounds[1]}.Draw(page, image.Pt(20, 55), "and the second")
		loaded := testenv.Must(imagefile.Load(env.SavePNG("transparent.png", page), nil))
		expectText(t, recognizeImage(env, engine, loaded.NRGBA), "The first line", "and the second")
	}
}
