package main

import (
	"context"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"

	"scope/lasso"
	"scope/launcher"
	"scope/launcher/answer"
	"scope/launcher/codex"
	"scope/launcher/preflight"
	"scope/launcher/usererror"
	"scope/mask"
	"scope/session/guard"
)

const liveQuestion = "Copy the made-up word in the picture into your final answer, letter for letter. " +
	"Then search the web for who invented the telescope, and answer that in one sentence with a source."

// A liveReport is the result of the real search that `scope preflight --live` runs.
type liveReport struct {
	Passed bool              `json:"passed"`
	Checks []preflight.Check `json:"checks"`
	Notes  []string          `json:"notes,omitempty"`
}

// stageTimings holds the time from the start of a search to each stage, or 0 for a stage that was not reached.
type stageTimings struct{ firstText, firstResults, answerStart, total time.Duration }

// runLiveSearch runs a real search on an image of a random word, which the model cannot guess.
func runLiveSearch(ctx context.Context, l *launcher.Launcher) (*liveReport, error) {
	word := generateRandomWord()
	img := renderWord(word)
	selection, err := mask.Apply(img, lasso.FullCoverage(img.Bounds()))
	if err != nil {
		return nil, err
	}
	// The image contains no user data, so the guard has nothing to check.
	approved := guard.Evaluate(guard.Input{Selection: selection, Override: guard.Override{All: true}}).Image
	var timings stageTimings
	startTime := time.Now()
	recordStage := func(stage *time.Duration, reached bool) {
		if reached && *stage == 0 {
			*stage = time.Since(startTime)
		}
	}
	result, err := l.Search(ctx, launcher.Request{Image: approved, Question: liveQuestion}, func(p codex.Progress) {
		recordStage(&timings.firstText, p.Streaming)
		recordStage(&timings.firstResults, len(p.Queries) > 0)
		recordStage(&timings.answerStart, p.Streaming && p.Text != "")
	})
	recordStage(&timings.total, true)
	if err != nil {
		return &liveReport{Checks: []preflight.Check{{Name: "live answer", Error: usererror.From(err)}}}, nil
	}
	return evaluateLiveSearch(word, result, timings), nil
}

func evaluateLiveSearch(word string, result answer.Answer, timings stageTimings) *liveReport {
	report := &liveReport{Passed: true, Notes: result.Notes}
	addCheck := func(name string, ok bool, detail, cause string) {
		check := preflight.Check{Name: name, OK: true, Detail: detail}
		if !ok {
			check = preflight.Check{Name: name, Error: &usererror.Error{Cause: cause, Fix: "Run it again. If it keeps happening, please report this output."}}
		}
		report.Checks = append(report.Checks, check)
		report.Passed = report.Passed && ok
	}
	formatElapsed := func(stage time.Duration) string { return fmt.Sprintf("after %.1f s", stage.Seconds()) }
	cited := slices.DeleteFunc(slices.Clone(result.Sources), func(s answer.Source) bool { return s.Unlisted })

	addCheck("live answer", true, "complete "+formatElapsed(timings.total), "")
	addCheck("live picture", strings.Contains(strings.ToUpper(result.Text), word), "the model read "+word, "The model did not read the word "+word+".")
	addCheck("live search", result.Searched, "results "+formatElapsed(timings.firstResults), "No web search ran to its end.")
	addCheck("live sources", len(cited) > 0, fmt.Sprint(len(cited), " cited from the results"), "The answer cites no page that the search returned.")
	addCheck("live stream", timings.answerStart > 0, "first words "+formatElapsed(timings.firstText)+", the answer's "+formatElapsed(timings.answerStart), "The answer did not stream.")
	return report
}

// generateRandomWord alternates consonants and vowels, and omits letters that are easily confused.
func generateRandomWord() string {
	var word []byte
	for i := range 8 {
		letters := []string{"BFKLPRSTZ", "AEU"}[i%2]
		word = append(word, letters[rand.N(len(letters))])
	}
	return string(word)
}

func renderWord(word string) *mask.Image {
	const margin, scale = 12, 4
	face := inconsolata.Bold8x16
	small := image.NewGray(image.Rect(0, 0, len(word)*face.Advance+2*margin, face.Height+2*margin))
	draw.Draw(small, small.Rect, image.White, image.Point{}, draw.Src)
	drawer := font.Drawer{Dst: small, Src: image.Black, Face: face, Dot: fixed.P(margin, margin+face.Ascent)}
	drawer.DrawString(word)
	large := image.NewNRGBA(image.Rectangle{Max: small.Rect.Max.Mul(scale)})
	draw.CatmullRom.Scale(large, large.Rect, small, small.Rect, draw.Src, nil)
	return &mask.Image{NRGBA: large}
}
