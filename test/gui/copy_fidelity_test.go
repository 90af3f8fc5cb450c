//go:build integration

package gui

import (
	"testing"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

func TestCopy_AnswerKeepsNumbers(t *testing.T) {
	d := startX11(testenv.New(t), patternImage)
	d.WriteConfig("allow_copy = true")
	const text = "Take 1~2 tablets every 4~6 hours, 2*3*4 in all.\n\n7. Seventh\n3. Third\n\n>5 is too many.\n\n42."
	scope := askAndAnswer(d, text)
	d.WaitForWidget("Take 1~2 tablets every 4~6 hours, 2*3*4 in all.")
	d.Press("ctrl+c")
	waitForClipboard(d, text)
	escapeAndExpect(d, scope, 0)
}

func TestCopy_RequestedLaTeX(t *testing.T) {
	d := startX11(testenv.New(t), patternImage)
	d.WriteConfig("allow_copy = true")
	const formula = `$$x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}$$`
	const text = "With $a \\ne 0$:\n\n" + formula
	d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Answer = text })
	scope := askAboutRing(d, "Give me the LaTeX")
	d.WaitForWidget("Searched the web")
	d.WaitForFocus("Follow-up question")
	d.WaitForWidget(formula)
	d.Press("ctrl+c")
	waitForClipboard(d, text)
	click(d, getCenter(findScreenBounds(d, "Copy")))
	waitForClipboard(d, formula)
	escapeAndExpect(d, scope, 0)
}

func TestCopy_BarcodeAsShown(t *testing.T) {
	d := startX11(testenv.New(t), newTextPage("echo one\necho t\x1bwo\n"))
	d.WriteConfig("allow_copy = true")
	const shown = "echo one\necho two"
	scope := d.OpenOverlay()
	selectPage(d)
	d.WaitForWidget(shown)
	d.Activate("Copy the code")
	waitForClipboard(d, shown)
	d.Press("ctrl+c")
	scope.ExpectExit(0)
	waitForClipboard(d, shown)
}

func TestCopy_TranslationAsShown(t *testing.T) {
	d := startX11(testenv.New(t), newPageFixture(1).NRGBA)
	d.WriteConfig("allow_copy = true")
	d.OpenAI.SetScript(func(s *fakeopenai.Script) {
		s.Query, s.Answer = "", `{"blocks":[{"id":1,"text":"Co\u200bld\nsoup\u2060"}]}`
	})
	scope := d.OpenOverlay()
	selectBox(d, menuArea)
	d.Press("f2")
	d.WaitForWidget("Machine translation")
	d.Press("ctrl+c")
	scope.ExpectExit(0)
	waitForClipboard(d, "Cold soup\tMittag\nWarmer Kuchen\tAbend")
}
