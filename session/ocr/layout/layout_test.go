package layout

import (
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"scope/session/ocr/text"
)

// The size of a character in test lines, in pixels.
const charWidth, lineHeight = 10, 20

var monospace = text.Style{Pitch: charWidth}

// newStyledLine returns a line of content with its top left corner at x, y.
func newStyledLine(x, y int, content string, style text.Style) text.Line {
	var words []text.Word
	for word := range strings.SplitSeq(content, " ") {
		width := charWidth * utf8.RuneCountInString(word)
		words = append(words, text.Word{Text: word, Box: text.Box{Rectangle: image.Rect(x, y, x+width, y+lineHeight)}, Confidence: 1})
		x += width + charWidth
	}
	return text.NewLine(words, style)
}

func newLine(x, y int, content string) text.Line { return newStyledLine(x, y, content, text.Style{}) }

// newTextLines lays out rows 26 pixels apart from x, y, with tab stops 200 pixels apart.
func newTextLines(x, y int, rows ...string) (lines []text.Line) {
	for i, row := range rows {
		for j, cell := range strings.Split(row, "\t") {
			if cell != "" {
				lines = append(lines, newLine(x+200*j, y+26*i, cell))
			}
		}
	}
	return lines
}

func expectText(t *testing.T, result text.Result, rows ...string) {
	t.Helper()
	if expected := strings.Join(rows, "\n"); result.Text() != expected {
		t.Errorf("got %q, expected %q", result.Text(), expected)
	}
}

var (
	leftProse  = []string{"The first column begins here", "and goes on for three lines", "before it comes to its end."}
	rightProse = []string{"The second column follows it", "although its rows are level", "with those of the first one."}
)

func TestAnalyze_NoLines(t *testing.T) {
	if result := Analyze(nil); len(result.Blocks) != 0 || result.Doubtful {
		t.Errorf("got %+v, expected an empty result", result)
	}
}

func TestAnalyze_ReadingOrderIgnoresInputOrder(t *testing.T) {
	rows := []string{"Name\tAda", "City\tLondon", "Year\t1815"}
	lines := newTextLines(0, 0, rows...)
	slices.Reverse(lines)
	input := slices.Clone(lines)
	expectText(t, Analyze(lines), rows...)
	if !slices.EqualFunc(lines, input, func(a, b text.Line) bool { return a.Box == b.Box && a.Separator == b.Separator }) {
		t.Error("Analyze modified its input")
	}
}

func TestAnalyze_ProseColumns(t *testing.T) {
	heading := "A heading that is wide enough to span both columns"
	lines := slices.Concat(newTextLines(400, 60, rightProse...), newTextLines(0, 60, leftProse...), newTextLines(0, 0, heading))
	expectText(t, Analyze(lines), slices.Concat([]string{heading, ""}, leftProse, []string{""}, rightProse)...)
}

func TestAnalyze_UnalignedColumns(t *testing.T) {
	lines := slices.Concat(newTextLines(0, 0, "Inbox", "Sent", "Drafts"), newTextLines(200, 12, "Monday", "Tuesday", "Friday"))
	expectText(t, Analyze(lines), "Inbox", "Sent", "Drafts", "", "Monday", "Tuesday", "Friday")
}

func TestAnalyze_RightToLeftTable(t *testing.T) {
	expectText(t, Analyze(newTextLines(0, 0, "שלום\tבוקר", "ערב\tלילה")), "בוקר\tשלום", "לילה\tערב")
}

func newVerticalLine(x int, content string) text.Line {
	box := image.Rect(x, 0, x+lineHeight, lineHeight*utf8.RuneCountInString(content))
	return text.NewLine([]text.Word{{Text: content, Box: text.Box{Rectangle: box}, Confidence: 1}}, text.Style{Vertical: true})
}

func TestAnalyze_VerticalLinesFromRight(t *testing.T) {
	expectText(t, Analyze([]text.Line{newVerticalLine(0, "公園に行く"), newVerticalLine(40, "今日は晴れ")}), "今日は晴れ", "公園に行く")
}

