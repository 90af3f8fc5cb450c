//go:build integration

package guard

import (
	"bytes"
	"image"
	"os"
	"strings"
	"testing"

	"github.com/disintegration/imaging"

	"scope/session"
	"scope/test/fixtures"
	"scope/test/testenv"
)

// rotateTerminal returns the terminal with the password, as OCR cannot recognize it.
func rotateTerminal(degrees float64) *image.NRGBA {
	return imaging.Rotate(secretTerminal.Image, degrees, secretTerminal.Image.At(0, 0))
}

func TestSearch_UnrecognizedTextIsBlocked(t *testing.T) {
	onLargePage, _ := fixtures.StackImages(fixtures.NewPageScreen(image.Pt(800, 500), 16).Image, rotateTerminal(90))
	for name, img := range map[string]image.Image{
		"slanted": rotateTerminal(6), "sideways": rotateTerminal(90), "upside down": rotateTerminal(180), "beside recognized text": onLargePage,
	} {
		t.Run(name, func(t *testing.T) {
			env := testenv.New(t)
			env.Scope("search", env.SavePNG("image.png", img)).ExpectExit(4, "unrecognized text", "--allow-secrets")
			env.ExpectNoConnection()
		})
	}
}

func TestSession_UnrecognizedTextIsErasedOrSentAnyway(t *testing.T) {
	env := testenv.New(t)
	page, bounds := fixtures.StackImages(plainTerminal, rotateTerminal(180))
	s := newSession(env)
	blockPage := func() {
		selectAll(env, s, page)
		s.Ask("")
		if state := waitForState(s, hasOCREnded); state.Stage != session.Blocked || !state.Guard.Findings.IsOnlyUnrecognized() {
			t.Fatalf("stage = %d with findings %q, expected a hold for unrecognized text", state.Stage, state.Guard.Findings.Summary())
		}
	}

	blockPage()
	s.EraseAndSend()
	sent, secret, corner := env.WaitForRequest(1).Image(), secretTerminal.SecretBounds[0], bounds[1].Min.Add(secretTerminal.Image.Rect.Size())
	expectErased(t, sent, image.Rectangle{Min: corner.Sub(secret.Max), Max: corner.Sub(secret.Min)})
	env.Scope("text", env.SavePNG("sent.png", sent)).ExpectExit(0, "starting the server")

	blockPage()
	s.SendAnyway()
	if !bytes.Equal(env.WaitForRequest(2).Image().Pix, page.Pix) {
		t.Error("Send anyway changed the image")
	}
}

func TestSearch_BrokenSandboxIsNotReady(t *testing.T) {
	env := testenv.New(t)
	env.WriteFile("tools/bwrap", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
	env.Setenv("PATH=" + env.Path("tools") + string(os.PathListSeparator) + env.Getenv("PATH"))
	search := env.Scope("search", env.SavePNG("image.png", plainTerminal))
	search.ExpectExit(3, "AppArmor")
	lines := strings.Split(strings.TrimSpace(search.Err.String()), "\n")
	command := lines[len(lines)-1]
	if !strings.HasPrefix(command, "printf ") || strings.Contains(search.Err.String(), "--allow-secrets") {
		t.Errorf("the last line is not the command alone: %s", search.Err.String())
	}
	env.Run("sh", "-n", "-c", command)
}
