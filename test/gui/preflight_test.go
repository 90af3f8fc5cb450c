//go:build integration

package gui

import (
	"image"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"scope/test/testenv"
)

func TestPreflight_UnlockKeyring(t *testing.T) { runOnEachDesktop(t, patternImage, unlockAndSearch) }

// On KWin 5 the overlay moves off the desktop as it hides, and must come back.
func TestDesktopKDE_UnlockKeyring(t *testing.T) {
	unlockAndSearch(t, testenv.New(t).StartKDE(patternImage, testenv.Bin+"/scope-overlay"))
}

func unlockAndSearch(_ *testing.T, d *testenv.Desktop) {
	prompter := "/usr/libexec/gcr-prompter"
	if _, err := os.Stat(prompter); err != nil {
		prompter = "/usr/lib/gcr-prompter" // Arch
	}
	d.RegisterActivatable("org.gnome.keyring.SystemPrompter", prompter)
	d.Keyring.Lock()
	scope := d.OpenOverlay()
	d.WaitForWidget("The keyring is locked")
	d.Select(ringPoints...)
	d.Activate("Unlock keyring")

	d.WatchedApp = "gcr-prompter"
	d.WaitForFocus("password text") // AT-SPI reports it before the window is mapped
	center := getCenter(patternImage.Rect)
	d.WaitUntil("the prompt on screen", func() bool { return d.Screenshot().At(center.X, center.Y) != patternImage.At(center.X, center.Y) })
	d.Type(testenv.KeyringPassword) // reaches the prompt only if the overlay is hidden
	d.Press("enter")
	d.WatchedApp = ""

	d.WaitForWidget("Ready")
	edge := patternImage.Rect.Max.Sub(image.Pt(5, 300))
	d.WaitUntil("the overlay on screen", func() bool { return d.Screenshot().At(edge.X, edge.Y) != patternImage.At(edge.X, edge.Y) })
	d.ExpectNoConnection()
	d.WaitForFocus("Question")
	d.Press("enter")
	expectRing(d, 1)
	waitForAnswer(d)
	escapeAndExpect(d, scope, 0)
}

func TestPreflight_SignIn(t *testing.T) {
	for name, start := range desktops {
		t.Run(name, func(t *testing.T) {
			env := testenv.NewSignedOut(t)
			env.StartGnomeKeyring()
			d := start(env, patternImage)
			getOpenedURLs := installFakeBrowser(d)
			d.Setenv("BROWSER=" + d.Path("tools/xdg-open"))
			scope := d.OpenOverlay()
			d.WaitForWidget("not signed in")
			d.Activate("Sign in")
			d.WaitForWidget("Sign in to ChatGPT in your browser")

			d.WaitUntil("the browser", func() bool { return strings.HasSuffix(getOpenedURLs(), "\n") })
			page := testenv.Must(url.Parse(strings.TrimSpace(getOpenedURLs()))).Query()
			testenv.Must(http.Get(page.Get("redirect_uri") + "?code=made-up&state=" + url.QueryEscape(page.Get("state")))).Body.Close()

			d.WaitForWidget("Ready")
			d.Select(ringPoints...)
			d.Press("enter")
			waitForAnswer(d)
			escapeAndExpect(d, scope, 0)
		})
	}
}

func TestCard_SignInIsCancelable(t *testing.T) {
	d := startSway(testenv.New(t), patternImage)
	getOpenedURLs := installFakeBrowser(d)
	d.Setenv("BROWSER=" + d.Path("tools/xdg-open"))
	d.OpenAI.RevokeAccess()
	d.OpenAI.IssueLogin(0)
	scope := askAboutRing(d, "")
	d.WaitForWidget("login has expired")
	d.Activate("Sign in")
	d.WaitUntil("the browser", func() bool { return getOpenedURLs() != "" })
	d.WaitForFocus("Cancel")
	d.Press("escape")
	d.WaitForWidget("login has expired")
	d.WaitUntil("the dialog to go", func() bool { return !d.HasWidget("Sign in to ChatGPT in your browser") })
	escapeAndExpect(d, scope, 1)
}

func TestPreflight_OnlyInforms(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		link := d.Path(".local/bin/codex")
		testenv.Check(os.Rename(link, link+".away"))
		scope := d.OpenOverlay()
		d.WaitForWidget("Codex is not installed")
		testenv.Check(os.Rename(link+".away", link))
		d.Activate("Retry")
		d.WaitForWidget("Ready")

		t.Log("the keyring locks after the card has said Ready")
		d.Select(ringPoints...)
		d.Keyring.Lock()
		d.Press("enter")
		d.WaitForWidget("Unlock keyring")
		d.WaitForFocus("Follow-up question")
		escapeAndExpect(d, scope, 3)
		d.ExpectNoConnection()
		d.ExpectNothingLeft()
	})
}