func TestAnalyze_Paragraphs(t *testing.T) {
	for name, c := range map[string]struct {
		rows               []string
		expectedLineCounts []int // of each block
	}{
		"wrapped sentence": {leftProse, []int{3}},
		"two paragraphs":   {slices.Concat(leftProse, []string{""}, rightProse), []int{3, 3}},
		"menu":             {[]string{"New window", "Open file", "Save as"}, []int{1, 1, 1}},
		"bullet list":      {[]string{"• the first item of a list", "• the second item of a list"}, []int{1, 1}},
		"early line break": {[]string{"this line ends early", "a much longer line follows it on the next row"}, []int{1, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			result := Analyze(newTextLines(0, 0, c.rows...))
			expectText(t, result, c.rows...)
			var lineCounts []int
			for _, block := range result.Blocks {
				lineCounts = append(lineCounts, len(block.Lines))
			}
			if !slices.Equal(lineCounts, c.expectedLineCounts) {
				t.Errorf("got blocks of %v lines, expected %v", lineCounts, c.expectedLineCounts)
			}
		})
	}
}

func TestAnalyze_BlockBoundsAndColors(t *testing.T) {
	red := color.NRGBA{R: 0xff, A: 0xff}
	lines := newTextLines(5, 7, leftProse...)
	lines[0].Style.Foreground = red // the widest line
	block := Analyze(lines).Blocks[0]
	if expected := image.Rect(5, 7, 285, 79); block.Box.Rectangle != expected || block.Foreground != red || block.Confidence != 1 {
		t.Errorf("got box %v, foreground %v and confidence %v, expected %v, %v and 1", block.Box, block.Foreground, block.Confidence, expected, red)
	}
}

func TestAnalyze_Tables(t *testing.T) {
	for name, rows := range map[string][]string{
		"empty cells":    {"Plan\tStorage\tUsers", "Home\t\t4", "\t2 TB\t8"},
		"single cell":    {"Plan\tStorage\tUsers", "\t5 GB", "Team\t2 TB\t8"},
		"spanning cell":  {"Plan\tStorage\tUsers\tPrice", "Home\tnot offered in this country\t\t0", "Team\t2 TB\t8\t9"},
		"mixed unit row": {"Rain\t48\tmm", "Cloud\t31\t%", "Damp\t12\t%"},
	} {
		t.Run(name, func(t *testing.T) {
			lines := newTextLines(0, 0, rows...)
			for i, line := range lines {
				if line.Box.Min.X == 400 { // within maxUnitGapX of the previous column
					lines[i] = newLine(380, line.Box.Min.Y, line.Text())
				}
			}
			expectText(t, Analyze(lines), rows...)
		})
	}
}

func TestAnalyze_JoinsUnitColumn(t *testing.T) {
	expectText(t, Analyze(newTextLines(0, 0, "Rent\t48\t%", "Food\t31\t%")), "Rent\t48%", "Food\t31%")
	expectText(t, Analyze(newTextLines(0, 0, "Rent\t$\t480", "Food\t$\t310")), "Rent\t$480", "Food\t$310")
}

func TestAnalyze_MonospaceIndentation(t *testing.T) {
	rows := []string{"func main() {", "    if ready {", "        run()", "    }", "", "", "}"}
	var lines []text.Line
	for i, row := range rows {
		content := strings.TrimLeft(row, " ")
		style := monospace
		if len(content) == 1 {
			style = text.Style{} // too short for a measured pitch
		}
		if content != "" {
			lines = append(lines, newStyledLine(30+charWidth*(len(row)-len(content)), 24*i, content, style))
		}
	}
	expectText(t, Analyze(lines), rows...)
}

func TestAnalyze_RemovesIconsOutsideTables(t *testing.T) {
	icon := text.Style{MaybeIcon: true}
	lines := append(newTextLines(100, 0, "Name\tCount", "Apples"), newStyledLine(300, 26, "7", icon), newStyledLine(0, 26, "@", icon))
	expectText(t, Analyze(lines), "Name\tCount", "Apples\t7")
}

func TestAnalyze_Doubtful(t *testing.T) {
	for content, expected := range map[string]bool{"garbled words": true, "4bccf6b493fa07a3": false} {
		line := newLine(0, 0, content)
		for i := range line.Words {
			line.Words[i].Confidence = 0.3
		}
		if actual := Analyze([]text.Line{text.NewLine(line.Words, line.Style)}).Doubtful; actual != expected {
			t.Errorf("%q: got Doubtful = %t, expected %t", content, actual, expected)
		}
	}
}
