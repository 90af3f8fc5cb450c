package codex

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"scope/launcher/answer"
)

const logPrefix = "2027-01-04T16:19:18.294004Z TRACE tungstenite::protocol: Received message "

func formatMessageStart(id, phase string) string {
	return logPrefix + `{"type":"response.output_item.added","item":{"type":"message","id":"` + id + `","phase":"` + phase + `"}}` + "\n"
}

func formatMessageEnd(id string) string {
	return logPrefix + `{"type":"response.output_item.done","item":{"type":"message","id":"` + id + `"}}` + "\n"
}

func formatDeltas(id string, chunks ...string) (lines string) {
	for _, chunk := range chunks {
		quoted, _ := json.Marshal(chunk)
		lines += logPrefix + `{"type":"response.output_text.delta","item_id":"` + id + `","delta":` + string(quoted) + "}\n"
	}
	return lines
}

// Each step is one progress report, formatted as "commentary|text".
var logCases = map[string]struct {
	log   string
	steps []string
}{
	"commentary and an answer": {
		formatMessageStart("a", phaseCommentary) + formatDeltas("a", "A ", "square.") + formatMessageEnd("a") + formatMessageStart("b", phaseCommentary) + formatDeltas("b", "More.") + formatMessageEnd("b") +
			formatMessageStart("c", phaseFinalAnswer) + formatDeltas("c", "It is", " blue."),
		[]string{"A|", "A square.|", "A square.|It is", "A square.|It is blue."},
	},
	"no phases":      {formatMessageStart("a", "") + formatDeltas("a", "One") + formatMessageEnd("a") + formatMessageStart("b", "") + formatDeltas("b", "Two"), []string{"One|", "One|Two"}},
	"a split marker": {formatMessageStart("a", phaseFinalAnswer) + formatDeltas("a", "Blue \ue200ci", "te\ue202turn0", "search0\ue201."), []string{"|Blue", "|Blue."}},
	"a dropped connection": {
		formatMessageStart("a", phasePartialAnswer) + formatDeltas("a", "Kept.") + formatMessageEnd("a") + formatMessageStart("b", phaseFinalAnswer) + formatDeltas("b", "Lost") +
			formatMessageStart("c", phaseFinalAnswer) + formatDeltas("b", "Late") + formatDeltas("c", "New"),
		[]string{"|Kept.", "|Kept.\n\nLost", "|Kept.", "|Kept.\n\nNew"},
	},
	"HTTPS": {strings.ReplaceAll(formatMessageStart("a", phaseFinalAnswer)+formatDeltas("a", "Blue"), "Received message", "SSE event:"), []string{"|Blue"}},
	"a logged request": {
		formatMessageStart("a", phaseFinalAnswer) + "2027 TRACE tungstenite::protocol: Sending frame: Frame { payload: " + formatDeltas("a", "Planted"), nil,
	},
	"a long line": {formatMessageStart("a", phaseFinalAnswer) + formatDeltas("a", strings.Repeat("x", maxLogLineBytes), "Blue"), []string{"|Blue"}},
}

func newAttachedLog(verbatim bool) (turn *Turn, log *Log, reports *[]Progress) {
	reports = new([]Progress)
	turn = NewTurn(verbatim, func(p Progress) { *reports = append(*reports, p) })
	log = new(Log)
	log.Attach(turn)
	return turn, log, reports
}

func formatReports(reports []Progress) (steps []string) {
	for _, p := range reports {
		steps = append(steps, p.Commentary+"|"+p.Text)
	}
	return steps
}

func TestLog_ReportsProgress(t *testing.T) {
	for name, expected := range logCases {
		_, log, reports := newAttachedLog(false)
		for chunk := range slices.Chunk([]byte(expected.log), 7) {
			_, _ = log.Write(chunk)
		}
		if actual := formatReports(*reports); !slices.Equal(actual, expected.steps) {
			t.Errorf("%s: got %.200q, expected %q", name, actual, expected.steps)
		}
	}
}

func TestTurn_AnswerIgnoresLog(t *testing.T) {
	turn, log, _ := newAttachedLog(false)
	_, _ = io.WriteString(log, formatMessageStart("a", phasePartialAnswer)+formatDeltas("a", "Only logged.")+formatMessageEnd("a"))
	if rawAnswer, err := turn.ReadEvents(strings.NewReader(formatMessage(phaseFinalAnswer, "Printed.")+turnCompleted), nil); err != nil || rawAnswer.Text != "Printed." {
		t.Errorf("got %+v and %v", rawAnswer, err)
	}
}

func TestTurn_LateLogDoesNotRewindProgress(t *testing.T) {
	turn, log, reports := newAttachedLog(false)
	_, _ = turn.ReadEvents(strings.NewReader(formatMessage(phaseCommentary, "A square.")), nil)
	_, _ = io.WriteString(log, formatMessageStart("a", phaseCommentary)+formatDeltas("a", "A ", "square."))
	turn.StopProgress()
	_, _ = io.WriteString(log, formatMessageStart("b", phaseFinalAnswer)+formatDeltas("b", "Muted."))
	if actual := formatReports(*reports); !slices.Equal(actual, []string{"A square.|"}) {
		t.Errorf("got %q", actual)
	}
}

func TestTurn_VerbatimMessageReplacesPrevious(t *testing.T) {
	_, log, reports := newAttachedLog(true)
	_, _ = io.WriteString(log, formatMessageStart("a", phaseCommentary)+formatDeltas("a", "{}")+formatMessageEnd("a")+formatMessageStart("b", phaseFinalAnswer)+formatDeltas("b", `["【1†`, `】"]`))
	if actual := formatReports(*reports); !slices.Equal(actual, []string{"|{}", "|", `|["【1†`, `|["【1†】"]`}) {
		t.Errorf("got %q", actual)
	}
}

func TestLog_StartupErrorExcludesLogRecords(t *testing.T) {
	var log Log
	_, _ = io.WriteString(&log, "Warning: old flag\n"+formatDeltas("a", "private")+"2027-01-04T16:19:18Z ERROR private\nError: bad flag\n")
	if actual := log.StartupError(); actual != "Error: bad flag" {
		t.Errorf("got %q", actual)
	}
}

func FuzzLog(f *testing.F) {
	for _, c := range logCases {
		f.Add(c.log[:min(len(c.log), 2000)], "\x1b[2J\u202e\ue200")
	}
	f.Fuzz(func(t *testing.T, lines, chunk string) {
		_, log, reports := newAttachedLog(false)
		_, _ = io.WriteString(log, lines+formatDeltas("a", chunk))
		isUnsafe := func(r rune) bool {
			return (unicode.IsControl(r) && r != '\n' && r != '\t') || strings.ContainsRune("\u202e\u2066\ue200\ue201\ue202", r)
		}
		for _, step := range formatReports(*reports) {
			if strings.ContainsFunc(step, isUnsafe) || !utf8.ValidString(step) || len(step) > answer.MaxBytes+2*maxCommentaryBytes {
				t.Errorf("%q is not safe to display", step)
			}
		}
	})
}

func BenchmarkLog_OneByteDeltas(b *testing.B) {
	lines := []byte(formatMessageStart("a", phaseFinalAnswer) + strings.Repeat(formatDeltas("a", "x"), answer.MaxBytes))
	for b.Loop() {
		var log Log
		log.Attach(NewTurn(false, func(Progress) {}))
		_, _ = log.Write(lines)
	}
}
