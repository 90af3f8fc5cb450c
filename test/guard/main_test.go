//go:build integration

// Package guard tests the secret guard with the real Tesseract in its sandbox.
package guard

import (
	"image"
	"testing"

	"scope/lasso"
	"scope/mask/imagefile"
	"scope/session"
	"scope/session/services"
	"scope/session/settings"
	"scope/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// newSession returns a session in this process, as the overlay has one.
func newSession(env *testenv.Env) *session.Session {
	env.ApplyToProcess()
	backend := services.New(testenv.Must(settings.Load()), testenv.Bin+"/scope")
	s := backend.NewSession(env.T.Context(), session.Options{})
	env.T.Cleanup(backend.Close)
	env.T.Cleanup(s.Close)
	return s
}

func selectAll(env *testenv.Env, s *session.Session, img image.Image) {
	file := testenv.Must(imagefile.Open(env.SavePNG("whole.png", img), nil))
	testenv.Check(s.Select(file, lasso.FullCoverage(file.Bounds())))
}

// waitForState returns the first state that satisfies done.
func waitForState(s *session.Session, done func(session.State) bool) session.State {
	for !done(s.State()) {
		<-s.Changed()
	}
	return s.State()
}

func hasOCREnded(state session.State) bool { return state.Selection.OCR.Ended }
