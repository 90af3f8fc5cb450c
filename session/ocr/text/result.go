// Package text defines the result of OCR: blocks, lines, words and codes, with
// their bounding boxes. It imports only the standard library and x/text, so
// that a consumer of results does not link the engine or its sandbox.
//
// All boxes are in the coordinates of the source image. Recognized text is
// sanitized, but it is untrusted and may be wrong.
package text

import (
	"image"
	"image/color"
	"iter"
	"strings"
)

// Unreadable is the text of a line or a cell that was detected but not recognized.
const Unreadable = "\ufffd"

// LowConfidenceAdvice is the message for the user when [Result.Doubtful] is set.
const LowConfidenceAdvice = "Some of this text was hard to read. If it is in another language, install Tesseract's pack for it, " +
	"such as tesseract-ocr-jpn (Debian, Ubuntu), tesseract-langpack-jpn (Fedora) or tesseract-data-jpn (Arch)."

// Thresholds for the confidence of a word or a line, which ranges from 0 to 1.
const (
	HighConfidence = 0.9 // below it, a caption is retried at another luma threshold
	GoodConfidence = 0.8 // below it, a line is retried at another scale
	PoorConfidence = 0.6 // below it, the text is probably wrong
)

// NoSpace is the [Word.ExtraSpaces] of a word that directly follows the previous word.
const NoSpace = -1

// A Result is the text and the codes in an area of an image, in reading order.
type Result struct {
	Blocks []Block
	Codes  []Code
	// Doubtful reports that much of the text has low confidence.
	Doubtful bool
}

// A Block is a paragraph, a heading, a menu item or a table cell.
type Block struct {
	Lines      []Line
	Box        Box
	Confidence float64
	// Foreground and Background are the colors of the block's widest line.
	Foreground, Background color.NRGBA
}

// A Line is a sequence of words with no wide gap or table border between them.
type Line struct {
	Words      []Word
	Box        Box
	Confidence float64
	// Separator is the white space before the line in [Result.Text]. If it is
	// empty, every line but the first is preceded by one line break.
	Separator string
	Style     Style
}

// A Style holds the properties of a line that are measured from its pixels.
type Style struct {
	Foreground, Background color.NRGBA
	Descent                int     // pixels from the baseline to the bottom of the box
	Pitch                  float64 // the character width of a monospace font in pixels, or 0
	Vertical               bool    // the line is written from top to bottom
	InCell                 bool    // a table grid encloses the line
	MaybeIcon              bool    // layout keeps the line only if it is aligned with other text
}

// A Word is sanitized text that contains no space. Its confidence is from 0 to 1.
type Word struct {
	Text       string  `json:"text"`
	Box        Box     `json:"box"`
	Confidence float64 `json:"confidence"`
	// ExtraSpaces is the number of spaces before the word minus one, so at least [NoSpace].
	ExtraSpaces int `json:"-"`
}

// A Code is a decoded QR code or barcode. Its text is sanitized.
type Code struct {
	Format string `json:"format"`
	Text   string `json:"text"`
	Box    Box    `json:"box"`
}

// A Box is a rectangle that is marshaled to JSON as its top left corner and size.
type Box struct{ image.Rectangle }

// A HitResult holds the bounding boxes at a point. A box is empty if no such element is there.
type HitResult struct{ Word, Line, Block, Code image.Rectangle }

// Text returns the words with their layout: indentation, a tab between cells
// and an empty line between paragraphs. It excludes Codes.
func (r Result) Text() string { return joinWords(r.Words()) }

// Words yields, for each word, the white space that precedes it in Text, and the word.
func (r Result) Words() iter.Seq2[string, Word] {
	return func(yield func(string, Word) bool) {
		lineBreak := ""
		for _, line := range r.Lines() {
			separator := line.Separator
			if separator == "" {
				separator = lineBreak
			}
			for space, word := range line.iterateWords(separator) {
				if !yield(space, word) {
					return
				}
			}
			lineBreak = "\n"
		}
	}
}

// Lines returns the lines of all blocks in a new slice.
func (r Result) Lines() (lines []Line) {
	for _, block := range r.Blocks {
		lines = append(lines, block.Lines...)
	}
	return lines
}

// Text returns the text of the lines, joined by line breaks.
func (b Block) Text() string {
	lines := make([]string, len(b.Lines))
	for i, line := range b.Lines {
		lines[i] = line.Text()
	}
	return strings.Join(lines, "\n")
}

// NewLine returns a line whose box and confidence are computed from words.
func NewLine(words []Word, style Style) Line {
	line := Line{Words: words, Confidence: AverageConfidence(words), Style: style}
	for _, word := range words {
		line.Box.Rectangle = line.Box.Union(word.Box.Rectangle)
	}
	return line
}

// Text returns the words, spaced according to their ExtraSpaces.
func (l Line) Text() string { return joinWords(l.iterateWords("")) }

// IsVertical reports whether the line is written from top to bottom.
func (l Line) IsVertical() bool { return l.Style.Vertical }

// IsMonospace reports whether the line is known to be in a monospace font.
func (l Line) IsMonospace() bool { return l.Style.Pitch > 0 }

// CountAlphanumerics returns the number of letters and digits. A wide character counts as two.
func (l Line) CountAlphanumerics() (count int) {
	for _, r := range l.Text() {
		switch {
		case IsWide(r):
			count += 2
		case IsAlphanumeric(r):
			count++
		}
	}
	return count
}

// iterateWords yields each word with its preceding white space, which is separator for the first word.
func (l Line) iterateWords(separator string) iter.Seq2[string, Word] {
	return func(yield func(string, Word) bool) {
		for i, word := range l.Words {
			space := separator
			if i > 0 {
				space = strings.Repeat(" ", 1+word.ExtraSpaces)
			}
			if !yield(space, word) {
				return
			}
		}
	}
}

func joinWords(words iter.Seq2[string, Word]) string {
	var joined strings.Builder
	for space, word := range words {
		joined.WriteString(space)
		joined.WriteString(word.Text)
	}
	return joined.String()
}

// AverageConfidence returns the mean confidence of words, weighted by their
// length in bytes and rounded to two decimals. It is 0 for no words.
func AverageConfidence(words []Word) float64 {
	sum, length := 0.0, 0
	for _, word := range words {
		sum += word.Confidence * float64(len(word.Text))
		length += len(word.Text)
	}
	return float64(int(100*sum/float64(max(length, 1))+0.5)) / 100
}
