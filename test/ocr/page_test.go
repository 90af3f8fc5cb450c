//go:build integration

package ocr

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/datamatrix"
	"github.com/makiuchi-d/gozxing/oned"

	"scope/lasso"
	"scope/session/ocr"
	"scope/session/ocr/layout"
	"scope/session/ocr/text"
	"scope/session/secrets"
	"scope/test/fixtures"
	"scope/test/testenv"
)

func TestPage_RecognizesLazilyAndCaches(t *testing.T) {
	env := testenv.NewSignedOut(t)
	engine := newEngine(env)
	img := renderRows(sansPen, "The first line", "", "", "", "The last line")
	page := openPage(env, engine, img)
	top := lasso.FullCoverage(image.Rect(0, 0, 300, 40))
	testenv.Must(page.Read(t.Context(), top, nil))

	engine.Close() // Read can now return only cached lines
	expectText(t, testenv.Must(page.Read(t.Context(), top, nil)), "The first line")
	_, err := page.Read(t.Context(), lasso.FullCoverage(img.Rect), nil)
	if err == nil {
		t.Error("got no error: the last line was recognized before it was requested, or its failure was not reported")
	}
}

func TestPage_HitTestWithNonzeroOrigin(t *testing.T) {
	env := testenv.NewSignedOut(t)
	screen := fixtures.NewTerminalScreen("the first line of some output", "please find «marmalade» in here")
	stacked, boxes := fixtures.StackImages(screen.Image, fixtures.NewQRCode(sampleURL, 4), fixtures.NewPhotoBackground(image.Pt(300, 200)))
	origin := image.Pt(-1920, 300)
	stacked.Rect = stacked.Rect.Add(origin)
	page := openPage(env, newEngine(env), stacked)
	hitTestCenter := func(box image.Rectangle) text.HitResult {
		page.Prefetch(box.Add(origin))
		return testenv.Must(page.HitTest(t.Context(), box.Min.Add(box.Size().Div(2)).Add(origin)))
	}

	word := screen.SecretBounds[0].Add(boxes[0].Min)
	hit := hitTestCenter(word)
	if !word.Add(origin).Inset(2).In(hit.Word) || !hit.Word.In(word.Add(origin).Inset(-8)) || !hit.Word.In(hit.Line) || hit.Block.Dy() < 2*hit.Line.Dy() {
		t.Errorf("got %+v for the word at %v", hit, word.Add(origin))
	}
	hit = hitTestCenter(boxes[1])
	if !boxes[1].Add(origin).In(hit.Code) {
		t.Errorf("got %+v for the code at %v", hit, boxes[1].Add(origin))
	}
	hit = hitTestCenter(boxes[2])
	if hit != (text.HitResult{}) {
		t.Errorf("got %+v in a photograph", hit)
	}
}

func TestSecrets_LabelOutsideSelection(t *testing.T) {
	env := testenv.NewSignedOut(t)
	screen := fixtures.NewTerminalScreen("Password:        «swordfish99»", "nothing to see")
	selected := lasso.FullCoverage(screen.SecretBounds[0].Inset(-4))
	result := testenv.Must(openPage(env, newEngine(env), screen.Image).Read(t.Context(), selected, nil))
	expectText(t, layout.Clip(result, selected), "swordfish99")
	found := secrets.Find(result, selected, "")
	if !coversAll(found.Boxes, screen.SecretBounds) {
		t.Errorf("got %+v", found)
	}
	expectText(t, layout.Clip(result, selected.Without(found.Boxes...)))
}

