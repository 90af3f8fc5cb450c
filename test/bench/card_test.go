//go:build integration

package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

const markdownSection = "## A heading\n\nSome **bold** words and `code` in a paragraph that is long enough to wrap over several lines of the card, " +
	"as [a page](https://example.org/gradients) says.\n\n- One point\n- Another point\n\n```sh\nmake build && make test\n```\n\n" +
	"| Plan | Price |\n|---|--:|\n| Home | $2.99 |\n\nAnd a last paragraph of plain words, which brings the section to about four hundred bytes in all.\n\n"

func askOnCard(d *testenv.Desktop) *testenv.Process {
	scope := d.OpenOverlay()
	d.Select(newOvalPoints(smallWorkload.box, 100)...)
	d.Press("enter")
	d.WaitForFocus("Follow-up question")
	return scope
}

// BenchmarkDelta measures the latency from the server to the screen of a delta at the end of an answer.
func BenchmarkDelta(b *testing.B) {
	d := testenv.New(b).StartX11(drawDesktop(fullHD))
	newCandidate := func(name, start string) candidate {
		return candidate{name, func() sample { return measureDeltas(d, start+"\n\nLast:") }}
	}
	runComparison("A streamed word on the card",
		newCandidate("after 1 KiB", strings.Repeat("A line of the answer.\n\n", 44)),
		newCandidate("after 14 KiB of mixed Markdown", strings.Repeat(markdownSection, 14<<10/len(markdownSection))))
}

func measureDeltas(d *testenv.Desktop, start string) sample {
	const count = 11
	d.OpenAI.SetScript(func(s *fakeopenai.Script) {
		s.Commentary = ""
		s.Stream = true
		s.Deltas = append([]string{start}, slices.Repeat([]string{"."}, 100)...)
		s.Answer = strings.Join(s.Deltas, "")
		s.Latency.Word = settleDelay
	})
	scope := askOnCard(d)
	d.WaitUntil("the end of the answer", func() bool {
		d.Press(slices.Repeat([]string{"pagedown"}, 20)...)
		return d.HasWidget("Last:")
	})
	d.Press("pagedown")
	time.Sleep(settleDelay)
	watcher := watchOnCard(d, "Last:")

	watcher.measureChange(func() {})
	before := readCPUTime(scope.Process.Pid)
	var delays []float64
	for range count {
		watcher.measureChange(func() {})
		sent := d.OpenAI.Traffic().Deltas
		delays = append(delays, toMillis(time.Since(sent[len(sent)-1].Sent)))
	}
	s := sample{"ms to the screen": computeMedian(delays), "ms of CPU time": toMillis(readCPUTime(scope.Process.Pid)-before) / count}
	d.Press("escape")
	scope.WaitForExit()
	return s
}

// BenchmarkHostileAnswers measures the CPU time that the card needs to lay out worst-case answers of 16 KiB.
func BenchmarkHostileAnswers(b *testing.B) {
	d := testenv.New(b).StartX11(drawDesktop(fullHD))
	var candidates []candidate
	for _, text := range [][2]string{
		{"", markdownSection}, {"", "[a"}, {"", "W"}, {"", "字"}, {"", "*a* "}, {"", "aא"}, {"", "- a\n"}, {"", "[a](http://a.b)"},
		{"```\n", "a\n"}, {"```\n", "\t."}, {"|a|b|\n|-|-|\n", "|" + strings.Repeat("a ", 19) + "|b|\n"},
	} {
		candidates = append(candidates, candidate{fmt.Sprintf("%.14q", text[0]+text[1]), func() sample {
			hold := make(chan struct{})
			d.OpenAI.SetScript(func(s *fakeopenai.Script) {
				s.Hold, s.Answer = hold, text[0]+strings.Repeat(text[1], 16<<10/len(text[1]))
			})
			scope := askOnCard(d)
			d.WaitForWidget("Searched for")
			announced := len(d.Announcements())
			before := readCPUTime(scope.Process.Pid)
			close(hold)
			d.WaitUntil("the answer", func() bool { return strings.Contains(d.Announcements()[announced:], "Answer: ") })
			cpuTime := before
			d.WaitUntil("the card to become idle", func() bool {
				previousCPUTime := cpuTime
				time.Sleep(settleDelay)
				cpuTime = readCPUTime(scope.Process.Pid)
				return cpuTime-previousCPUTime < 10*time.Millisecond
			})
			d.Press("escape")
			scope.WaitForExit()
			return sample{"ms of CPU time": toMillis(cpuTime - before)}
		}})
	}
	runComparison("Laying out 16 KiB of one text, repeated", candidates...)
}
