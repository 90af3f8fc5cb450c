//go:build integration

package gui

import (
	"image"
	"strings"
	"testing"

	"scope/test/testenv"
)

var secretPage = newTextPage("hello", "Server settings", "password=made-up-4821", "Keep this line")

func TestGuard_EraseOrSendAnyway(t *testing.T) {
	runOnEachDesktop(t, secretPage, func(t *testing.T, d *testenv.Desktop) {
		startBlockedSearch := func() *testenv.Process {
			d.Move(image.Point{}) // sway draws the pointer into the capture
			scope := d.OpenOverlay()
			selectPage(d)
			d.Press("enter")
			d.WaitForWidget("This seems to hold a password")
			d.WaitForFocus("Erase and send")
			return scope
		}
		scope := startBlockedSearch()
		d.ExpectNoConnection()
		d.Press("enter")
		text := d.Scope("text", d.WriteFile("received.png", string(d.WaitForRequest(1).PNG()))).ExpectExit(0, "Server settings", "Keep this line")
		if strings.Contains(text, "4821") || strings.Contains(text, "made") {
			t.Errorf("the server can still read %q", text)
		}
		waitForAnswer(d)
		d.WaitForWidget("Scope erased a password")
		d.Press("ctrl+t")
		if d.WaitForWidget("Keep this line"); d.HasWidget("4821") {
			t.Error("the card shows the secret that was erased")
		}

		t.Log("a follow-up is checked too")
		d.Type("Is password=other-9173 strong?")
		d.Press("enter")
		d.WaitForFocus("Erase and send")
		d.Press("enter")
		expectQuestionIn(d, 2, "Is password=[removed] strong?")
		d.WaitForFocus("Follow-up question")
		d.Press("escape")
		scope.WaitForExit()

		startBlockedSearch()
		d.Activate("Send anyway")
		expectBox(d, 3, secretPage, pageArea)
	})
}

func expectQuestionIn(d *testenv.Desktop, request int, question string) {
	d.T.Helper()
	if !strings.Contains(d.WaitForRequest(request).Body, question) {
		d.T.Errorf("request %d lacks %q", request, question)
	}
}

func TestGuard_BlockedQuestionIsEditable(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(_ *testing.T, d *testenv.Desktop) {
		askAboutRing(d, "Why password=a1b")
		d.WaitForFocus("Erase and send")
		d.Press("backspace", "backspace", "backspace", "backspace", "shift+/", "enter")
		expectFirstQuestion(d, "Why password?")
	})
}

func TestGuard_BlocksReleaseAndOpenAgent(t *testing.T) {
	d := startX11(testenv.New(t), secretPage)
	d.WriteConfig("send_on_release = true\nterminal = \"false --\"")
	scope := d.OpenOverlay()
	selectPage(d)
	d.WaitForWidget("This seems to hold a password")
	dismissPrompt(d, "This seems to hold a password")
	d.Press("ctrl+o")
	d.WaitForWidget("This seems to hold a password")
	d.WaitForFocus("Erase and send")
	dismissPrompt(d, "Erase and send")
	escapeAndExpect(d, scope, 130)
	d.ExpectNoConnection()
	d.ExpectNothingLeft()
}

func TestGuard_UncheckedSendNeedsOwnControl(t *testing.T) {
	for shown, injectFault := range map[string]func(*testenv.Desktop){
		"Checking for secrets":             (*testenv.Desktop).HangTesseract,
		"could not check this for secrets": (*testenv.Desktop).BreakTesseract,
	} {
		t.Run(shown, func(t *testing.T) {
			d := startX11(testenv.New(t), secretPage)
			injectFault(d)
			scope := d.OpenOverlay()
			selectPage(d)
			d.Press("enter")
			d.WaitForWidget(shown)
			d.Press("enter", "ctrl+r", "enter", "f1")
			d.WaitForWidget("Send without checking")
			d.ExpectNoConnection()
			d.Activate("Send without checking")
			expectBox(d, 1, secretPage, pageArea)
			waitForAnswer(d)
			d.WaitForWidget("without a check for secrets")
			escapeAndExpect(d, scope, 0)
			d.ExpectNothingLeft()
		})
	}
}
