package answer

import (
	"strings"
	"testing"
)

var markerCases = map[string]string{
	" One \ue200cite\ue202r0\ue201. Two【3†source】. 【Kept】\n":                   "One. Two. 【Kept】",
	"In \ue200entity\ue202[\"city\",\"Paris\",\"capital of France\"]\ue201.":   "In Paris.",
	"See \ue200url\ue202the [1] docs\ue202https://example.org/a_(b)\ue201":     `See [the \[1\] docs](<https://example.org/a_(b)>)`,
	"See \ue200url\ue202the docs\ue202turn0search0\ue201 now":                  "See the docs now",
	"See \ue200url\ue202this\ue202javascript:alert(1)\ue201":                   "See this",
	"\ue200entity\ue202[\"a\",\"\\u001b[2J\\u202eb\"]\ue201":                   "[2Jb",
	"Open \ue200for ever\nand 【 too":                                           "Open for ever\nand 【 too",
	"\ue200image_group\ue202{\"query\":[\"cats\"]}\ue201\n\n    indented\x1b.": "indented.",
}

func collectSnapshots(limit int, chunks ...string) (snapshots []string) {
	stream := NewStream(limit)
	for _, chunk := range chunks {
		stream.Add(chunk)
		snapshots = append(snapshots, stream.String())
	}
	stream.End()
	return append(snapshots, stream.String())
}

func TestSanitize_ReplacesMarkers(t *testing.T) {
	for text, expected := range markerCases {
		if actual := (RawAnswer{Text: text}).Sanitize().Text; actual != expected {
			t.Errorf("%q: got %q, expected %q", text, actual, expected)
		}
	}
}

func FuzzStream(f *testing.F) {
	for text := range markerCases {
		f.Add(text, uint8(200))
		f.Add(text, uint8(9))
	}
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		complete := collectSnapshots(int(limit), text)[1]
		expectSanitized(t, complete, int(limit))
		snapshots := collectSnapshots(int(limit), strings.Split(text, "")...)
		for _, snapshot := range snapshots {
			if !strings.HasPrefix(complete, snapshot) {
				t.Fatalf("snapshot %q is not a prefix of %q", snapshot, complete)
			}
		}
		if last := snapshots[len(snapshots)-1]; last != complete {
			t.Errorf("got %q from single runes, expected %q", last, complete)
		}
	})
}
