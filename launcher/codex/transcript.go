package codex

import (
	"slices"
	"strings"

	"scope/launcher/answer"
)

// The values of a message's phase field. Older releases omit the field.
const (
	phaseCommentary    = "commentary"
	phasePartialAnswer = "partial_answer" // a part of the answer, which later messages extend
	phaseFinalAnswer   = "final_answer"
)

const (
	maxCommentaryBytes = 2 << 10
	// MaxVerbatimBytes is the maximum length of a reply that follows a schema.
	MaxVerbatimBytes = 256 << 10
	// maxMessages limits the messages that are displayed, since each one rebuilds the answer.
	maxMessages = 200
)

// A transcript separates the model's messages into commentary and an answer. An interrupted
// message is replaced by the next one of the same phase.
type transcript struct {
	verbatim bool

	commentaryStream, answerStream *answer.Stream
	commentaryDone                 bool     // the first commentary message has ended
	partialAnswers                 []string // the completed messages of phasePartialAnswer
	finalAnswer                    string   // the latest completed message that can end the answer

	messageCount int
	phase        string          // of the current message
	rawText      strings.Builder // of the current message, not sanitized
	activeStream *answer.Stream  // receives the current message, or is nil if that is not displayed
}

func (t *transcript) beginMessage(phase string) {
	t.messageCount++
	t.phase = phase
	t.rawText.Reset()
	t.activeStream = nil
	switch {
	case t.messageCount > maxMessages:
	case t.verbatim:
		t.answerStream = answer.NewVerbatimStream(MaxVerbatimBytes)
		t.activeStream = t.answerStream
	case phase != phasePartialAnswer && phase != phaseFinalAnswer && !t.commentaryDone:
		t.commentaryStream = answer.NewStream(maxCommentaryBytes)
		t.activeStream = t.commentaryStream
	case phase != phaseCommentary:
		t.answerStream = answer.NewStream(answer.MaxBytes)
		for _, partial := range t.partialAnswers {
			t.answerStream.Add(partial + "\n\n")
		}
		t.activeStream = t.answerStream
	}
}

func (t *transcript) appendText(text string) {
	t.rawText.WriteString(text[:min(len(text), MaxVerbatimBytes+1-t.rawText.Len())])
	if t.activeStream != nil {
		t.activeStream.Add(text)
	}
}

func (t *transcript) endMessage() {
	if t.activeStream != nil {
		t.activeStream.End()
		t.commentaryDone = t.commentaryDone || t.activeStream == t.commentaryStream
	}
	text := t.rawText.String()
	switch {
	case t.phase == phaseCommentary:
	case t.phase != phasePartialAnswer || t.verbatim:
		t.finalAnswer = text
	case t.messageCount <= maxMessages && !slices.Contains(t.partialAnswers, text): // a retry repeats the message
		t.partialAnswers = append(t.partialAnswers, text)
	}
	t.activeStream = nil
}

// getRawAnswer joins the completed messages of the answer. The result is not sanitized.
func (t *transcript) getRawAnswer() string {
	return strings.TrimSpace(strings.Join(append(slices.Clone(t.partialAnswers), t.finalAnswer), "\n\n"))
}

func (t *transcript) getCommentary() string { return getStreamText(t.commentaryStream) }
func (t *transcript) getAnswerText() string { return getStreamText(t.answerStream) }

func getStreamText(stream *answer.Stream) string {
	if stream == nil {
		return ""
	}
	return stream.String()
}
