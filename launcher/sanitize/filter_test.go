package sanitize

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestSanitize_RemovesInvisibleCharacters(t *testing.T) {
	for input, expected := range map[string]string{
		"r\u200bm\u2060 -\u00adi\ufeff\u3164\u034f\u200e": "rm -i",
		"a\u200db é\u200cé я\u200dя 1\ufe0f2":             "ab éé яя 12",
		"👩\u200d x ❤\ufe0f\ufe0f\ufe01\U000e0100":         "👩 x ❤\ufe0f",
		"می\u200c\u200d\u200cخ":                           "می\u200cخ",
		"🏴\U000e0072\U000e006d\U000e007f":                 "🏴",
		"10\x1d21\r3\r\n":                                 "10 21 3\n",
		"a" + strings.Repeat("\u0301", 20):                "a" + strings.Repeat("\u0301", maxMarks),
	} {
		if actual := Sanitize(input); actual != expected {
			t.Errorf("Sanitize(%+q) = %+q, expected %+q", input, actual, expected)
		}
	}
}

func TestVerbatim_KeepsScriptAndEmojiJoiners(t *testing.T) {
	for _, text := range []string{
		"می\u200cخواهم", "PDF\u200cها", "क्\u200dष", "അവന്\u200d ", "ශ්\u200dරී", "ᠠ\u180eᠠ\u180b", "葛\U000e0100", "\u0600١٢",
		"👩🏽\u200d💻", "🏳\ufe0f\u200d🌈", "🙂\u200d↔\ufe0f", "1\ufe0f\u20e3", "‼\ufe0f", "🏴" + flagTags[1],
	} {
		if actual := Verbatim(text); actual != text {
			t.Errorf("Verbatim(%+q) = %+q", text, actual)
		}
	}
}

func TestVerbatim_NormalizesWhiteSpace(t *testing.T) {
	if actual := Verbatim(" \n\tls\u00a0-l\n\npwd\n\u200b\n "); actual != "\tls -l\n\npwd" {
		t.Errorf("got %q", actual)
	}
}

// Text is sanitized to be shown, and again to be copied.
func TestSanitize_Idempotent(t *testing.T) {
	fragments := append(strings.Split("a1 \n\r\x1dیक्葛ᠠ👩❤🏴\u0301\u200b\u200c\u200d\ufe0f\ufe00\u20e3\u180b\u180e\U000e0100\U000e0067", ""), flagTags...)
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var input strings.Builder
		for range random.IntN(10) {
			input.WriteString(fragments[random.IntN(len(fragments))])
		}
		if sanitized := Sanitize(input.String()); Sanitize(sanitized) != sanitized {
			t.Fatalf("%+q is shown as %+q and copied as %+q", input.String(), sanitized, Sanitize(sanitized))
		}
	}
}
