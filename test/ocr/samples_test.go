//go:build integration

package ocr

import (
	"cmp"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"scope/lasso"
	"scope/mask/imagefile"
	"scope/session/ocr"
	"scope/session/ocr/text"
	"scope/session/secrets"
	"scope/test/testenv"
)

var samples = flag.String("samples", "", "a directory of directories, each with images and a truth.json")

// A groundTruth is the value in truth.json, an object keyed by image file name.
// Only Group is required. Lang names a language model, and Secret is whether the guard should block the image.
type groundTruth struct {
	Group, Text, Lang string
	Codes             []string
	Secret            *bool
}

// BenchmarkSamples scores external images, for the table in docs/reading.md.
func BenchmarkSamples(b *testing.B) {
	env := testenv.NewSignedOut(b)
	env.Setenv("OMP_THREAD_LIMIT=1")
	files := testenv.Must(filepath.Glob(*samples + "/*/truth.json"))
	if len(files) == 0 {
		b.Fatal("name a directory of samples with -samples")
	}
	engines := map[string]*ocr.Engine{}
	scores := map[string]*ratio{}
	getScore := func(name string) *ratio {
		scores[name] = cmp.Or(scores[name], &ratio{})
		return scores[name]
	}
	for _, file := range files {
		var groundTruths map[string]groundTruth
		testenv.Check(json.Unmarshal(testenv.Must(os.ReadFile(file)), &groundTruths))
		for name, expected := range groundTruths {
			path := filepath.Join(filepath.Dir(file), name)
			if engines[expected.Lang] == nil {
				engines[expected.Lang] = newEngine(env, expected.Lang)
			}
			img := testenv.Must(imagefile.Load(path, nil))
			result := recognizeImage(env, engines[expected.Lang], img)
			for _, code := range expected.Codes {
				getScore(expected.Group).record(slices.ContainsFunc(result.Codes, func(c text.Code) bool { return normalizeCode(c.Text) == normalizeCode(code) }))
			}
			if expected.Secret != nil {
				isBlocked := len(secrets.Find(result, lasso.FullCoverage(img.Rect), "").Kinds) > 0
				getScore(map[bool]string{true: "secrets-caught", false: "false-alarms"}[*expected.Secret]).record(isBlocked)
			}
			if expected.Text != "" {
				// Fall back to the default model if Lang is not installed, as Scope does.
				baseline := env.Run("sh", "-c", `tesseract "$0" stdout -l "$1" 2>/dev/null || tesseract "$0" stdout 2>/dev/null`, path, cmp.Or(expected.Lang, "eng"))
				getScore(expected.Group).countWords(expected, result.Text())
				getScore(expected.Group+"-plain").countWords(expected, baseline)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(scores)) {
		b.ReportMetric(scores[name].percent(), "%"+name)
	}
}

// normalizeCode removes what differs between decoders: line endings, and the leading zeros of a product number.
func normalizeCode(content string) string {
	return strings.TrimLeft(strings.Join(strings.Fields(content), " "), "0")
}

// countWords records, for each word of expected, whether got contains it exactly, in
// any order. In Chinese and Japanese each character counts as a word.
func (r *ratio) countWords(expected groundTruth, got string) {
	splitWords := func(content string) []string {
		words := strings.Fields(strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`).Replace(content))
		if expected.Group == "cjk" {
			return strings.Split(strings.Join(words, ""), "")
		}
		return words
	}
	unmatched := map[string]int{}
	for _, word := range splitWords(got) {
		unmatched[word]++
	}
	for _, word := range splitWords(expected.Text) {
		r.record(unmatched[word] > 0)
		unmatched[word]--
	}
}
