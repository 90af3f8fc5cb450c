package codex

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"scope/launcher/answer"
	"scope/launcher/sanitize"
)

const (
	maxLineBytes   = 4 << 20
	maxOutputBytes = 32 << 20
	maxResults     = 500
	maxQueries     = 20
	maxHosts       = 12
	maxDetailBytes = 400 // of a query or an error message
)

// The errors of [Turn.ReadEvents], besides [TurnError] and [ToolError].
var (
	ErrTooMuchOutput = errors.New("too much output")
	ErrNoAnswer      = errors.New("no answer")
)

// A ToolError names a tool or an item type that is not allowed in a protected search.
type ToolError string

func (e ToolError) Error() string { return string(e) }

// Progress is the state of a running search. All of its text is sanitized. Commentary and Text
// only grow, except that they restart after a dropped connection.
type Progress struct {
	// Commentary is the model's first message, in Markdown, written before any web search.
	Commentary string
	Queries    []string
	// Hosts lists the hosts of the search results so far.
	Hosts []string
	// Text is the answer so far, as Markdown. The final answer replaces it.
	Text string
	// Reconnecting is set while Codex retries after a dropped connection or a server error.
	Reconnecting bool
	// Auditing is set while the search waits for a slow tool audit. Nothing has been sent to that Codex.
	Auditing bool
	// Streaming is set once the log has delivered a text delta.
	Streaming bool
}

// A Turn tracks the response to one question, from Codex's events on stdout and its log on
// stderr. Only the events determine the answer. The log provides earlier progress and
// failures.
type Turn struct {
	onProgress func(Progress)
	fatal      chan TurnError

	mu              sync.Mutex
	rawAnswer       answer.RawAnswer
	eventTranscript transcript // built from stdout
	logTranscript   transcript // built from stderr
	progress        Progress
}

// NewTurn returns a turn that calls onProgress, never concurrently, when its progress changes.
// If verbatim is set, each message is data rather than Markdown, and replaces the previous
// one.
func NewTurn(verbatim bool, onProgress func(Progress)) *Turn {
	return &Turn{onProgress: onProgress, fatal: make(chan TurnError, 1), eventTranscript: transcript{verbatim: verbatim}, logTranscript: transcript{verbatim: verbatim}}
}

// Fatal returns a channel that receives a logged failure that a retry cannot fix. Codex
// retries it anyway, and prints no event for its first retry over a WebSocket.
func (t *Turn) Fatal() <-chan TurnError { return t.fatal }

// StopProgress guarantees that onProgress is not called after it returns.
func (t *Turn) StopProgress() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.onProgress = func(Progress) {}
}

type event struct {
	Type    string
	Message string
	Error   struct{ Message string }
	Item    item
}

type item struct {
	Type, Tool, Text, Phase, Query, Message string
	CallID                                  string `json:"call_id"`
	Action                                  struct {
		URL     string
		Queries []string
	}
	Results []answer.SearchResult
}

// ReadEvents reads JSON events until the turn ends. It ignores unknown lines, fields and event
// types, but fails with a [ToolError] on an unknown item type. onRetry is called with the
// reason before Codex retries a request, and can end the turn by returning an error.
func (t *Turn) ReadEvents(events io.Reader, onRetry func(TurnError) error) (answer.RawAnswer, error) {
	limited := &io.LimitedReader{R: events, N: maxOutputBytes}
	scanner := bufio.NewScanner(limited)
	scanner.Buffer(nil, maxLineBytes)
	for scanner.Scan() {
		var e event
		_ = json.Unmarshal(scanner.Bytes(), &e) // a field of the wrong type leaves the others intact

		hasItem := e.Item.Type != "" || strings.HasPrefix(e.Type, "item.")
		switch {
		case hasItem && !e.Item.isAllowed():
			return answer.RawAnswer{}, ToolError(sanitize.Line(e.Item.Type+" "+e.Item.Tool, 60))
		case e.Type == "item.completed":
			t.updateProgress(func() { t.addItemLocked(e.Item) })
		case e.Type == "error" && strings.HasPrefix(e.Message, "Reconnecting"):
			_, reason, _ := strings.Cut(strings.TrimSuffix(e.Message, ")"), "(")
			if err := onRetry(parseTurnError(reason)); err != nil {
				return answer.RawAnswer{}, err
			}
			t.updateProgress(func() { t.progress.Reconnecting = true })
		case e.Type == "turn.failed":
			return answer.RawAnswer{}, parseTurnError(e.Error.Message)
		case e.Type == "turn.completed":
			return t.buildAnswer()
		}
	}
	if limited.N == 0 || errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return answer.RawAnswer{}, ErrTooMuchOutput
	}
	return answer.RawAnswer{}, ErrNoAnswer
}

