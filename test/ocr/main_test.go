//go:build integration

// Package ocr tests OCR and secret detection in the test environment,
// with the real Tesseract in its sandbox.
package ocr

import (
	"image"
	"os/exec"
	"testing"

	"github.com/disintegration/imaging"

	"scope/bwrap"
	"scope/lasso"
	"scope/mask"
	"scope/session/ocr"
	"scope/session/ocr/text"
	"scope/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// newEngine returns an in-process engine, like that of the overlay.
func newEngine(env *testenv.Env, languages ...string) *ocr.Engine {
	env.ApplyToProcess()
	newRunner := func() (bwrap.Runner, error) {
		bubblewrap, err := exec.LookPath("bwrap")
		return bwrap.Runner{BubblewrapPath: bubblewrap, InitPath: testenv.Bin + "/scope"}, err
	}
	engine := ocr.NewEngine(newRunner, languages...)
	env.T.Cleanup(engine.Close)
	return engine
}

// openPage returns a page that is closed when the test ends.
func openPage(env *testenv.Env, engine *ocr.Engine, img image.Image) *ocr.Page {
	pixels := imaging.Clone(img)
	pixels.Rect = img.Bounds()
	page := engine.Open(env.T.Context(), &mask.Image{NRGBA: pixels})
	env.T.Cleanup(page.Close)
	return page
}

// recognizeImage returns the result for all of img.
func recognizeImage(env *testenv.Env, engine *ocr.Engine, img image.Image) text.Result {
	env.T.Helper()
	page := openPage(env, engine, img)
	defer page.Close()
	result, err := page.Read(env.T.Context(), lasso.FullCoverage(img.Bounds()), nil)
	if err != nil {
		env.T.Fatal(err)
	}
	return result
}
