//go:build integration

package guard

import (
	"bytes"
	"image"
	"image/color"
	"os"
	"os/exec"
	"strings"
	"testing"

	"scope/session"
	"scope/session/secrets"
	"scope/test/fixtures"
	"scope/test/testenv"
)

// A fake secret, and images with and without it.
var (
	secretValue    = fixtures.ExpandTemplate("{base32:20}")
	secretTerminal = fixtures.NewTerminalScreen("starting the server", "DB_PASSWORD=«"+secretValue+"»", "listening for clients")
	wifiCode       = fixtures.NewQRCode("WIFI:T:WPA;S:Home;P:"+secretValue+";;", 4)
	plainTerminal  = fixtures.NewTerminalScreen("starting the server").Image
)

func TestSearch_SecretIsBlocked(t *testing.T) {
	for _, c := range []struct {
		kind     secrets.Kind
		img      image.Image
		question string
	}{
		{secrets.Password, secretTerminal.Image, ""},
		{secrets.OneTimeSeed, fixtures.NewQRCode("otpauth://totp/Mail?secret="+secretValue, 4), ""},
		{secrets.WiFi, wifiCode, ""},
		{secrets.Credentials, plainTerminal, "Why does https://me:" + secretValue + "@example.org fail?"},
	} {
		t.Run(string(c.kind), func(t *testing.T) {
			env := testenv.New(t)
			img := env.SavePNG("picture.png", c.img)
			search := env.Scope("search", img, "-q", c.question)
			if out := search.ExpectExit(4, string(c.kind), "--allow-secrets"); out != "" || strings.Contains(search.Err.String(), secretValue[:4]) {
				t.Errorf("printed %q and %q", out, search.Err.String())
			}
			env.ExpectNoConnection()
			env.ExpectNothingLeft()
		})
	}
}

func TestSearch_AllowSecretsSendsEverything(t *testing.T) {
	env := testenv.New(t)
	search := env.Scope("search", env.SavePNG("picture.png", secretTerminal.Image), "-q", "password="+secretValue, "--allow-secrets")
	search.ExpectExit(0, "scripted")
	if request := env.WaitForRequest(1); !bytes.Equal(request.Image().Pix, secretTerminal.Image.Pix) || !strings.Contains(request.Body, secretValue) {
		t.Error("the picture or the question was changed")
	}
	if stderr := search.Err.String(); stderr != "" {
		t.Errorf("stderr has %q", stderr)
	}
}

func TestSearch_OCRFailureIsBlocked(t *testing.T) {
	for reason, injectFault := range map[string]func(*testenv.Env){
		"Tesseract is not installed": removeTesseract,
		"Tesseract failed":           (*testenv.Env).BreakTesseract,
		"did not finish within 2 s": func(env *testenv.Env) {
			env.HangTesseract()
			env.WriteConfig("timeout = 2")
		},
	} {
		t.Run(reason, func(t *testing.T) {
			env := testenv.New(t)
			injectFault(env)
			env.Scope("search", env.SavePNG("picture.png", secretTerminal.Image)).ExpectExit(4, "Nothing was sent", reason, "--allow-secrets")
			env.ExpectNoConnection()
			env.ExpectNothingLeft()
		})
	}
}

func TestPreflight_ReportsOCR(t *testing.T) {
	env := testenv.New(t)
	env.Scope("preflight").ExpectExit(0, "text reader")
	removeTesseract(env)
	env.Scope("preflight").ExpectExit(3, "text reader", "Tesseract is not installed")
	env.Scope("search", env.SavePNG("picture.png", secretTerminal.Image), "--allow-secrets").ExpectExit(0, "scripted")
}

func TestSearch_TransparentImageIsChecked(t *testing.T) {
	for name, foreground := range map[string]uint8{"black": 0, "white": 0xff} {
		t.Run(name, func(t *testing.T) {
			env := testenv.New(t)
			background := secretTerminal.Image.RGBAAt(0, 0).G
			transparent := image.NewNRGBA(secretTerminal.Image.Rect)
			for i := 0; i < len(transparent.Pix); i += 4 {
				green := secretTerminal.Image.Pix[i+1]
				copy(transparent.Pix[i:], []byte{foreground, foreground, foreground, max(green, background) - min(green, background)})
			}
			env.Scope("search", env.SavePNG("picture.png", transparent)).ExpectExit(4, string(secrets.Password))
		})
	}
}

