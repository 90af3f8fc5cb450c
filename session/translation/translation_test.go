package translation

import (
	"image"
	"strings"
	"testing"

	"scope/lasso"
	"scope/session/ocr/text"
)

func newBlock(content string, box image.Rectangle) text.Block {
	at := text.Box{Rectangle: box}
	return text.Block{Box: at, Lines: []text.Line{{Box: at, Words: []text.Word{{Text: content, Box: at}}}}}
}

func menu() Translation {
	t, _ := New(text.Result{Blocks: []text.Block{
		newBlock("Suppe", image.Rect(10, 10, 60, 26)), newBlock("4,50", image.Rect(120, 10, 160, 26)),
		newBlock(text.Unreadable, image.Rect(10, 40, 60, 56)), newBlock(`"Brot"`, image.Rect(10, 70, 60, 86)),
	}}, "Welsh")
	return t
}

func TestQuestion_NumbersBlocksFromOne(t *testing.T) {
	const list = `{"id":1,"text":"Suppe"}` + "\n" + `{"id":2,"text":"4,50"}` + "\n" + `{"id":3,"text":"\"Brot\""}` + "\n"
	if question := menu().Question(); !strings.HasSuffix(question, list) || !strings.Contains(question, "Welsh") {
		t.Errorf("the question is %q", question)
	}
}

const reply = `{"blocks": [{"id":3,"text":"Bara \u001b[2J\u202e<b>"}, {"id":9,"text":"x"}, {"id":1,"text":"Cawl"}]}`

func TestPreview_ShowsCompleteBlocks(t *testing.T) {
	var stages []string
	for end := range len(reply) + 1 {
		if content := menu().Preview(reply[:end]).Text(); end == 0 || content != stages[len(stages)-1] {
			stages = append(stages, content)
		}
	}
	finished, matchesSchema := menu().Finish(reply)
	if expected := "Cawl\t4,50\nBara [2J<b>"; len(stages) != 3 || stages[2] != expected || finished.Text() != expected || !matchesSchema {
		t.Errorf("it went through %q, and ended as %q", stages, finished.Text())
	}
}

func TestFinish_RejectsInvalidReplies(t *testing.T) {
	for _, reply := range []string{"", "Cawl", "{}", "null", `{"blocks":[]}`, `{"blocks":[{"id":0,"text":"x"}]}`, `{"blocks":[{"id":"1","text":"x"}]}`, reply[:60]} {
		if _, matchesSchema := menu().Finish(reply); matchesSchema {
			t.Errorf("%q fits", reply)
		}
	}
}

func TestLayoutBounds_StopsAtNeighborsAndSelection(t *testing.T) {
	m, selected := menu(), lasso.FullCoverage(image.Rect(0, 0, 190, 100))
	for i, limit := range []int{120, 190} {
		if bounds := m.LayoutBounds(m.Blocks[i], selected); !m.Blocks[i].Original.Box.In(bounds) || bounds.Max.X > limit || bounds.Max.X < limit-24 {
			t.Errorf("block %d has the room %v", i+1, bounds)
		}
	}
}

func FuzzReply(f *testing.F) {
	f.Add(reply)
	f.Add(`{"blocks":[{"id":1,"text":"` + strings.Repeat("long ", 200) + `"}]}`)
	f.Fuzz(func(t *testing.T, reply string) {
		finished, _ := menu().Finish(reply)
		for _, block := range append(menu().Preview(reply).Blocks, finished.Blocks...) {
			if len(block.Text) > 300 || strings.ContainsAny(block.Text, "\x00\x1b\u202e") {
				t.Errorf("a block says %q", block.Text)
			}
		}
	})
}

func TestText_MatchesPaintedText(t *testing.T) {
	finished, _ := menu().Finish(`{"blocks":[{"id":1,"text":"Ca\u200bwl\noer\n\u2060"},{"id":3,"text":"می\u200cخواهم"}]}`)
	if expected := "Cawl oer\t4,50\nمی\u200cخواهم"; finished.Text() != expected || finished.Blocks[0].Text != "Cawl oer" {
		t.Errorf("got %q, expected %q", finished.Text(), expected)
	}
}
