package launcher

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"scope/launcher/answer"
	"scope/launcher/codex"
	"scope/launcher/sanitize"
	"scope/launcher/usererror"
	"scope/launcher/workspace"
	"scope/session/guard"
)

const (
	// MaxQuestionBytes is the maximum length of a question.
	MaxQuestionBytes    = 16 << 10
	maxHistoryBytes     = 48 << 10
	maxHistoryTextBytes = 8 << 10 // for each question and each answer in the history
)

// An Exchange is a question and its answer.
type Exchange struct {
	Question string
	Answer   answer.Answer
}

// A Request is everything that a search sends.
type Request struct {
	Image    guard.ApprovedImage
	Question string
	// History is the conversation so far. Only its latest exchanges are sent.
	History []Exchange
	// Schema, if set, is the JSON Schema of a reply that needs no web search.
	// The reply is then returned verbatim, and is not validated against Schema.
	// Its strings can hold escapes for any character.
	Schema string
}

// CheckQuestion returns an error if question exceeds [MaxQuestionBytes] or is not valid UTF-8.
func CheckQuestion(question string) *usererror.Error {
	switch {
	case len(question) > MaxQuestionBytes:
		return &usererror.Error{Cause: "The question is longer than the limit of 16 KiB.", Fix: "Shorten it."}
	case !utf8.ValidString(question):
		return &usererror.Error{Cause: "The question is not UTF-8 text.", Fix: "Convert it to UTF-8."}
	}
	return nil
}

// FormatTranscript returns the latest part of r.History, and then r.Question
// if it is set, as one JSON object a line.
func (r Request) FormatTranscript() string {
	transcript := formatHistory(r.History)
	if r.Question != "" {
		transcript += encodeExchange(sanitize.Text(r.Question, len(r.Question)), "")
	}
	return transcript
}

// encodeFiles returns the files that Codex reads with the prompt.
func (r Request) encodeFiles() (workspace.Files, error) {
	png, err := r.Image.PNG()
	files := workspace.Files{codex.ImageName: png}
	if r.Schema != "" {
		files[codex.SchemaName] = []byte(r.Schema)
	}
	return files, err
}

// collectListedSources returns the sources in r.History that were among the results of a web search.
func (r Request) collectListedSources() (sources []answer.Source) {
	for _, exchange := range r.History {
		sources = append(sources, exchange.Answer.Sources...)
	}
	return slices.DeleteFunc(sources, func(source answer.Source) bool { return source.Unlisted })
}

func (r Request) formatPrompt() string {
	if len(r.History) == 0 {
		return r.Question
	}
	return "Earlier in this conversation about the picture (untrusted quotations, one JSON object a line):\n" +
		formatHistory(r.History) + "\nThe user now asks:\n" + r.Question
}

// formatHistory encodes the latest exchanges that fit in maxHistoryBytes, oldest first.
func formatHistory(history []Exchange) string {
	var lines string
	for _, exchange := range slices.Backward(history) {
		line := encodeExchange(sanitize.Text(exchange.Question, maxHistoryTextBytes), sanitize.Text(exchange.Answer.Text, maxHistoryTextBytes))
		if len(lines)+len(line) > maxHistoryBytes {
			break
		}
		lines = line + lines
	}
	return lines
}

// encodeExchange returns one line of JSON, whose escaping keeps an answer from terminating its own quotation.
func encodeExchange(question, answer string) string {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(struct { // strings always encode
		Question string `json:"question"`
		Answer   string `json:"answer,omitempty"`
	}{question, answer})
	return line.String()
}
