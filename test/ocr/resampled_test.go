//go:build integration

package ocr

import (
	"bytes"
	_ "embed"
	"image/png"
	"testing"

	"scope/test/testenv"
)

// A capture from KWin at 125% scale, whose last line fits a monospace grid by chance.
//
//go:embed testdata/resampled.png
var resampled []byte

func TestRead_ProportionalTextOnMonospaceGrid(t *testing.T) {
	env := testenv.NewSignedOut(t)
	img, err := png.Decode(bytes.NewReader(resampled))
	if err != nil {
		t.Fatal(err)
	}
	expectText(t, recognizeImage(env, newEngine(env), img),
		"Ladybirds spend winter under loose bark", "where frost cannot reach them easily", "until spring returns")
}
