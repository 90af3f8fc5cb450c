//go:build integration

package ocr

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/disintegration/imaging"

	"scope/lasso"
	"scope/session/secrets"
	"scope/test/fixtures"
	"scope/test/testenv"
)

var fullHD = image.Pt(1920, 1080)

// renderDesktop returns a 1080p screen with two pages of text side by side.
func renderDesktop() image.Image {
	screen := imaging.New(fullHD.X, fullHD.Y, image.White)
	screen = imaging.Paste(screen, fixtures.NewPageScreen(image.Pt(960, 1080), 16).Image, image.Point{})
	return imaging.Paste(screen, fixtures.NewPageScreen(image.Pt(950, 1080), 14).Image, image.Pt(970, 0))
}

func reportMedian(b *testing.B, latencies []time.Duration, unit string) float64 {
	slices.Sort(latencies)
	median := float64(latencies[len(latencies)/2].Microseconds()) / 1000
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median, unit)
	return median
}

// BenchmarkReadWordUnderPointer measures the first hit test on a captured screen.
func BenchmarkReadWordUnderPointer(b *testing.B) {
	env := testenv.NewSignedOut(b)
	engine, screen := newEngine(env), renderDesktop()
	var latencies []time.Duration
	for b.Loop() {
		page := openPage(env, engine, screen)
		time.Sleep(500 * time.Millisecond) // the user's reaction time
		moved := time.Now()
		hit := testenv.Must(page.HitTest(b.Context(), image.Pt(60, 26+24*(len(latencies)%40))))
		latencies = append(latencies, time.Since(moved))
		if hit.Word.Empty() {
			b.Fatal("no word was found")
		}
		page.Close()
	}
	reportMedian(b, latencies, "ms")
}

// BenchmarkReadGuardAfterLasso measures the time from the release of an 800x600
// lasso to the guard's result. The lasso takes a second to draw, on a newly captured screen.
func BenchmarkReadGuardAfterLasso(b *testing.B) {
	const moveCount = 60
	env := testenv.NewSignedOut(b)
	screen := renderDesktop()
	var latencies []time.Duration
	for b.Loop() {
		engine := newEngine(env)
		page := openPage(env, engine, screen)
		time.Sleep(300 * time.Millisecond) // the user's reaction time
		pressed := time.Now()
		for move := 1; move <= moveCount; move++ {
			// The lasso is a rectangle, so it has its full extent after two of the four sides.
			page.Prefetch(image.Rect(0, 100, min(800*4*move/moveCount, 800), 101+min(max(600*(4*move-moveCount)/moveCount, 0), 599)))
			time.Sleep(time.Until(pressed.Add(time.Duration(move) * time.Second / moveCount)))
		}
		released := time.Now()
		selected := lasso.FullCoverage(image.Rect(0, 100, 800, 700))
		secrets.Find(testenv.Must(page.Read(b.Context(), selected, nil)), selected, "")
		latencies = append(latencies, time.Since(released))
		engine.Close()
	}
	reportMedian(b, latencies, "ms")
}

// BenchmarkReadFile alternates `scope text` and Tesseract alone on one 1080p page.
// Tesseract runs with its defaults and with one thread, which is often faster.
func BenchmarkReadFile(b *testing.B) {
	env := testenv.NewSignedOut(b)
	file := env.SavePNG("page.png", renderDesktop())
	var scopeTimes, tesseractTimes, singleThreadTimes []time.Duration
	measureDuration := func(run func()) time.Duration {
		start := time.Now()
		run()
		return time.Since(start)
	}
	for b.Loop() {
		scopeTimes = append(scopeTimes, measureDuration(func() { env.Scope("text", file).ExpectExit(0) }))
		tesseractTimes = append(tesseractTimes, measureDuration(func() { env.Run("tesseract", file, "stdout") }))
		singleThreadTimes = append(singleThreadTimes, measureDuration(func() { env.Run("env", "OMP_THREAD_LIMIT=1", "tesseract", file, "stdout") }))
	}
	faster := min(reportMedian(b, tesseractTimes, "tesseract-ms"), reportMedian(b, singleThreadTimes, "one-thread-ms"))
	b.ReportMetric(reportMedian(b, scopeTimes, "scope-ms")/faster, "of-tesseract")
}

// BenchmarkReadWholeScreen measures the worst cases, with no prefetch.
func BenchmarkReadWholeScreen(b *testing.B) {
	uhd := image.Pt(3840, 2160)
	for _, c := range []struct {
		name string
		img  image.Image
	}{
		{"4K-small-print", fixtures.NewPageScreen(uhd, 16).Image},
		{"4K-noise", newNoiseImage(uhd)},
	} {
		b.Run(c.name, func(b *testing.B) {
			env := testenv.NewSignedOut(b)
			engine := newEngine(env)
			var latencies []time.Duration
			for b.Loop() {
				start := time.Now()
				recognizeImage(env, engine, c.img)
				latencies = append(latencies, time.Since(start))
			}
			reportMedian(b, latencies, "ms")
		})
	}
}

func newNoiseImage(size image.Point) image.Image {
	img := image.NewNRGBA(image.Rectangle{Max: size})
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	for i := 3; i < len(img.Pix); i += 4 {
		img.Pix[i] = 0xff
	}
	return img
}