func TestSecrets_BoxesCoverWholeSecret(t *testing.T) {
	env := testenv.NewSignedOut(t)
	engine := newEngine(env)
	for _, template := range []string{
		"passphrase: «correct horse battery staple»",
		"DB_PASSWORD=«hunter2222»\nlogged in with «hunter2222» today",
		"the ID is «AKIA{base32:16}»\nand with it goes «{base64:40}»",
		"card «{card}»\nexpires «09/29»\nsecurity code «737»",
		"«{base64:64}»\n«{base64:64}»\n«{base64:30}==»",
		"a token that wraps at the edge of the window «{base62:70}»",
		"«legal winner thank year wave sausage»\n«worth useful panel window thumb yellow»",
		"Your backup codes\n«{hex:5}-{hex:5}   {hex:5}-{hex:5}»\n«{hex:5}-{hex:5}   {hex:5}-{hex:5}»",
		"pay to «DE89 3704 0044 0532 0130 00»",
	} {
		screen := fixtures.NewTerminalScreen(strings.Split(fixtures.ExpandTemplate(template), "\n")...)
		result := recognizeImage(env, engine, screen.Image)
		found := secrets.Find(result, lasso.FullCoverage(screen.Image.Rect), "")
		if !coversAll(found.Boxes, screen.SecretBounds) {
			t.Errorf("%v does not cover %v in\n%s", found.Boxes, screen.SecretBounds, result.Text())
		}
	}
}

func TestSecrets_KeyInCyrillicText(t *testing.T) {
	env := testenv.NewSignedOut(t)
	page := renderRows(fixtures.TextStyle{Font: "DejaVuSansMono.ttf", FontSize: 15, Foreground: color.Black}, "Ключ доступа AKIAX3KP7CEH2MT7OK5Y создан")
	result := recognizeImage(env, newEngine(env, "ru"), page)
	if len(secrets.Find(result, lasso.FullCoverage(page.Rect), "").Boxes) != 1 {
		t.Errorf("nothing was found in %q", result.Text())
	}
}

func TestRead_OffCenterCodes(t *testing.T) {
	env := testenv.NewSignedOut(t)
	engine := newEngine(env)
	moduleSize := image.Pt(2, 50)
	for expected, code := range map[string]image.Image{
		"SN-88213-2027":    fixtures.EncodeBarcode(datamatrix.NewDataMatrixWriter(), gozxing.BarcodeFormat_DATA_MATRIX, "SN-88213-2027", image.Pt(3, 3)),
		fixtures.AztecText: fixtures.NewAztecCode(4),
		"PKG-128":          fixtures.EncodeBarcode(oned.NewCode128Writer(), gozxing.BarcodeFormat_CODE_128, "PKG-128", moduleSize),
		"PKG-93":           fixtures.EncodeBarcode(oned.NewCode93Writer(), gozxing.BarcodeFormat_CODE_93, "PKG-93", moduleSize),
		"PKG-39":           imaging.Rotate(fixtures.EncodeBarcode(oned.NewCode39Writer(), gozxing.BarcodeFormat_CODE_39, "PKG-39", moduleSize), 20, color.White),
		"30712345":         imaging.Rotate90(fixtures.EncodeBarcode(oned.NewITFWriter(), gozxing.BarcodeFormat_ITF, "30712345", moduleSize)),
		"401562":           fixtures.EncodeBarcode(oned.NewCodaBarWriter(), gozxing.BarcodeFormat_CODABAR, "401562", moduleSize),
	} {
		page := imaging.Paste(imaging.New(900, 500, color.White), renderRows(sansPen, "Your parcel is on its way"), image.Point{})
		got := recognizeImage(env, engine, imaging.Paste(page, code, image.Pt(610, 290))).Codes
		if len(got) != 1 || got[0].Text != expected {
			t.Errorf("got %+v, expected %q", got, expected)
		}
	}
}

