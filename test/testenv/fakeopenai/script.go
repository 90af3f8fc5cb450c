package fakeopenai

import (
	"fmt"
	"strings"
	"time"
)

// Object is a JSON object.
type Object = map[string]any

// A Script determines the server's responses. The model sends Commentary, searches for Query unless it is
// empty, and then sends Partial, if set, and Answer.
type Script struct {
	Commentary, Query, Partial, Answer string
	// Results holds the search results. If it is nil, the search fails.
	Results []Object
	// Call replaces the search with another tool call.
	Call Object
	// Until the channel is closed, Hold blocks the answer, HoldSearch the search results, and HoldRefresh a new
	// token.
	Hold, HoldSearch, HoldRefresh chan struct{}

	// Stream sends each message word by word before it is sent whole.
	Stream bool
	// Deltas, if set, are streamed instead of the answer's words.
	Deltas []string
	// Pause blocks the streamed answer until it is closed, after the first delta that completes PauseAfter.
	Pause      chan struct{}
	PauseAfter string
	Latency    Latency

	// Status and Body, if set, are the response to every model request.
	Status int
	Body   string
	// DropConnection drops the connection in the middle of the answer.
	DropConnection bool
	// IncompleteReason, if set, ends the answer with a response.incomplete event for that reason.
	IncompleteReason string
	// MaxFaultCount, if nonzero, limits how many requests Status or Cut applies to. Later requests succeed.
	MaxFaultCount int
	// OnlyModel, if set, restricts Status to requests for that model.
	OnlyModel string
	// NoWebSocket, if nonzero, is the HTTP status that rejects a WebSocket upgrade.
	NoWebSocket int
	// ProxyAuthorization is the Proxy-Authorization header that the proxy requires.
	ProxyAuthorization string
	// Files maps a host and path to a file to serve, and Replies to a fixed reply.
	Files   map[string]string
	Replies map[string]Reply
	// HoldFile blocks the second half of a file until it is closed.
	HoldFile chan struct{}
}

// A Reply is a fixed HTTP response.
type Reply struct {
	Status int
	Body   string
}

// A Latency holds the server's simulated latencies. The zero value adds none.
type Latency struct {
	// Request is the delay before each response, and Catalog the delay before the model catalog.
	Request, Catalog time.Duration
	// Word is the interval between two deltas.
	Word time.Duration
}

// DefaultScript searches once and cites one result.
func DefaultScript() Script {
	return Script{
		Commentary: "I see a colour gradient.",
		Query:      "colour gradient",
		Results:    []Object{NewSearchResult(0, "Gradients", "https://example.org/gradients")},
		Answer:     "It is a **scripted** gradient, says [Gradients](https://example.org/gradients).",
	}
}

// UseLiveLatency is for [Server.SetScript]. It streams an answer of 150 words, the first
// of which is "Scripted", at about the speed of the live service.
func UseLiveLatency(s *Script) {
	s.Stream = true
	s.Latency = Latency{Request: 100 * time.Millisecond, Catalog: time.Second, Word: time.Second / 25}
	s.Answer = "Scripted " + strings.Repeat("words about the picture follow one another here. ", 18) +
		"That is all, says [Gradients](https://example.org/gradients)."
}

// NewSearchResult returns the n-th result of a search.
func NewSearchResult(n int, title, url string) Object {
	return Object{"type": "text_result", "ref_id": fmt.Sprint("turn0search", n), "title": title, "url": url, "snippet": title}
}

// PauseAnswer sets a script that streams first, and then streams rest once release is called.
func (server *Server) PauseAnswer(first, rest string) (release func()) {
	pause := make(chan struct{})
	server.SetScript(func(s *Script) {
		s.Answer = first + rest
		s.Stream = true
		s.Deltas = append(splitWords(first), splitWords(rest)...)
		s.Pause = pause
		s.PauseAfter = first
	})
	return func() { close(pause) }
}

func splitWords(text string) []string { return strings.SplitAfter(text, " ") }
