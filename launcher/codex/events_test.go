package codex

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode"

	"scope/launcher/answer"
)

const (
	turnCompleted = `{"type":"turn.completed"}` + "\n"
	searchFields  = `"type":"web_search","call_id":"c1","query":"blue square","results":[{"ref_id":"r","url":"https://example.org/","title":"T"}]`
)

func formatItemCompleted(fields string) string {
	return `{"type":"item.completed","item":{` + fields + "}}\n"
}

func formatMessage(phase, text string) string {
	return formatItemCompleted(`"type":"agent_message","phase":"` + phase + `","text":"` + text + `"`)
}

var eventCases = map[string]struct {
	events, text string
	searched     bool
	err          error
}{
	"a search":                   {formatMessage("commentary", "A square.") + formatItemCompleted(searchFields) + formatMessage("final_answer", "Blue.") + turnCompleted, "Blue.", true, nil},
	"a failed search":            {formatItemCompleted(`"type":"web_search","call_id":"c1","query":"q"`) + formatMessage("final_answer", "Blue.") + turnCompleted, "Blue.", false, nil},
	"a search that only started": {`{"type":"item.started","item":{` + searchFields + "}}\n" + formatMessage("", "Blue.") + turnCompleted, "Blue.", false, nil},
	"two answers":                {formatMessage("", "Draft.") + formatMessage("", "Blue.") + formatMessage("commentary", "Bye.") + turnCompleted, "Blue.", false, nil},
	"unknown lines":              {"warning\n\n[1]\n" + formatItemCompleted(`"type":"error","message":"m"`) + `{"type":"novel"}` + "\n" + formatItemCompleted(`"type":"reasoning","query":7`) + formatMessage("", "Blue.") + turnCompleted, "Blue.", false, nil},
	"only commentary":            {formatMessage("commentary", "A square.") + turnCompleted, "", false, ErrNoAnswer},
	"no end":                     {formatMessage("final_answer", "Blue."), "", false, ErrNoAnswer},
	"a command":                  {formatItemCompleted(`"type":"command_execution"`) + formatMessage("", "Blue.") + turnCompleted, "", false, ToolError("command_execution")},
	"a malformed tool item":      {formatItemCompleted(`"text":7,"type":"file_change"`), "", false, ToolError("file_change")},
	"reviewed calls":             {formatItemCompleted(`"type":"tool_call","tool":"webrun"`) + formatItemCompleted(`"type":"tool_call","tool":"exec"`) + formatMessage("", "Blue.") + turnCompleted, "Blue.", false, nil},
	"an unreviewed call":         {formatItemCompleted(`"type":"tool_call","tool":"apply_patch"`), "", false, ToolError("tool_call apply_patch")},
	"a call with no tool":        {formatItemCompleted(`"type":"tool_call"`), "", false, ToolError("tool_call")},
	"a tool in a new type":       {formatItemCompleted(`"type":"mcp_tool_call","tool":"exec"`), "", false, ToolError("mcp_tool_call exec")},
	"an unknown item":            {formatItemCompleted(`"type":"novel"`) + formatMessage("", "Blue.") + turnCompleted, "", false, ToolError("novel")},
	"an item with no type":       {formatItemCompleted(`"type":7`) + formatMessage("", "Blue.") + turnCompleted, "", false, ToolError("")},
	"a partial answer":           {formatMessage("partial_answer", "One.") + formatMessage("partial_answer", "One.") + formatMessage("final_answer", "Cut.") + formatMessage("final_answer", "Two.") + turnCompleted, "One.\n\nTwo.", false, nil},
	"only a partial answer":      {formatMessage("partial_answer", "One.") + turnCompleted, "One.", false, nil},
	"a failure":                  {`{"type":"turn.failed","error":{"message":"two\n\u001blines"}}`, "", false, TurnError("two lines")},
	"a retry":                    {`{"type":"error","message":"Reconnecting... 2/5 (cut (twice))"}`, "", false, TurnError("cut (twice)")},
}

func readEvents(events string) (answer.RawAnswer, Progress, error) {
	var last Progress
	turn := NewTurn(false, func(p Progress) { last = p })
	rawAnswer, err := turn.ReadEvents(strings.NewReader(events), func(reason TurnError) error { return reason })
	return rawAnswer, last, err
}

func TestTurn_ReadEvents(t *testing.T) {
	for name, expected := range eventCases {
		rawAnswer, _, err := readEvents(expected.events)
		if rawAnswer.Text != expected.text || rawAnswer.Searched != expected.searched || !errors.Is(err, expected.err) {
			t.Errorf("%s: got %+v and %v", name, rawAnswer, err)
		}
	}
	if _, actual, _ := readEvents(eventCases["a search"].events); actual.Commentary != "A square." || !slices.Equal(actual.Queries, []string{"blue square"}) || !slices.Equal(actual.Hosts, []string{"example.org"}) {
		t.Errorf("the progress is %+v", actual)
	}
}

func FuzzEvents(f *testing.F) {
	for _, c := range eventCases {
		f.Add(c.events)
	}
	f.Fuzz(func(t *testing.T, events string) {
		rawAnswer, progress, err := readEvents(events)
		if (err == nil) == (strings.TrimSpace(rawAnswer.Text) == "") || len(rawAnswer.Results) > maxResults || len(progress.Queries) > maxQueries {
			t.Errorf("got %+v and %v", rawAnswer, err)
		}
		displayed := slices.Concat(progress.Queries, progress.Hosts)
		if err != nil {
			displayed = append(displayed, err.Error())
		}
		for _, line := range displayed {
			if strings.ContainsFunc(line, unicode.IsControl) || len(line) > maxDetailBytes+len("…") {
				t.Errorf("%q is not safe to display", line)
			}
		}
	})
}

func TestParseTurnError_RemovesJSONAndHTML(t *testing.T) {
	for message, expected := range map[string]TurnError{
		`{"detail":"Too old."}`: "Too old.",
		`unexpected status 400: {"error":{"message":"No.","code":"c"}}, url: https://example.org`: "unexpected status 400: No.",
		`status 500: {"error":{"code":"server_error"}}, url: wss://example.org`:                   "status 500: server_error" + webSocketSuffix,
		`status 502: {"cut`: "status 502: no reason was given",
		"status 403: <html>\n<script>window._cf_chl_opt={}</script>": "status 403: a page from Cloudflare",
		"status 403: <!DOCTYPE html><p>Filtered":                     "status 403: a web page",
		"must be < 5":                                                "must be < 5",
	} {
		if actual := parseTurnError(message); actual != expected {
			t.Errorf("%q: got %q", message, actual)
		}
	}
}
