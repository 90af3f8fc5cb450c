// Package secrets detects credentials in OCR results and in typed text.
//
// Detection is heuristic, and is not a security boundary. It matches a secret's
// format or its label, tolerates common OCR errors, and misses a secret that has
// neither. A finding holds the kind of secret and its position, and never its value.
package secrets

import (
	"image"
	"slices"
	"sort"
	"strings"

	"scope/lasso"
	"scope/session/ocr/text"
)

// A Kind is a type of secret, as a noun phrase for messages.
type Kind string

// The kinds.
const (
	PrivateKey     Kind = "a private key"
	Token          Kind = "an API token"
	Password       Kind = "a password"
	Credentials    Kind = "a URL with a password"
	Card           Kind = "a card number"
	Account        Kind = "a bank account number"
	OneTimeSeed    Kind = "a two-factor setup code"
	BackupCodes    Kind = "a backup code"
	RecoveryPhrase Kind = "a recovery phrase"
	WiFi           Kind = "a Wi-Fi password"
	// Unrecognized text may hold any of the others.
	Unrecognized Kind = "unrecognized text"
)

const redactedText = "[removed]"

// Findings are the secrets in one selection and its question.
type Findings struct {
	Kinds []Kind
	// Boxes cover the secrets in the selection.
	Boxes []image.Rectangle
	// Question is the question without its secrets.
	Question string
}

// Summary names the kinds, as in "a password and an API token".
func (f Findings) Summary() string {
	names := make([]string, len(f.Kinds))
	for i, kind := range f.Kinds {
		names[i] = string(kind)
	}
	last := len(names) - 1
	if last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// Find scans the text and the codes of result, and question. A secret in result is reported
// only if selected intersects it. Each repetition of a detected value is reported too.
func Find(result text.Result, selected lasso.Coverage, question string) Findings {
	page, words := newPageScanner(result)
	scanners := []*scanner{page, newScanner(question)}
	for _, code := range result.Codes {
		scanners = append(scanners, newScanner(code.Text))
	}
	scanAll(scanners)

	var f Findings
	for _, m := range page.matches {
		first := sort.Search(len(words), func(i int) bool { return words[i].to > m.from })
		end := sort.Search(len(words), func(i int) bool { return words[i].from >= m.to })
		if slices.ContainsFunc(words[first:end], func(w wordRange) bool { return selected.Intersects(w.box) }) {
			f.addKind(m.kind)
			f.Boxes = append(f.Boxes, computeEraseBox(words[first:end]))
		}
	}
	for i, code := range result.Codes {
		matches := scanners[2+i].matches
		if len(matches) > 0 && selected.Intersects(code.Box.Rectangle) {
			f.addKind(matches[0].kind)
			f.Boxes = append(f.Boxes, code.Box.Rectangle)
		}
	}
	var redactedQuestion strings.Builder
	offset := 0
	for _, m := range scanners[1].matches {
		f.addKind(m.kind)
		redactedQuestion.WriteString(question[offset:m.from] + redactedText)
		offset = m.to
	}
	f.Question = redactedQuestion.String() + question[offset:]
	return f
}

// AddUnrecognized adds lines on which OCR failed, since they could not be checked.
func (f *Findings) AddUnrecognized(lines []text.Line) {
	for _, line := range lines {
		f.addKind(Unrecognized)
		f.Boxes = append(f.Boxes, computeEraseBox([]wordRange{{box: line.Box.Rectangle}}))
	}
}

// IsOnlyUnrecognized reports whether there is unrecognized text, and no known secret.
func (f Findings) IsOnlyUnrecognized() bool { return slices.Equal(f.Kinds, []Kind{Unrecognized}) }

func (f *Findings) addKind(kind Kind) {
	if !slices.Contains(f.Kinds, kind) {
		f.Kinds = append(f.Kinds, kind)
	}
}

// A wordRange maps the bytes from:to of a scanner's text to a box in the image.
type wordRange struct {
	from, to int
	box      image.Rectangle
}

// newPageScanner returns a scanner for the words of result, separated by one space or line break, and their ranges.
func newPageScanner(result text.Result) (*scanner, []wordRange) {
	var all strings.Builder
	var words []wordRange
	for space, w := range result.Words() {
		switch {
		case strings.Contains(space, "\n"):
			all.WriteByte('\n')
		case space != "":
			all.WriteByte(' ')
		}
		from := all.Len()
		all.WriteString(toLatin(w.Text))
		words = append(words, wordRange{from, all.Len(), w.Box.Rectangle})
	}
	return newScanner(all.String()), words
}

// computeEraseBox returns the bounding box of words with a margin, in case OCR missed a line or a character.
func computeEraseBox(words []wordRange) (box image.Rectangle) {
	for _, w := range words {
		margin := image.Pt(w.box.Dy()/2, 1)
		box = box.Union(image.Rectangle{Min: w.box.Min.Sub(margin), Max: w.box.Max.Add(margin)})
	}
	return box
}
