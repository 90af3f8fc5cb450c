package main

import (
	"fmt"
	"io"
	"strings"

	"scope/launcher/codex"
)

const auditMessage = "Checking the tools of this Codex, which is done once. Ctrl+C cancels."

// A progressPrinter prints the progress of a search. It only appends, so it needs no
// escape sequences and works at any terminal width. An output that is not a terminal must
// be io.Discard.
type progressPrinter struct {
	// statusOutput receives status lines, and answerOutput the streamed answer.
	statusOutput, answerOutput io.Writer

	previous       codex.Progress
	openLineOutput io.Writer // the output whose last line has no newline yet, or nil
}

func (p *progressPrinter) update(current codex.Progress) {
	if current.Auditing && !p.previous.Auditing {
		p.printStatus(auditMessage)
	}
	if current.Reconnecting && !p.previous.Reconnecting {
		p.printStatus("Reconnecting")
	}
	p.printCommentary(current.Commentary)
	for _, query := range getNewItems(current.Queries, p.previous.Queries) {
		p.printStatus("Searching: " + query)
	}
	if hosts := getNewItems(current.Hosts, p.previous.Hosts); len(hosts) > 0 {
		p.printStatus("Found: " + strings.Join(hosts, ", "))
	}
	p.printAnswerText(current.Text)
	p.previous = current
}

func (p *progressPrinter) printCommentary(commentary string) {
	suffix, isExtension := strings.CutPrefix(commentary, p.previous.Commentary)
	switch {
	case commentary == "" || commentary == p.previous.Commentary:
	case isExtension && p.openLineOutput == p.statusOutput && p.previous.Commentary != "":
		p.write(p.statusOutput, suffix)
	default:
		p.endLine()
		p.write(p.statusOutput, "· Not yet checked: "+commentary)
	}
}

func (p *progressPrinter) printAnswerText(text string) {
	suffix, isExtension := strings.CutPrefix(text, p.previous.Text)
	if !isExtension && p.answerOutput != io.Discard {
		p.printStatus("That was cut short. The answer begins again.")
		suffix = text
	}
	if suffix != "" {
		p.write(p.answerOutput, suffix)
	}
}

// finish ends the progress output, and returns the part of the final text that remains to be printed.
func (p *progressPrinter) finish(text string) (rest string) {
	if p.answerOutput == io.Discard {
		p.endLine()
		return text + "\n"
	}
	p.printAnswerText(text)
	p.endLine()
	return ""
}

func (p *progressPrinter) printStatus(message string) {
	p.endLine()
	fmt.Fprintln(p.statusOutput, "·", message)
}

func (p *progressPrinter) write(output io.Writer, text string) {
	if p.openLineOutput != output {
		p.endLine()
	}
	fmt.Fprint(output, text)
	p.openLineOutput = output
}

func (p *progressPrinter) endLine() {
	if p.openLineOutput != nil {
		fmt.Fprintln(p.openLineOutput)
		p.openLineOutput = nil
	}
}

// getNewItems returns the items of current beyond the length of previous. current is
// shorter only if the search has restarted.
func getNewItems(current, previous []string) []string {
	return current[min(len(previous), len(current)):]
}
