//go:build integration

package demo

import (
	"fmt"
	"image"
	"testing"
	"time"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

// TestDemo_Recording creates the README's animation, demo.gif. Its frame durations are fixed, so it does not
// show real latency.
func TestDemo_Recording(t *testing.T) {
	d := testenv.New(t).StartSway("", testenv.Monitor{Image: drawScene(1)})
	d.WriteConfig(`language = "en"`)
	d.Setenv("LANGUAGE=en:de")
	var frames []string
	recordFrame := func(duration time.Duration) {
		time.Sleep(min(duration, 400*time.Millisecond))
		file := d.SavePNG(fmt.Sprint("frame", len(frames), ".png"), d.Screenshot())
		frames = append(frames, "-delay", fmt.Sprint(duration.Milliseconds()/10), file)
	}
	drawLasso := func(points []image.Point, perFrame int) {
		d.Move(points[0])
		d.SetLeftButton(true)
		for i, p := range points {
			d.Move(p)
			if i%perFrame == 0 {
				recordFrame(70 * time.Millisecond)
			}
		}
		d.SetLeftButton(false)
		d.WaitForFocus("Question")
		recordFrame(700 * time.Millisecond)
	}

	d.Move(image.Pt(700, 20))
	recordFrame(700 * time.Millisecond)
	d.OpenOverlay()
	recordFrame(700 * time.Millisecond)
	drawLasso(crashLasso, 5)
	for _, word := range []string{"Why ", "does ", "this ", "crash?"} {
		d.Type(word)
		recordFrame(180 * time.Millisecond)
	}
	d.OpenAI.SetScript(func(s *fakeopenai.Script) {
		useCrashScript(s)
		s.Stream = true
		s.Latency.Word = 60 * time.Millisecond
	})
	d.Press("enter")
	for deadline := time.Now().Add(time.Minute); !d.HasWidget("Go maps in action, go.dev") && time.Now().Before(deadline); {
		recordFrame(200 * time.Millisecond)
	}
	d.WaitForWidget("Go maps in action, go.dev")
	recordFrame(3 * time.Second)

	startNewSelection(d)
	drawLasso(newLassoPoints(image.Pt(282, 600), image.Pt(246, 96), 1), 8)
	d.OpenAI.SetScript(useMenuScript)
	d.Press("f2")
	d.WaitForWidget("Machine translation")
	recordFrame(3 * time.Second)
	d.Run("convert", append(frames, "+dither", "-layers", "Optimize", testenv.Output+"/demo.gif")...)
}
