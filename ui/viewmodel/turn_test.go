package viewmodel

import (
	"testing"

	"scope/launcher/answer"
	"scope/launcher/codex"
)

func TestNewTurnProgress_Phases(t *testing.T) {
	newBusyLine := func(text string) StatusLine { return StatusLine{Text: text, IsBusy: true} }
	for _, test := range []struct {
		progress codex.Progress
		expected TurnProgress
	}{
		{codex.Progress{}, TurnProgress{Caption: newBusyLine("Looking at the picture")}},
		{codex.Progress{Auditing: true}, TurnProgress{Caption: newBusyLine("Waiting for the tool audit")}},
		{codex.Progress{Commentary: "A bird"}, TurnProgress{
			Caption: StatusLine{Text: "First look, not yet checked"}, PreviewMarkdown: "A bird", ShowDetails: true, Activity: newBusyLine("Searching the web"),
		}},
		{codex.Progress{Queries: []string{"a", "b", "c", "d\ne"}, Hosts: []string{"a.example", "b.example"}}, TurnProgress{
			Caption: newBusyLine("Reading the results"), ShowDetails: true,
			Queries: "Searched for “b”\nSearched for “c”\nSearched for “d e”", Hosts: "a.example · b.example",
		}},
		{codex.Progress{Commentary: "A bird", Text: "A wren"}, TurnProgress{Caption: newBusyLine("Writing the answer"), PreviewMarkdown: "A wren"}},
		{codex.Progress{Text: "A wren", Reconnecting: true}, TurnProgress{Caption: newBusyLine("Reconnecting"), PreviewMarkdown: "A wren"}},
	} {
		if actual := NewTurnProgress(test.progress); actual != test.expected {
			t.Errorf("NewTurnProgress(%+v) = %+v, expected %+v", test.progress, actual, test.expected)
		}
	}
}

func TestNewAnswerCaption_WarnsOnlyForUnsearchedFirstAnswer(t *testing.T) {
	for _, test := range []struct {
		result     answer.Answer
		isFollowUp bool
		expected   StatusLine
	}{
		{answer.Answer{Searched: true}, false, StatusLine{Text: "Searched the web"}},
		{answer.Answer{Searched: true, Sources: make([]answer.Source, 1)}, false, StatusLine{Text: "Searched the web · 1 source"}},
		{answer.Answer{Searched: true, Sources: make([]answer.Source, 2)}, true, StatusLine{Text: "Searched the web · 2 sources"}},
		{answer.Answer{}, true, StatusLine{Text: "No new search"}},
		{answer.Answer{}, false, StatusLine{Text: answer.UnsearchedNote, IsWarning: true}},
	} {
		if actual := NewAnswerCaption(test.result, test.isFollowUp); actual != test.expected {
			t.Errorf("caption = %+v, expected %+v", actual, test.expected)
		}
	}
}
