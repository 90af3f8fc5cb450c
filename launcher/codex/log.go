package codex

import (
	"bytes"
	"encoding/json"
	"strings"
	"sync"
)

// LogFilter is the environment entry that makes Codex log each server event, over a WebSocket
// or HTTPS. Streaming needs it, because `codex exec --json` prints only complete messages.
const LogFilter = "RUST_LOG=error,tungstenite::protocol=trace,tungstenite::protocol::frame=off,codex_api::sse::responses=trace"

const (
	maxLogLineBytes      = 512 << 10
	maxStartupErrorBytes = 2 << 10
)

// A Log is an [io.Writer] that parses Codex's standard error. That format is not stable, so
// unrecognized lines are ignored. The zero value is ready to use.
type Log struct {
	mu           sync.Mutex
	line         []byte // the incomplete line, truncated to maxLogLineBytes
	turn         *Turn
	messageID    string // of the latest message to start
	startupError []byte
}

// Attach sends the messages that are logged from now on to turn.
func (l *Log) Attach(turn *Turn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.turn = turn
}

// StartupError returns the lines, other than log records and warnings, that Codex printed
// before the model's first message. They explain a failure to start.
func (l *Log) StartupError() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.TrimSpace(string(l.startupError))
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for part := range bytes.Lines(p) {
		l.line = append(l.line, part[:min(len(part), maxLogLineBytes-len(l.line))]...)
		if part[len(part)-1] == '\n' {
			l.parseLineLocked(l.line)
			l.line = l.line[:0]
		}
	}
	return len(p), nil
}

// parseLineLocked parses a line such as
//
//	2027-01-04T16:19:18.294004Z TRACE tungstenite::protocol: Received message {"delta":"See.",…}
//
// Some releases also log their requests, which contain the question. Those lines must be ignored.
func (l *Log) parseLineLocked(line []byte) {
	prefix, _, _ := bytes.Cut(line, []byte("{"))
	isEvent := bytes.HasSuffix(prefix, []byte(": Received message ")) || bytes.HasSuffix(prefix, []byte(": SSE event: "))
	hasTimestamp := line[0] >= '0' && line[0] <= '9'
	isWarning := len(line) > len("warning") && bytes.EqualFold(line[:len("warning")], []byte("warning"))
	switch {
	case isEvent && l.turn != nil:
		l.handleEventLocked(line[len(prefix):])
	case !isEvent && !hasTimestamp && !isWarning && l.messageID == "":
		l.startupError = append(l.startupError, line[:min(len(line), maxStartupErrorBytes-len(l.startupError))]...)
	}
}

func (l *Log) handleEventLocked(data []byte) {
	var e struct {
		Type, Delta string
		ItemID      string `json:"item_id"`
		Item        struct{ ID, Type, Phase string }
		Response    struct {
			IncompleteDetails struct{ Reason string } `json:"incomplete_details"`
		}
	}
	_ = json.Unmarshal(data, &e) // a field of the wrong type leaves the others intact
	t := l.turn
	switch {
	case e.Type == "response.output_item.added" && e.Item.Type == "message":
		l.messageID = e.Item.ID
		t.updateProgress(func() { t.logTranscript.beginMessage(e.Item.Phase) })
	case e.Type == "response.output_text.delta" && e.ItemID == l.messageID:
		t.updateProgress(func() {
			t.logTranscript.appendText(e.Delta)
			t.progress.Streaming = true
			t.progress.Reconnecting = false
		})
	case e.Type == "response.output_item.done" && e.Item.Type == "message" && e.Item.ID == l.messageID:
		t.updateProgress(t.logTranscript.endMessage)
	case e.Type == "response.incomplete" && e.Response.IncompleteDetails.Reason == contentFilterReason:
		select {
		case t.fatal <- incompletePrefix + contentFilterReason:
		default:
		}
	}
}
