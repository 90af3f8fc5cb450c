package markup

import (
	"fmt"
	"strings"

	"scope/launcher/answer"
)

// A textStyle is a bit set. Bit i selects styleTags[i].
type textStyle int

const (
	bold textStyle = 1 << iota
	italic
	monospace
)

// styleTags holds the opening and closing tag of each style.
var styleTags = [][2]string{
	{"<b>", "</b>"},
	{"<i>", "</i>"},
	{`<span face="monospace" size="92%" background="#808890" bgalpha="16%">`, "</span>"},
}

// citationMarkup formats a citation number. Its color is legible in both the light and the dark theme.
const citationMarkup = `<span size="80%%" rise="1500" weight="bold" foreground="#4c82ee">%s</span>`

// A textRun is text in one style or, if sourceNumber is positive, a citation.
type textRun struct {
	text         string
	style        textStyle
	sourceNumber int
}

// splitIntoLabels distributes runs over as few labels as the limits allow. It returns at least one Text.
func splitIntoLabels(runs []textRun) []Text {
	var parts []Text
	var label labelBuilder
	for _, run := range runs {
		if len(label.citations) == maxCitations {
			parts = append(parts, label.buildText())
			label = labelBuilder{continues: true}
		}
		for {
			end := label.reserveText(run.text)
			label.appendRun(textRun{text: run.text[:end], style: run.style, sourceNumber: run.sourceNumber})
			if end == len(run.text) {
				break
			}
			parts = append(parts, label.buildText())
			rest, atLineEnd := strings.CutPrefix(run.text[end:], "\n")
			label = labelBuilder{continues: !atLineEnd}
			run.text = rest
		}
	}
	return append(parts, label.buildText())
}

// A labelBuilder accumulates the runs of one label.
type labelBuilder struct {
	markup, plain strings.Builder
	continues     bool
	citations     []Citation

	displayedBytes int // includes citation numbers
	newlineCount   int
	unbrokenRunes  int // runes since the last line break opportunity
}

// reserveText counts text against the label's limits, and returns how many bytes of it fit.
func (l *labelBuilder) reserveText(text string) int {
	for i, r := range text {
		l.unbrokenRunes++
		if r == '\n' {
			l.newlineCount++
		}
		if r == '\n' || r == ' ' || (answer.IsSpaceless(r) && isWordRune(r)) {
			l.unbrokenRunes = 0
		}
		switch {
		case l.unbrokenRunes > maxUnbrokenRunes, l.newlineCount >= maxLabelLines:
			return i
		case l.displayedBytes+i+len(string(r)) > maxLabelBytes:
			return findBreakOffset(text[:i])
		}
	}
	return len(text)
}

// findBreakOffset returns the offset of the best line, sentence or word boundary in the second half of text, or len(text).
func findBreakOffset(text string) int {
	for _, separator := range []string{"\n", ". ", "。", " "} {
		offset := strings.LastIndex(text, separator)
		if offset > len(text)/2 {
			return offset + len(strings.TrimSuffix(separator, "\n"))
		}
	}
	return len(text)
}

func (l *labelBuilder) appendRun(run textRun) {
	if run.sourceNumber > 0 {
		number := fmt.Sprintf("[%d]", run.sourceNumber)
		l.citations = append(l.citations, Citation{Start: l.displayedBytes, End: l.displayedBytes + len(number), Number: run.sourceNumber})
		l.displayedBytes += len(number)
		fmt.Fprintf(&l.markup, citationMarkup, number)
		return
	}
	markup := Escape(run.text)
	for bit, tag := range styleTags {
		if run.style&(1<<bit) != 0 {
			markup = tag[0] + markup + tag[1]
		}
	}
	l.displayedBytes += len(run.text)
	l.markup.WriteString(markup)
	l.plain.WriteString(run.text)
}

func (l *labelBuilder) buildText() Text {
	return Text{Markup: l.markup.String(), Plain: l.plain.String(), Continues: l.continues, Citations: l.citations}
}
