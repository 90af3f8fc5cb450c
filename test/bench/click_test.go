//go:build integration

package bench

import (
	"encoding/json"
	"fmt"
	"image"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

type word struct {
	Text string
	Box  struct{ X, Y, Width, Height int }
}

func (w word) center() image.Point { return image.Pt(w.Box.X+w.Box.Width/2, w.Box.Y+w.Box.Height/2) }

// findAdjacentWords returns two adjacent words in the license text of img.
func findAdjacentWords(d *testenv.Desktop, img *image.NRGBA) (first, second word) {
	var result struct{ Words []word }
	testenv.Check(json.Unmarshal([]byte(d.Scope("text", "--json", saveScreenshot(d.Env, img)).ExpectExit(0)), &result))
	for i, w := range result.Words {
		if w.Text == "hereby" {
			return w, result.Words[i+1]
		}
	}
	d.T.Fatal("OCR did not find the word \"hereby\"")
	return first, second
}

// aimDelay is the time that a fast user needs to move the pointer to a word. It is excluded from the
// measurement.
const aimDelay = 500 * time.Millisecond

func BenchmarkClick(b *testing.B) {
	for _, size := range []image.Point{fullHD, fourK} {
		b.Run(fmt.Sprint(size.Y), func(b *testing.B) {
			img := drawDesktop(size)
			d := testenv.New(b).StartX11(img)
			d.WriteConfig("allow_copy = true")
			first, second := findAdjacentWords(d, img)
			frame := watchX11(d, newPixelRect(watchedPixel))
			copyWord := func(pause time.Duration, variables ...string) func() sample {
				return func() sample {
					time.Sleep(2 * time.Second) // standby loads the next overlay
					scope := d.Scope()
					scope.Env = append(scope.Env, variables...)
					owner := newClipboardOwnerGetter(d)
					before, start := owner(), time.Now()
					frame.measureChange(func() { scope.Launch() })
					time.Sleep(pause)
					d.Drag(first.center())
					d.Press("ctrl+c")
					for owner() == before && time.Since(start) < 30*time.Second {
						time.Sleep(time.Millisecond)
					}
					waited := toMillis(time.Since(start) - pause)
					scope.ExpectExit(0)
					if pasted := d.Run("xclip", "-o", "-selection", "clipboard"); pasted != first.Text {
						b.Fatalf("pasted %q", pasted)
					}
					return sample{"ms to the clipboard": waited}
				}
			}
			standbyDisplay := "DISPLAY=" + d.Getenv("DISPLAY") + ".0" // an alias of the display, so that cold starts do not find the standby overlay
			standby := d.Scope("standby")
			standby.Env = append(standby.Env, standbyDisplay)
			standby.Launch()
			runComparison(fmt.Sprintf("Hotkey, click and Ctrl+C, X11 %dx%d", size.X, size.Y),
				candidate{"scope, cold", copyWord(aimDelay)}, candidate{"scope, on standby", copyWord(aimDelay, standbyDisplay)},
				candidate{"scope, cold, with no time to aim", copyWord(0)})

			runComparison(fmt.Sprintf("Pointer to highlight, X11 %dx%d", size.X, size.Y), candidate{"scope", func() sample {
				d.Move(watchedPixel)
				scope := d.OpenOverlay()
				defer scope.WaitForExit()
				defer d.Press("escape")
				time.Sleep(time.Second)
				measureHighlight := func(w word) float64 {
					return watchX11(d, newPixelRect(w.center())).measureChange(func() { d.Move(w.center()) })
				}
				return sample{"ms, a line not yet read": measureHighlight(first), "ms, the next word": measureHighlight(second)}
			}})
		})
	}
}

func newClipboardOwnerGetter(d *testenv.Desktop) func() xproto.Window {
	const name = "CLIPBOARD"
	x := d.ConnectX11()
	atom := testenv.Must(xproto.InternAtom(x.Conn, false, uint16(len(name)), name).Reply()).Atom
	return func() xproto.Window { return testenv.Must(xproto.GetSelectionOwner(x.Conn, atom).Reply()).Owner }
}

func BenchmarkTranslate(b *testing.B) {
	d := testenv.New(b).StartX11(drawDesktop(fullHD))
	paragraphBounds := image.Rect(970, 550, 1900, 800)
	d.OpenAI.SetScript(func(s *fakeopenai.Script) {
		s.Commentary, s.Query, s.Answer = "", "", `{"blocks":[{"id":1,"text":"Trwydded"}]}`
	})
	watcher := watchX11(d, image.Rect(980, 565, 1100, 590))
	runComparison("Translating in place, X11 1920x1080", candidate{"scope", func() sample {
		scope := d.OpenOverlay()
		defer scope.WaitForExit()
		defer d.Press("escape")
		d.Hold("shift", func() { d.Select(paragraphBounds.Min, paragraphBounds.Max) })
		d.Move(watchedPixel)
		time.Sleep(time.Second)
		return sample{"ms from F2 to the painted block": watcher.measureChange(func() { d.Press("f2") })}
	}})
}
