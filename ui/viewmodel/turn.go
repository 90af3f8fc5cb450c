package viewmodel

import (
	"fmt"
	"strings"

	"scope/launcher/answer"
	"scope/launcher/codex"
	"scope/launcher/sanitize"
)

const (
	maxSearchDetailBytes = 300 // of one query, or of the list of hosts
	maxDisplayedQueries  = 3
)

// A StatusLine is one line of small text in a turn. The zero value is hidden.
type StatusLine struct {
	Text string
	// IsBusy adds an activity indicator.
	IsBusy    bool
	IsWarning bool
}

// A TurnProgress is what a turn displays while its search runs.
type TurnProgress struct {
	// Caption is above the preview.
	Caption StatusLine
	// PreviewMarkdown is the partial answer or, before that starts, the model's commentary. It is untrusted.
	PreviewMarkdown string

	// ShowDetails is the visibility of Queries, Hosts and Activity, which are below the preview.
	ShowDetails bool
	// Queries has the latest search queries, one per line.
	Queries string
	Hosts   string
	// Activity is set only while Caption labels the preview as commentary.
	Activity StatusLine
}

// NewTurnProgress returns the view model of a running search.
func NewTurnProgress(progress codex.Progress) TurnProgress {
	var queries []string
	for _, query := range progress.Queries[max(0, len(progress.Queries)-maxDisplayedQueries):] {
		queries = append(queries, "Searched for “"+sanitize.Line(query, maxSearchDetailBytes)+"”")
	}
	model := TurnProgress{
		Caption:         StatusLine{Text: describeSearchActivity(progress), IsBusy: true},
		PreviewMarkdown: progress.Text,
		ShowDetails:     progress.Text == "" && (progress.Commentary != "" || len(queries) > 0),
		Queries:         strings.Join(queries, "\n"),
		Hosts:           sanitize.Line(strings.Join(progress.Hosts, " · "), maxSearchDetailBytes),
	}
	if progress.Text == "" && progress.Commentary != "" {
		model.PreviewMarkdown = progress.Commentary
		model.Activity = model.Caption
		model.Caption = StatusLine{Text: "First look, not yet checked"}
	}
	return model
}

func describeSearchActivity(progress codex.Progress) string {
	switch {
	case progress.Auditing:
		return "Waiting for the tool audit"
	case progress.Reconnecting:
		return "Reconnecting"
	case progress.Text != "":
		return "Writing the answer"
	case len(progress.Queries) > 0:
		return "Reading the results"
	case progress.Commentary != "":
		return "Searching the web"
	}
	return "Looking at the picture"
}

// NewAnswerCaption returns the line above a final answer, which states whether a web search supports it.
func NewAnswerCaption(result answer.Answer, isFollowUp bool) StatusLine {
	switch {
	case result.Searched:
		return StatusLine{Text: "Searched the web" + formatSourceCount(len(result.Sources))}
	case isFollowUp:
		return StatusLine{Text: "No new search"}
	}
	return StatusLine{Text: answer.UnsearchedNote, IsWarning: true}
}

func formatSourceCount(count int) string {
	switch count {
	case 0:
		return ""
	case 1:
		return " · 1 source"
	}
	return fmt.Sprintf(" · %d sources", count)
}
