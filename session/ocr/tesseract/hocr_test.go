package tesseract

import (
	"bufio"
	"fmt"
	"image"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"scope/session/ocr/text"
)

// formatResponse returns an hOCR page with words, which are XML, followed by plainText.
func formatResponse(plainText string, words ...string) string {
	page := "<div class='ocr_page'><p class='ocr_par'><span class='ocr_line'>\n"
	for i, word := range words {
		page += fmt.Sprintf("<span class='ocrx_word' title='bbox %d 5 %d 25; x_wconf 91'>%s</span>\n", 50*i, 50*i+40, word)
	}
	return page + "</span></p></div>\n" + plainText
}

func newOutput(content string) *bufio.Reader { return bufio.NewReader(strings.NewReader(content)) }

var validResponses = map[string]string{ // keyed by the expected text
	"":            formatResponse(""),
	"two words":   formatResponse("two words\n", "two", "<strong>words</strong>"),
	"今日は":         formatResponse("今日は\n", "今日", "は"),
	`"a<b" it's`:  formatResponse("“a<b” it’s\n", "“a&lt;b”", "it’s"),
	"שלום לכולם":  formatResponse("\u200fשלוםלכולם \n", "\u200fשלום", "לכולם"),
	"no controls": formatResponse("no con\u009btrols\n", "no", "con\u009btrols"),
}

var invalidResponses = map[string]string{
	"truncated page":     "<div class='ocr_page'><span",
	"missing plain text": formatResponse("", "word"),
	"different text":     formatResponse("other\n", "word"),
	"malformed title":    "<div><span class='ocrx_word' title='bbox 1 2'>word</span></div>\nword\n",
}

func TestParseResponse_Valid(t *testing.T) {
	for expected, response := range validResponses {
		words, err := parseResponse(newOutput(response))
		if actual := (text.Line{Words: words}).Text(); err != nil || actual != expected {
			t.Errorf("got %q, %v, expected %q", actual, err, expected)
		}
	}
}

func TestParseResponse_Invalid(t *testing.T) {
	for name, response := range invalidResponses {
		if words, err := parseResponse(newOutput(response)); err == nil {
			t.Errorf("%s: got %+v, expected an error", name, words)
		}
	}
}

func TestParseResponse_ConsecutiveResponses(t *testing.T) {
	output := newOutput("<html>\n<body>\n" + formatResponse("first\n", "first") + formatResponse("second\n", "second"))
	if err := skipHeader(output); err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{"first", "second"} {
		expected := text.Word{Text: content, Box: text.Box{Rectangle: image.Rect(0, 5, 40, 25)}, Confidence: 0.91}
		if words, err := parseResponse(output); err != nil || len(words) != 1 || words[0] != expected {
			t.Errorf("got %+v, %v, expected %+v", words, err, expected)
		}
	}
}

// FuzzParseResponse checks that any output yields an error, or words that are sanitized and in range.
func FuzzParseResponse(f *testing.F) {
	for _, responses := range []map[string]string{validResponses, invalidResponses} {
		for _, response := range responses {
			f.Add(response)
		}
	}
	f.Add("<div><span class='ocrx_word' title='bbox 0 0 9 9; x_wconf 900'>a b\tc</span></div>\na b\tc\n")
	isForbidden := func(r rune) bool { return r == ' ' || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
	f.Fuzz(func(t *testing.T, response string) {
		words, err := parseResponse(newOutput(response))
		if err != nil && len(words) > 0 {
			t.Fatalf("got words %+v with error %v", words, err)
		}
		for _, word := range words {
			if !utf8.ValidString(word.Text) || strings.ContainsFunc(word.Text, isForbidden) || len(word.Text) > maxWordBytes {
				t.Errorf("word %q is not sanitized", word.Text)
			}
			if word.Confidence < 0 || word.Confidence > 1 || word.ExtraSpaces < text.NoSpace {
				t.Errorf("word %+v is out of range", word)
			}
		}
	})
}