func (t *Turn) buildAnswer() (answer.RawAnswer, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rawAnswer.Text = t.eventTranscript.getRawAnswer()
	if strings.TrimSpace(t.rawAnswer.Text) == "" {
		return answer.RawAnswer{}, ErrNoAnswer
	}
	return t.rawAnswer, nil
}

// updateProgress calls change with t.mu held, and then onProgress if the progress differs.
func (t *Turn) updateProgress(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := t.progress
	change()
	t.progress.Commentary = t.getLatestTextLocked((*transcript).getCommentary)
	t.progress.Text = t.getLatestTextLocked((*transcript).getAnswerText)
	if !t.progress.equal(before) {
		t.onProgress(t.progress)
	}
}

// getLatestTextLocked returns getText of the log transcript, or of the event transcript if
// that is ahead or nothing has streamed. The two arrive on separate pipes, in no fixed order.
func (t *Turn) getLatestTextLocked(getText func(*transcript) string) string {
	eventTranscript, logTranscript := getText(&t.eventTranscript), getText(&t.logTranscript)
	if !t.progress.Streaming || (logTranscript != "" && strings.HasPrefix(eventTranscript, logTranscript)) {
		return eventTranscript
	}
	return logTranscript
}

// equal compares Queries and Hosts by length, since they are append-only.
func (p Progress) equal(q Progress) bool {
	return p.Commentary == q.Commentary && p.Text == q.Text && p.Reconnecting == q.Reconnecting &&
		len(p.Queries) == len(q.Queries) && len(p.Hosts) == len(q.Hosts)
}

func (t *Turn) addItemLocked(it item) {
	switch it.Type {
	case "agent_message":
		t.eventTranscript.beginMessage(it.Phase)
		t.eventTranscript.appendText(it.Text)
		t.eventTranscript.endMessage()
	case "web_search":
		t.addSearchLocked(it)
	default:
		// A workspace policy overrides --web-search=live, and Codex continues with a warning.
		t.rawAnswer.LiveSearchDisabled = t.rawAnswer.LiveSearchDisabled || strings.Contains(it.Message, "`web_search_mode` is disallowed")
		return
	}
	t.progress.Reconnecting = false
}

func (t *Turn) addSearchLocked(it item) {
	switch {
	case it.CallID == "" && it.Results == nil: // an old release, which reports neither results nor failed searches
		t.rawAnswer.Searched = true
	case it.isFailedSearch():
		t.rawAnswer.SearchFailed = true
		t.addResultsLocked(nil)
	default:
		t.rawAnswer.Searched = true
		t.addResultsLocked(it.Results)
	}
	queries := it.Action.Queries
	if len(queries) == 0 {
		queries = []string{it.Query}
	}
	for _, query := range queries {
		t.progress.Queries = appendUnique(t.progress.Queries, sanitize.Line(query, maxDetailBytes), maxQueries)
	}
}

// isFailedSearch reports whether a search has no results field, or a page failed to open. Such
// a page has one result, an error with no URL.
func (it item) isFailedSearch() bool {
	hasURL := slices.ContainsFunc(it.Results, func(r answer.SearchResult) bool { return r.URL != "" })
	return it.Results == nil || (it.Action.URL != "" && !hasURL)
}

func (t *Turn) addResultsLocked(results []answer.SearchResult) {
	if t.rawAnswer.Results == nil {
		t.rawAnswer.Results = []answer.SearchResult{}
	}
	for _, result := range results[:min(len(results), maxResults-len(t.rawAnswer.Results))] {
		t.rawAnswer.Results = append(t.rawAnswer.Results, result)
		if link, ok := answer.ParseLink(result.URL); ok {
			t.progress.Hosts = appendUnique(t.progress.Hosts, link.Host(), maxHosts)
		}
	}
}

// appendUnique appends text unless it is empty, is already in list, or list has limit
// elements. It copies list, which onProgress may have retained.
func appendUnique(list []string, text string, limit int) []string {
	if text == "" || len(list) == limit || slices.Contains(list, text) {
		return list
	}
	return append(slices.Clip(list), text)
}
