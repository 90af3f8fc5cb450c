//go:build integration

package desktops

import (
	"image"
	"strings"
	"testing"

	"scope/test/testenv"
)

func TestKeyboard_CyrillicLayoutOnCurrentSway(t *testing.T) {
	testenv.InTestingRoot(t, func() { runRussianLayoutScenario(startSway(t, "", testenv.Monitor{Image: pattern, Scale: 1})) })
}

func TestKeyboard_CyrillicLayoutOnI3(t *testing.T) { runRussianLayoutScenario(startI3(t)) }

func runRussianLayoutScenario(d *testenv.Desktop) {
	readLeakedKeys := d.OpenBackgroundWindow()
	d.SwitchToRussian()
	PressHotkey(d)
	d.Select(lassoPoints...)
	d.Press("ctrl+z")
	d.WaitUntil("Ctrl+Z to undo the selection", func() bool { return !d.HasWidget("Question") })
	d.Select(lassoPoints...)
	d.WaitForFocus("Question")
	d.Type("xnj")
	d.Press("enter")
	if !strings.Contains(d.WaitForRequest(1).Body, "что") {
		d.T.Error("the question is not in Russian")
	}
	d.WaitForWidget("scripted gradient")
	d.WaitForFocus("Follow-up question")
	d.Press("ctrl+n")
	d.WaitForOverlay()
	CloseWithEscape(d)
	ExpectNoKey(d, readLeakedKeys)
}

func TestHotkey_NonLatinLayoutOnSway(t *testing.T) {
	env := testenv.New(t)
	env.Setenv("XDG_CURRENT_DESKTOP=sway")
	_, rest, _ := strings.Cut(NewSetupCommand(env).ExpectExit(0), "begin the first line with: ")
	linePrefix, _, _ := strings.Cut(rest, "\n")
	d := env.StartSway("input * xkb_layout ru\n"+linePrefix+" exec "+testenv.Bin+"/scope", testenv.Monitor{Image: pattern})
	readLeakedKeys := d.OpenBackgroundWindow()
	d.SwitchToRussian()
	PressHotkey(d)
	CloseWithEscape(d)
	ExpectNoKey(d, readLeakedKeys)
}

func TestQuestionEntry_PositionInRightToLeftLocale(t *testing.T) {
	d := testenv.New(t).StartX11(pattern)
	readLeakedKeys := d.OpenBackgroundWindow()
	measureQuestionBounds := func() image.Rectangle {
		scope := d.OpenOverlay()
		defer scope.WaitForExit()
		defer CloseWithEscape(d)
		d.Select(lassoPoints...)
		d.WaitForFocus("Question")
		return d.WaitForWidget("Question").Bounds
	}
	englishBounds := measureQuestionBounds()

	d.Run("localedef", "--inputfile", "he_IL", "--charmap", "UTF-8", d.Path("he_IL.UTF-8"))
	d.Setenv("LOCPATH="+d.Home, "LANG=he_IL.UTF-8")
	d.Command("gettext", "--domain", "gtk30", "default:LTR").ExpectExit(0, "default:RTL") // GTK derives the text direction from this translation
	if hebrewBounds := measureQuestionBounds(); hebrewBounds.Min.X != englishBounds.Min.X {
		t.Errorf("the question box is at %v, and in English at %v", hebrewBounds, englishBounds)
	}
	ExpectNoKey(d, readLeakedKeys)
}
