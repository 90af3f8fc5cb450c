package tesseract

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"strings"
	"unicode"

	"scope/launcher/sanitize"
	"scope/session/ocr/text"
)

var errTextMismatch = errors.New("a word of the hOCR output is missing from the plain text output")

// An hocrElement is a page, an area, a paragraph, a line or a word.
// See https://kba.github.io/hocr-spec/1.2/.
type hocrElement struct {
	Class    string        `xml:"class,attr"`
	Title    string        `xml:"title,attr"`
	Text     string        `xml:",chardata"`
	Children []hocrElement `xml:",any"`
}

// skipHeader consumes the hOCR header, which Tesseract writes once, after it has loaded its models.
func skipHeader(output *bufio.Reader) error {
	for {
		line, err := output.ReadString('\n')
		if err != nil || strings.Contains(line, "<body>") {
			return err
		}
	}
}

// parseResponse consumes one hOCR page and the plain text that follows it, and returns the sanitized words.
func parseResponse(output *bufio.Reader) ([]text.Word, error) {
	var page hocrElement
	// output is an io.ByteReader, so the decoder does not read beyond the end of the page.
	if err := xml.NewDecoder(output).Decode(&page); err != nil {
		return nil, err
	}
	words, err := page.appendWords(nil)
	if err != nil {
		return nil, err
	}
	var plainText string // the unmatched rest of the current line
	var hasRightToLeft bool
	for i := range words {
		for strings.TrimSpace(plainText) == "" {
			plainText, err = output.ReadString('\n')
			if err != nil {
				return nil, err
			}
			plainText = removeBidiControls(plainText)
			hasRightToLeft = strings.ContainsFunc(plainText, func(r rune) bool { return text.IsRightToLeft(string(r)) })
		}
		before, after, found := strings.Cut(plainText, words[i].Text)
		if !found {
			return nil, errTextMismatch
		}
		// In right-to-left text, Tesseract attaches each space to the wrong word.
		if before == "" && i > 0 && !hasRightToLeft {
			words[i].ExtraSpaces = text.NoSpace
		}
		plainText = after
		words[i].Text = normalizeWord(sanitize.Line(words[i].Text, maxWordBytes))
	}
	return words, nil
}

// appendWords appends the non-empty words in e and its descendants to words.
func (e hocrElement) appendWords(words []text.Word) (_ []text.Word, err error) {
	if e.Class != "ocrx_word" {
		for _, child := range e.Children {
			words, err = child.appendWords(words)
			if err != nil {
				return nil, err
			}
		}
		return words, nil
	}
	var box image.Rectangle
	var percent int
	_, err = fmt.Sscanf(e.Title, "bbox %d %d %d %d; x_wconf %d", &box.Min.X, &box.Min.Y, &box.Max.X, &box.Max.Y, &percent)
	content := strings.TrimSpace(removeBidiControls(e.collectText()))
	if content != "" {
		words = append(words, text.Word{Text: content, Box: text.Box{Rectangle: box}, Confidence: float64(min(max(percent, 0), 100)) / 100})
	}
	return words, err
}

// collectText returns the text of e and its descendants, which mark bold or italic text.
func (e hocrElement) collectText() string {
	content := e.Text
	for _, child := range e.Children {
		content += child.collectText()
	}
	return content
}

// removeBidiControls removes the directional marks that Tesseract puts around words.
func removeBidiControls(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, s)
}

// normalizeWord removes spaces from word, and replaces Tesseract's typographic quotes, which break a pasted command, with ASCII quotes.
func normalizeWord(word string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '“', '”':
			return '"'
		case '‘', '’':
			return '\''
		case ' ':
			return -1
		}
		return r
	}, word)
}
