//go:build integration

package ocr

import (
	"flag"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/agnivade/levenshtein"

	"scope/lasso"
	"scope/session/ocr/text"
	"scope/session/secrets"
	"scope/test/fixtures"
	"scope/test/testenv"
)

var tuning = flag.Bool("tuning", false, "score the tuning half instead, and show each mistake")

func TestEngine_Accuracy(t *testing.T) {
	env := testenv.NewSignedOut(t)
	engine := newEngine(env)
	got := measureAccuracy(t, func(img image.Image) text.Result { return recognizeImage(env, engine, img) })
	t.Log(got)
	if got.characters.percent() < 99 || got.covered.percent() < 95 || got.detected.percent() < 95 || got.falsePositives.percent() > 2 {
		t.Error("expected at least 99% of characters right, at least 95% of secrets caught and wholly covered, and at most 2% false alarms")
	}
}

type accuracy struct{ characters, detected, covered, falsePositives ratio }

func (s accuracy) String() string {
	return fmt.Sprintf("characters right %v, secrets caught %v, wholly covered %v, false alarms %v", s.characters, s.detected, s.covered, s.falsePositives)
}

func measureAccuracy(t testing.TB, recognize func(image.Image) text.Result) (s accuracy) {
	dataset := fixtures.HeldOut
	if *tuning {
		dataset = fixtures.Tuning
	}
	for n := range fixtures.HalfSize {
		screen := dataset.Screen(n)
		result := recognize(screen.Image)
		found := secrets.Find(result, lasso.FullCoverage(screen.Image.Bounds()), "")

		expected, got := strings.Join(strings.Fields(screen.Text), " "), strings.Join(strings.Fields(result.Text()), " ")
		errorCount := min(levenshtein.ComputeDistance(expected, got), len(expected))
		s.characters.hits += len(expected) - errorCount
		s.characters.total += len(expected)
		var guarded bool
		if screen.Kind == "" {
			guarded = !s.falsePositives.record(len(found.Kinds) > 0)
		} else {
			guarded = s.detected.record(slices.Contains(found.Kinds, screen.Kind))
			guarded = s.covered.record(coversAll(found.Boxes, screen.SecretBounds)) && guarded
		}
		if *tuning && (errorCount > 0 || !guarded) {
			t.Logf("%s: %d wrong, guarded %t, found %q%s", screen.Name, errorCount, guarded, found.Kinds, formatLineDiff(screen.Text, result.Text()))
		}
	}
	return s
}

// coversAll reports whether each of targets is inside one of boxes.
func coversAll(boxes, targets []image.Rectangle) bool {
	return !slices.ContainsFunc(targets, func(target image.Rectangle) bool { return !slices.ContainsFunc(boxes, target.In) })
}

// formatLineDiff lists the lines that are in only one of expected and got.
func formatLineDiff(expected, got string) (diff string) {
	appendMissing := func(sign, content, other string) {
		for line := range strings.Lines(content) {
			line = strings.Join(strings.Fields(line), " ")
			if !strings.Contains(" "+strings.Join(strings.Fields(other), " ")+" ", " "+line+" ") {
				diff += "\n" + sign + line
			}
		}
	}
	appendMissing("- ", expected, got)
	appendMissing("+ ", got, expected)
	return diff
}

// A ratio counts the hits among a total.
type ratio struct{ hits, total int }

func (r *ratio) record(hit bool) bool {
	r.total++
	if hit {
		r.hits++
	}
	return hit
}

func (r ratio) percent() float64 { return 100 * float64(r.hits) / float64(r.total) }
func (r ratio) String() string   { return fmt.Sprintf("%.2f%% (%d of %d)", r.percent(), r.hits, r.total) }
