package lasso

import (
	"image"
	"testing"
)

func TestHistory_ToolsMergeAndUndo(t *testing.T) {
	history := NewHistory(image.Rect(0, 0, 200, 200))
	for _, step := range []struct {
		name     string
		tool     Tool
		from, to Point
		regions  int
	}{
		{"nothing to cut from", Tool{Box: true, Subtract: true}, Point{10, 10}, Point{50, 50}, 0},
		{"first", Tool{Box: true}, Point{10, 10}, Point{50, 50}, 1},
		{"stray click", Tool{}, Point{90, 90}, Point{91, 91}, 1},
		{"add", Tool{Box: true, Add: true}, Point{60, 60}, Point{90, 90}, 2},
		{"cut", Tool{Box: true, Subtract: true}, Point{20, 20}, Point{30, 30}, 3},
		{"cut everything", Tool{Box: true, Subtract: true}, Point{0, 0}, Point{200, 200}, 3},
		{"replace", Tool{Box: true}, Point{100, 100}, Point{150, 150}, 1},
	} {
		drag := Drag{Tool: step.tool, Scale: 1, Stroke: Path{step.from}}
		drag.Extend(step.to)
		_, area := drag.Classify()
		history.Push(step.tool.Apply(history.Selection(), Selection{Shape: Shape{{Path: area}}}))
		if got := len(history.Selection().Shape); got != step.regions {
			t.Fatalf("%s: %d regions, expected %d", step.name, got, step.regions)
		}
	}
	history.MergeLastTwo()
	for _, regions := range []int{2, 1, 0, 0} {
		history.Undo()
		if got := len(history.Selection().Shape); got != regions {
			t.Fatalf("undo left %d regions, expected %d", got, regions)
		}
	}
}

func TestMoveRect_StaysWithinLimits(t *testing.T) {
	limits, r, delta := image.Rect(0, 0, 100, 100), image.Rect(70, 10, 90, 30), image.Pt(20, -20)
	for side, expected := range map[image.Point]image.Rectangle{
		{}:          image.Rect(80, 0, 100, 20),
		BottomRight: image.Rect(70, 10, 100, 18),
		{-1, -1}:    image.Rect(82, 0, 90, 30),
	} {
		if got := MoveRect(r, side, delta, limits); got != expected {
			t.Errorf("by %v: got %v, expected %v", side, got, expected)
		}
	}
}

func TestShapeMapRect_PreservesProportions(t *testing.T) {
	triangle := Shape{{Path: Path{{10, 10}, {30, 10}, {20, 20}}}}
	got := triangle.MapRect(image.Rect(10, 10, 30, 20), image.Rect(100, 100, 140, 130))[0].Path
	if got[0] != (Point{100, 100}) || got[1] != (Point{140, 100}) || got[2] != (Point{120, 130}) || triangle[0].Path[0].X != 10 {
		t.Errorf("got %v", got)
	}
}

// newParagraph returns three closely spaced rows of four words, each 50 by 16 pixels.
func newParagraph() (text WordBoxes) {
	for i := range 12 {
		text = append(text, image.Rect(0, 0, 50, 16).Add(image.Pt(100+60*(i%4), 100+19*(i/4))))
	}
	return text
}

func TestWordBoxesFindUnderlinedRange_SnapsToWords(t *testing.T) {
	for name, test := range map[string]struct {
		stroke      Path
		first, last int
	}{
		"under two words":      {Path{{165, 117}, {265, 118}}, 1, 2},
		"a little too far":     {Path{{145, 117}, {285, 117}}, 1, 2},
		"backwards":            {Path{{265, 136}, {165, 136}}, 5, 6},
		"through them":         {Path{{165, 128}, {265, 128}}, 5, 6},
		"straying to the next": {Path{{105, 116}, {280, 118}, {325, 125}}, 0, 3},
		"across rows":          {Path{{225, 116}, {185, 154}}, 2, 9},
		"row by row":           {Path{{225, 116}, {325, 116}, {105, 135}, {200, 135}}, 2, 5},
	} {
		first, last, ok := newParagraph().FindUnderlinedRange(test.stroke)
		if !ok || first != test.first || last != test.last {
			t.Errorf("%s: got words %d to %d (%t), expected %d to %d", name, first, last, ok, test.first, test.last)
		}
	}
	if _, _, ok := newParagraph().FindUnderlinedRange(Path{{300, 155}, {900, 155}}); ok {
		t.Error("a stroke that only starts on a word snapped to it")
	}
}

func TestWordBoxesSelectRange_CoversOnlyItsWords(t *testing.T) {
	text := newParagraph()
	for from := range text {
		for to := range text {
			run := text.SelectRange(from, to)
			coverage, _ := run.Shape.Rasterize(image.Rect(0, 0, 500, 500))
			for i, word := range text {
				fraction, inside := coverage.CoveredFraction(word), min(from, to) <= i && i <= max(from, to)
				if (inside && fraction < 1) || (!inside && fraction > 0) {
					t.Fatalf("the range from %d to %d covers %.2f of word %d", from, to, fraction, i)
				}
			}
			if (run.Granularity == WordsBackward) != (to < from) {
				t.Fatalf("the range from %d to %d has the granularity %d", from, to, run.Granularity)
			}
		}
	}
}

func TestWordBoxesFindAdjacent_EachDirection(t *testing.T) {
	for expected, got := range map[int]int{
		4: newParagraph().FindAdjacent(3, image.Pt(1, 0)), 0: newParagraph().FindAdjacent(0, image.Pt(-1, 0)),
		9: newParagraph().FindAdjacent(5, image.Pt(0, 1)), 2: newParagraph().FindAdjacent(2, image.Pt(0, -1)),
	} {
		if got != expected {
			t.Errorf("got word %d, expected %d", got, expected)
		}
	}
}
