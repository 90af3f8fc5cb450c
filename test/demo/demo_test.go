//go:build integration

// Package demo runs the real product in the test environment, and saves a screenshot of each state in
// build/out. The model's replies are scripted.
package demo

import (
	"fmt"
	"image"
	"math"
	"testing"
	"time"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	mapsURL = "https://go.dev/blog/maps"
	specURL = "https://go.dev/ref/spec#Map_types"

	firstAnswer = "The program writes to a map that was **declared but never made**. Reading a nil map works, but writing to one panics " +
		"([Go maps in action](" + mapsURL + ")). Make it before `Add` is called:\n\n```go\ns := &Stock{items: make(map[string]int)}\n```\n\n" +
		"A struct's map field starts as nil ([the specification](" + specURL + "))."
	secondAnswer = "Only writing panics:\n\n| On a nil map | Result |\n|---|---|\n| `m[k]` | the zero value |\n| `len(m)` | 0 |\n| `m[k] = v` | **panic** |\n\n" +
		"- In Japanese: nil マップへの代入はパニックになります。\n- See also [a tutorial](https://example.org/maps).\n\nالكتابة في خريطة فارغة تسبب خطأ."
)

// newLassoPoints returns a closed, slightly irregular curve that imitates a hand-drawn lasso.
func newLassoPoints(center, radius image.Point, scale int) (points []image.Point) {
	for i := range 61 {
		angle := 2 * math.Pi * float64(i) / 60
		radiusFactor := (1 + 0.03*math.Sin(3*angle+1)) / math.Pow(math.Pow(math.Cos(angle), 4)+math.Pow(math.Sin(angle), 4), 0.25)
		offset := image.Pt(int(float64(radius.X)*radiusFactor*math.Cos(angle)), int(float64(radius.Y)*radiusFactor*math.Sin(angle)))
		points = append(points, center.Add(offset).Mul(scale))
	}
	return points
}

func TestDemo_Screenshots(t *testing.T) {
	fmt.Println("Scope, Codex and the sandbox are real. The model's replies are scripted. Screenshots go to build/out.")
	for _, variant := range []struct {
		name, theme string
		scale       int
	}{{"light", "Adwaita", 1}, {"dark", "Adwaita:dark", 1}, {"light-2x", "Adwaita", 2}, {"dark-2x", "Adwaita:dark", 2}} {
		t.Run(variant.name, func(t *testing.T) {
			env := testenv.New(t)
			env.Setenv("GTK_THEME=" + variant.theme)
			runScenario(env.StartSway("", testenv.Monitor{Image: drawScene(variant.scale), Scale: float64(variant.scale)}), variant.name)
		})
	}
}

var (
	crashLasso     = newLassoPoints(image.Pt(232, 232), image.Pt(192, 58), 1)
	menuBounds     = image.Rect(56, 508, 520, 690)
	contactsBounds = image.Rect(56, 706, 560, 740)
)

func useCrashScript(s *fakeopenai.Script) {
	s.Commentary = "The program wrote to a map that was never made."
	s.Query = "go assignment to entry in nil map"
	s.Answer = firstAnswer
	s.Results = []fakeopenai.Object{fakeopenai.NewSearchResult(0, "Go maps in action", mapsURL), fakeopenai.NewSearchResult(1, "The Go Programming Language Specification", specURL)}
}

// useMenuScript answers with a translation of the menu. Block IDs follow the reading order: the title, and
// then each dish and its price.
func useMenuScript(s *fakeopenai.Script) {
	s.Commentary, s.Query = "", ""
	s.Answer = `{"blocks":[{"id":1,"text":"Today's menu"}, {"id":2,"text":"Cheese noodles with fried onions"}, ` +
		`{"id":4,"text":"Swabian dumplings in broth"}, {"id":6,"text":"Roast beef with onions"}, {"id":8,"text":"Apple strudel with vanilla sauce"}]}`
}

func selectBox(d *testenv.Desktop, box image.Rectangle) {
	d.Hold("shift", func() { d.Select(box.Min, box.Max) })
}

func startNewSelection(d *testenv.Desktop) {
	d.Move(image.Pt(700, 20))
	d.Press("ctrl+n")
	d.WaitForOverlay()
}

func runScenario(d *testenv.Desktop, variantName string) {
	screenshotCount := 0
	saveScreenshot := func(state string) {
		time.Sleep(400 * time.Millisecond) // AT-SPI reports a state before it is drawn, and nothing reports the draw
		screenshotCount++
		d.SaveScreenshot(fmt.Sprintf("%s-%02d-%s", variantName, screenshotCount, state))
	}
	d.WriteConfig(`language = "en"`)
	d.Setenv("LANGUAGE=en:de")
	hold := make(chan struct{})
	d.OpenAI.SetScript(func(s *fakeopenai.Script) {
		useCrashScript(s)
		s.Hold = hold
	})
	scope := d.OpenOverlay()
	saveScreenshot("ready")
	d.Drag(image.Pt(170, 195))
	d.WaitForFocus("Question")
	d.Move(image.Pt(130, 243))
	saveScreenshot("word")
	selectBox(d, contactsBounds)
	d.WaitForWidget("Open info@example.org")
	saveScreenshot("chips")
	d.Select(crashLasso...)
	saveScreenshot("asking")
	d.Type("Why does this crash?")
	d.Press("enter")
	d.WaitForWidget("go.dev")
	saveScreenshot("searching")
	close(hold)
	d.WaitForWidget("Go maps in action, go.dev")
	saveScreenshot("answer")

	d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Answer = secondAnswer })
	d.Type("Is reading safe?")
	d.Press("enter")
	d.WaitForWidget("Only writing panics")
	saveScreenshot("follow-up")

	startNewSelection(d)
	selectBox(d, menuBounds)
	d.Press("ctrl+t")
	d.WaitForWidget("Tageskarte")
	saveScreenshot("text")
	d.OpenAI.SetScript(useMenuScript)
	d.Press("ctrl+t", "f2")
	d.WaitForWidget("Machine translation")
	saveScreenshot("translation")
	d.Press("ctrl+c")
	d.WaitForWidget("Allow and copy")
	saveScreenshot("consent")

	d.Press("escape", "ctrl+z")
	d.WaitForWidget("Draw around")
	d.Select(newLassoPoints(image.Pt(190, 404), image.Pt(150, 36), 1)...)
	d.Press("enter")
	d.WaitForWidget("Erase and send")
	saveScreenshot("secret")
	d.OpenAI.GoOffline()
	d.Press("enter")
	d.WaitForWidget("offline")
	saveScreenshot("failure")
	d.Press("escape")
	scope.WaitForExit()

	d.Keyring.Lock()
	d.OpenOverlay()
	saveScreenshot("not-ready")
}
