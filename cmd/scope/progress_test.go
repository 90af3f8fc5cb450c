package main

import (
	"io"
	"strings"
	"testing"

	"scope/launcher/codex"
)

func TestProgressPrinter_TerminalAndPipe(t *testing.T) {
	steps := []codex.Progress{
		{Commentary: "A"},
		{Commentary: "A square."},
		{Commentary: "A square.", Queries: []string{"q"}, Hosts: []string{"a.example", "b.example"}, Text: "It is"},
		{Commentary: "A square.", Queries: []string{"q"}, Hosts: []string{"a.example", "b.example"}, Text: "It is", Reconnecting: true},
		{Commentary: "A square.", Queries: []string{"q"}, Hosts: []string{"a.example", "b.example"}, Text: "Blue"},
	}
	const start = "· Not yet checked: A square.\n· Searching: q\n· Found: a.example, b.example\n"
	for piped, expected := range map[bool]string{
		false: start + "It is\n· Reconnecting\n· That was cut short. The answer begins again.\nBlue, it is.\n",
		true:  start + "· Reconnecting\nBlue, it is.\n",
	} {
		var output strings.Builder
		p := progressPrinter{statusOutput: &output, answerOutput: struct{ io.Writer }{&output}}
		if piped {
			p.answerOutput = io.Discard
		}
		for _, step := range steps {
			p.update(step)
		}
		output.WriteString(p.finish("Blue, it is."))
		if output.String() != expected {
			t.Errorf("piped %t: got %q, expected %q", piped, output.String(), expected)
		}
	}
}