func TestRead_LimitExceeded(t *testing.T) {
	env := testenv.NewSignedOut(t)
	engine := newEngine(env)
	tileImages := func(columns, rows int, tile func(n int) image.Image) image.Image {
		step := tile(0).Bounds().Size().Add(image.Pt(24, 24))
		page := imaging.New(columns*step.X, rows*step.Y, color.White)
		for n := range columns * rows {
			corner := image.Pt(12+n%columns*step.X, 12+n/columns*step.Y)
			draw.Draw(page, image.Rectangle{Min: corner, Max: corner.Add(step)}, tile(n), image.Point{}, draw.Src)
		}
		return page
	}
	word := imaging.Crop(renderRows(fixtures.TextStyle{Font: sansPen.Font, FontSize: 12, Foreground: color.Black}, "42"), image.Rect(20, 8, 34, 19))
	for name, img := range map[string]image.Image{
		"lines": tileImages(101, 100, func(int) image.Image { return word }),
		"codes": tileImages(17, 16, func(n int) image.Image { return fixtures.NewQRCode(fmt.Sprint(n), 2) }),
	} {
		_, err := openPage(env, engine, img).Read(t.Context(), lasso.FullCoverage(img.Bounds()), nil)
		if !errors.Is(err, ocr.ErrLimitExceeded) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// findSystemModel returns the path of the installed language model name.
func findSystemModel(env *testenv.Env, name string) string {
	return filepath.Join(strings.Split(env.Run("tesseract", "--list-langs"), `"`)[1], name+".traineddata")
}

func TestEngine_NonstandardInstallation(t *testing.T) {
	for name, install := range map[string]func(env *testenv.Env){
		"symlinked models": func(env *testenv.Env) { env.Setenv("TESSDATA_PREFIX=" + env.Path("packs")) },
		"wrapper that sets the model directory": func(env *testenv.Env) {
			env.WriteFile("wrapper/tesseract", fmt.Sprintf("#!/bin/sh\nTESSDATA_PREFIX=%s %s \"$@\"\nexit $?\n", env.Path("packs"), testenv.Must(exec.LookPath("tesseract"))))
			env.Setenv("PATH=" + env.Path("wrapper") + ":" + env.Getenv("PATH"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			env := testenv.NewSignedOut(t)
			testenv.Check(os.Mkdir(env.Path("packs"), 0o700))
			testenv.Check(os.Symlink(findSystemModel(env, "eng"), env.Path("packs/eng.traineddata")))
			install(env)
			engine := newEngine(env, "de")
			detail, err := engine.Check(t.Context())
			if err != nil || !strings.HasSuffix(detail, "(eng)") {
				t.Errorf("got %q, %v", detail, err)
			}
			expectText(t, recognizeImage(env, engine, renderRows(sansPen, "Read through a link")), "Read through a link")
		})
	}
}

func TestEngine_BrokenInstallation(t *testing.T) {
	corruptModel := func(env *testenv.Env, model string) {
		env.WriteFile("packs/"+model+".traineddata", "not a pack")
		env.Setenv("TESSDATA_PREFIX=" + env.Path("packs"))
	}
	for name, c := range map[string]struct {
		breakInstallation func(env *testenv.Env)
		expected          error
	}{
		"missing":       {removeTesseract, ocr.ErrNoTesseract},
		"corrupt model": {func(env *testenv.Env) { corruptModel(env, "eng") }, ocr.ErrTesseractFailed},
		"one corrupt model of two": {func(env *testenv.Env) {
			german := findSystemModel(env, "deu")
			corruptModel(env, "eng")
			testenv.Check(os.Symlink(german, env.Path("packs/deu.traineddata")))
		}, ocr.ErrTesseractFailed},
	} {
		t.Run(name, func(t *testing.T) {
			env := testenv.NewSignedOut(t)
			c.breakInstallation(env)
			engine := newEngine(env, "de")
			img := fixtures.NewTerminalScreen("the first line of some output").Image
			_, checkErr := engine.Check(t.Context())
			_, readErr := openPage(env, engine, img).Read(t.Context(), lasso.FullCoverage(img.Rect), nil)
			if !errors.Is(checkErr, c.expected) || !errors.Is(readErr, c.expected) {
				t.Errorf("got %v and %v, expected %v", checkErr, readErr, c.expected)
			}
		})
	}
}
