//go:build integration

package gui

import (
	"image"
	"strings"
	"testing"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

func TestTranslate_PaintsOverSelection(t *testing.T) {
	runAtEachScale(t, func(d *testenv.Desktop, fixture pageFixture) {
		t := d.T
		d.WriteConfig("allow_copy = true\nlanguage = \"cy\"")
		d.Move(image.Pt(20, 700))
		wallpaper := d.Screenshot()
		var original *image.NRGBA // as the overlay shows it, which at a fractional scale is softer
		changed := func(area image.Rectangle) bool {
			return !testenv.DiffBounds(original.SubImage(fixture.toPhysical(area)).(*image.NRGBA), d.Screenshot()).Empty()
		}
		release := d.OpenAI.PauseAnswer(`{"blocks":[{"id":1,"text":"Cawl oer"}, `, `{"id":3,"text":"<b>温かいケーキ `+strings.Repeat("כן ", 400)+`"}]}`)
		script := d.OpenAI.Script()
		script.Query, script.Commentary = "", ""
		d.OpenAI.SetScript(func(s *fakeopenai.Script) { *s = script })
		scope := d.OpenOverlay()
		selectBox(d, menuArea)
		d.Move(image.Pt(20, 700))
		d.WaitForWidget("Ready")
		corner := fixture.toPhysical(menuArea).Min.Add(image.Pt(9, 14))
		d.WaitUntil("the selection to be bright", func() bool {
			original = d.Screenshot()
			return original.NRGBAAt(corner.X, corner.Y) == pageBackground
		})
		d.Press("f2")

		d.WaitForWidget("Translating into Welsh")
		d.WaitUntil("the first block", func() bool { return changed(fixture.words["Suppe"]) })
		if changed(fixture.words["Kuchen"]) {
			t.Error("a block shows before it has come")
		}
		above := image.Rect(menuArea.Min.X+20, menuArea.Min.Y-100, menuArea.Max.X+200, menuArea.Min.Y-12)
		before := d.Screenshot().SubImage(fixture.toPhysical(above)).(*image.NRGBA)
		release()
		d.WaitForWidget("Machine translation into Welsh")
		d.WaitUntil("the second block", func() bool { return changed(fixture.words["Kuchen"]) })
		if screenshot := d.Screenshot(); changed(fixture.words["Abend"]) || !testenv.DiffBounds(before, screenshot).Empty() || screenshot.NRGBAAt(corner.X, corner.Y) != pageBackground {
			t.Error("the translation covers its neighbour, leaves the selection, or has other paper")
		}
		request := d.WaitForRequest(1)
		expectBox(d, 1, wallpaper, fixture.toPhysical(menuArea))
		if !strings.Contains(request.Body, `{\"id\":1,\"text\":\"Kalte Suppe\"}`) || !strings.Contains(request.Body, "json_schema") || strings.Contains(request.Body, "spring") {
			t.Error("the request lacks the blocks or the schema, or holds words from outside")
		}

		d.Press("f2")
		d.WaitForWidget("Original text")
		d.WaitUntil("the original", func() bool { return !changed(menuArea.Inset(4)) })

		d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Query, s.Answer = "", `{"blocks":[{"id":1,"text":"Soupe froide"}]}` })
		d.Press("ctrl+l")
		d.Type("French")
		d.Press("enter")
		d.WaitForWidget("Machine translation into French")
		d.Press("ctrl+c")
		scope.ExpectExit(0)
		if got, expected := paste(d), "Soupe froide\tMittag\nWarmer Kuchen\tAbend"; got != expected || len(d.OpenAI.Traffic().Searches) > 0 {
			t.Errorf("pasted %q, expected %q; or the web was searched", got, expected)
		}

		t.Log("a follow-up continues in the card")
		scope = d.OpenOverlay()
		selectBox(d, menuArea)
		d.Press("f2")
		d.WaitForWidget("Machine translation")
		d.OpenAI.SetScript(func(*fakeopenai.Script) {})
		d.Type("Is it cold?")
		d.Press("enter")
		waitForAnswer(d)
		expectQuestionIn(d, 4, "Soupe froide")
		escapeAndExpect(d, scope, 0)
	})
}

func TestTranslate_CardAnswersWithoutBlocks(t *testing.T) {
	fixture := newPageFixture(1)
	d := startX11(testenv.New(t), fixture.NRGBA)
	for n, test := range []struct {
		settings, question string
		area               image.Rectangle
	}{
		{"", "Translate this into English.", imageArea},
		{"", "Translate each block", menuArea}, // the script's answer is prose
		{"[[presets]]\nname = \"Translate\"\nquestion = \"In Latin, please.\"", "In Latin, please.", menuArea},
	} {
		d.WriteConfig(test.settings)
		scope := d.OpenOverlay()
		selectBox(d, test.area)
		d.Press("f2")
		waitForAnswer(d)
		expectQuestionIn(d, n+1, test.question)
		escapeAndExpect(d, scope, 0)
	}
}