// The secrets are at opposite ends of a screen on which OCR takes seconds.
func TestEraseAndSend_EverySecretOnLargeScreen(t *testing.T) {
	env := testenv.New(t)
	last := fixtures.NewTerminalScreen(fixtures.ExpandTemplate("export GITHUB_TOKEN=«ghp_{base62:36}»"))
	page, bounds := fixtures.StackImages(secretTerminal.Image, fixtures.NewPageScreen(image.Pt(3840, 1900), 24).Image, last.Image)
	s := newSession(env)
	selectAll(env, s, page)
	s.Ask("")
	waitForState(s, func(state session.State) bool { return state.Stage != session.Checking })
	env.ExpectNoConnection()
	s.EraseAndSend()
	expectErased(t, env.WaitForRequest(1).Image(), secretTerminal.SecretBounds[0].Add(bounds[0].Min), last.SecretBounds[0].Add(bounds[2].Min))
}

func expectErased(t *testing.T, sent *image.NRGBA, bounds ...image.Rectangle) {
	t.Helper()
	for _, box := range bounds {
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				if pixel := sent.NRGBAAt(x, y); pixel != (color.NRGBA{}) {
					t.Fatalf("pixel %d,%d of the secret at %v is %v", x, y, box, pixel)
				}
			}
		}
	}
}

// newBlockedSession returns a session that the guard has blocked, and the bounds of the secrets in page.
func newBlockedSession(env *testenv.Env) (s *session.Session, page *image.RGBA, bounds []image.Rectangle) {
	page, bounds = fixtures.StackImages(secretTerminal.Image, wifiCode)
	s = newSession(env)
	selectAll(env, s, page)
	waitForState(s, hasOCREnded)
	s.Ask("Is password=" + secretValue + " strong?")
	if state := s.State(); state.Stage != session.Blocked || state.Guard.Findings.Summary() != "a password and a Wi-Fi password" {
		env.T.Fatalf("the stage is %d, with %q", state.Stage, state.Guard.Findings.Summary())
	}
	env.ExpectNoConnection()
	return s, page, []image.Rectangle{secretTerminal.SecretBounds[0].Add(bounds[0].Min), bounds[1]}
}

func TestEraseAndSend_SecretsDoNotReachServer(t *testing.T) {
	env := testenv.New(t)
	s, _, bounds := newBlockedSession(env)
	s.EraseAndSend()
	request := env.WaitForRequest(1)
	sent := request.Image()
	expectErased(t, sent, bounds...)
	readable := env.Scope("text", env.SavePNG("sent.png", sent)).ExpectExit(0, "starting the server", "listening for clients")
	shown := s.State().Selection.Content
	if strings.Contains(readable+shown.Text(), secretValue[:4]) || len(shown.Codes) > 0 {
		t.Errorf("the server can read %q, and the card shows %+v", readable, shown)
	}
	if strings.Contains(request.Body, secretValue) || !strings.Contains(request.Body, "Is password=[removed] strong?") {
		t.Error("the question was not sent without its secret")
	}
}

func TestSendAnyway_SendsEverything(t *testing.T) {
	env := testenv.New(t)
	s, page, _ := newBlockedSession(env)
	s.SendAnyway()
	if request := env.WaitForRequest(1); !bytes.Equal(request.Image().Pix, page.Pix) || !strings.Contains(request.Body, secretValue) {
		t.Error("the picture or the question was changed")
	}
}

func TestSearch_InterruptStopsHungTesseract(t *testing.T) {
	env := testenv.New(t)
	env.HangTesseract()
	search := env.Scope("search", env.SavePNG("picture.png", secretTerminal.Image)).Launch()
	env.WaitUntil("Tesseract to start", func() bool { return len(testenv.FindProcesses("tesseract")) > 0 })
	testenv.Check(search.Process.Signal(os.Interrupt))
	search.ExpectExit(130)
	env.ExpectNoConnection()
	env.ExpectNothingLeft()
}

func TestSelect_ReplacesOCRResult(t *testing.T) {
	env := testenv.NewSignedOut(t)
	s := newSession(env)
	selectAll(env, s, fixtures.NewPageScreen(image.Pt(800, 600), 12).Image)
	selectAll(env, s, plainTerminal)
	if got := waitForState(s, hasOCREnded).Selection.Content.Text(); got != "starting the server" {
		t.Errorf("got %q", got)
	}
}

func removeTesseract(env *testenv.Env) {
	testenv.Check(os.Symlink(testenv.Must(exec.LookPath("bwrap")), env.Path(".local/bin/bwrap")))
	env.Setenv("PATH=" + env.Path(".local/bin"))
}
