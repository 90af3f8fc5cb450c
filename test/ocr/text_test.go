//go:build integration

package ocr

import (
	"encoding/json"
	"fmt"
	"image"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/agnivade/levenshtein"
	"github.com/disintegration/imaging"

	"scope/test/fixtures"
	"scope/test/testenv"
)

const sampleURL = "https://example.org/menu"

// jsonOutput is the output of `scope text --json`.
type jsonOutput struct {
	Text         string
	Words, Codes []jsonElement
}

type jsonElement struct {
	Text, Format string
	Box          jsonBox
}

type jsonBox struct{ X, Y, Width, Height int }

func (b jsonBox) rectangle() image.Rectangle { return image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height) }

func runTextJSON(env *testenv.Env, img image.Image, flags ...string) (output jsonOutput) {
	env.T.Helper()
	out := env.Scope(append([]string{"text", env.SavePNG("image.png", img), "--json"}, flags...)...).ExpectExit(0)
	testenv.Check(json.Unmarshal([]byte(out), &output))
	return output
}

// enclosesTightly reports whether b contains target, and extends at most tolerance pixels beyond it.
func enclosesTightly(b jsonBox, target image.Rectangle, tolerance int) bool {
	return target.In(b.rectangle()) && b.rectangle().In(target.Inset(-tolerance))
}

func removeTesseract(env *testenv.Env) {
	testenv.Check(os.Symlink(testenv.Must(exec.LookPath("bwrap")), env.Path(".local/bin/bwrap")))
	env.Setenv("PATH=" + env.Path(".local/bin"))
}

func TestTextCommand_NoLoginBusOrNetwork(t *testing.T) {
	env := testenv.NewSignedOut(t)
	env.Setenv("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR")
	screen := fixtures.NewTerminalScreen("error: cannot open the journal", `print(self.load_table("summer.txt"))`)
	if got := env.Scope("text", env.SavePNG("image.png", screen.Image)).ExpectExit(0); got != screen.Text+"\n" {
		t.Errorf("got %q, expected %q", got, screen.Text)
	}
	env.ExpectNoConnection()
	env.ExpectNothingLeft()
}

func TestTextCommand_FormInReadingOrder(t *testing.T) {
	form := fixtures.NewFormScreen()
	const maxEditDistance = 3 // fonts and language files differ between distributions
	if got := runTextJSON(testenv.NewSignedOut(t), form.Image).Text; levenshtein.ComputeDistance(got, form.Text) > maxEditDistance {
		t.Errorf("got:\n%s\nexpected:\n%s", got, form.Text)
	}
}

func TestTextCommand_BoxesInImageCoordinates(t *testing.T) {
	screen := fixtures.NewTerminalScreen("outside the line", "", "", "left out      find «marmalade» here")
	page, boxes := fixtures.StackImages(screen.Image, fixtures.NewQRCode(sampleURL, 4))
	word := screen.SecretBounds[0].Add(boxes[0].Min)
	points := fmt.Sprintf("%[1]d,%[2]d 900,%[2]d 900,900 10,900 10,%[3]d %[1]d,%[3]d", word.Min.X-60, word.Min.Y-12, word.Max.Y+12)
	got := runTextJSON(testenv.NewSignedOut(t), page, "--lasso", points)
	if got.Text != "find marmalade here" || len(got.Words) != 3 || !enclosesTightly(got.Words[1].Box, word.Inset(2), 8) {
		t.Errorf("got %+v, expected the second of three words at %v", got, word)
	}
	if len(got.Codes) != 1 || !enclosesTightly(got.Codes[0].Box, boxes[1], 8) {
		t.Errorf("got %+v, expected one code at %v", got.Codes, boxes[1])
	}
}

func TestTextCommand_DecodesCodes(t *testing.T) {
	env := testenv.NewSignedOut(t)
	addMargin := func(code image.Image) image.Image {
		page, _ := fixtures.StackImages(code)
		return page
	}
	for name, c := range map[string]struct {
		img          image.Image
		format, text string
	}{
		"plain":     {addMargin(fixtures.NewQRCode(sampleURL, 4)), "QR_CODE", sampleURL},
		"inverted":  {imaging.Invert(addMargin(fixtures.NewQRCode(sampleURL, 4))), "QR_CODE", sampleURL},
		"tiny":      {addMargin(fixtures.NewQRCode(sampleURL, 1)), "QR_CODE", sampleURL},
		"no margin": {fixtures.NewQRCode(sampleURL, 3), "QR_CODE", sampleURL},
		"rotated":   {imaging.Rotate(addMargin(fixtures.NewQRCode(sampleURL, 5)), 30, image.White), "QR_CODE", sampleURL},
		"barcode":   {addMargin(fixtures.NewEAN13("2001234567893")), "EAN_13", "2001234567893"},
	} {
		if got := runTextJSON(env, c.img); len(got.Codes) != 1 || got.Codes[0].Format != c.format || got.Codes[0].Text != c.text || got.Text != "" {
			t.Errorf("%s: got %+v, expected only the %s %q", name, got, c.format, c.text)
		}
	}
}

func TestTextCommand_BoxForEachCode(t *testing.T) {
	page, boxes := fixtures.StackImages(fixtures.NewQRCode(sampleURL, 3), fixtures.NewEAN13("2001234567893"), fixtures.NewQRCode(strings.Repeat(sampleURL, 3), 3))
	got := runTextJSON(testenv.NewSignedOut(t), page).Codes
	for _, box := range boxes {
		if !slices.ContainsFunc(got, func(code jsonElement) bool { return enclosesTightly(code.Box, box, 20) }) {
			t.Errorf("no code at %v in %+v", box, got)
		}
	}
}

func TestTextCommand_ManyCodes(t *testing.T) {
	page := imaging.New(1500, 1000, image.White)
	for i := range 150 {
		page = imaging.Paste(page, fixtures.NewQRCode(fmt.Sprint("ticket ", i), 3), image.Pt(20+i%15*100, 20+i/15*100))
	}
	if got := runTextJSON(testenv.NewSignedOut(t), page).Codes; len(got) != 150 {
		t.Errorf("got %d codes", len(got))
	}
}

func TestTextCommand_SanitizesEscapesInCode(t *testing.T) {
	env := testenv.NewSignedOut(t)
	img := env.SavePNG("code.png", fixtures.NewQRCode("one\x1b[2J\x1b]0;title\a\r\u009b\u202etwo", 4))
	if got, expected := env.Scope("text", img).ExpectExit(0), "one[2J]0;titletwo\n"; got != expected {
		t.Errorf("got %q, expected %q", got, expected)
	}
}

func TestTextCommand_ImagesWithoutText(t *testing.T) {
	env := testenv.NewSignedOut(t)
	for _, img := range []image.Image{newNoiseImage(image.Pt(3840, 2160)), newNoiseImage(image.Pt(1, 1)), newNoiseImage(image.Pt(3000, 2)), testenv.NewPatternImage(image.Pt(600, 400))} {
		if got := env.Scope("text", env.SavePNG("image.png", img), "--json").ExpectExit(0); got != `{"blocks":[],"codes":[],"doubtful":false,"text":"","words":[]}`+"\n" {
			t.Errorf("%v: got %.200s", img.Bounds(), got)
		}
	}
}

func TestTextCommand_DecodesWithoutTesseract(t *testing.T) {
	env := testenv.NewSignedOut(t)
	removeTesseract(env)
	env.Scope("text", env.SavePNG("code.png", fixtures.NewQRCode(sampleURL, 4))).ExpectExit(3, sampleURL, "Tesseract is not installed", "tesseract-ocr")
}
