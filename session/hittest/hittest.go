// Package hittest resolves a click, an underline or a key on an image to a
// selection: a word, a range of words, a code, or a rectangle with visible edges.
//
// It uses only pixels, and no window information from the desktop. A call
// blocks until OCR has recognized the lines that it needs, and finds no text if OCR fails.
package hittest

import (
	"context"
	"image"
	"slices"
	"sync"

	"scope/lasso"
	"scope/mask"
	"scope/session/ocr/text"
)

// A Page is the OCR of an image. See [ocr.Page].
type Page interface {
	HitTest(context.Context, image.Point) (text.HitResult, error)
	Read(ctx context.Context, coverage lasso.Coverage, progress func(done, total int)) (text.Result, error)
}

// A HitTester works on one image. It is safe for concurrent use.
type HitTester struct {
	page   Page
	bounds image.Rectangle
	edges  func() *edgeMap
}

// New returns a hit tester for img, whose text is in page. Edge detection runs on first use.
func New(img mask.Source, page Page) *HitTester {
	return &HitTester{page, img.Bounds(), sync.OnceValue(func() *edgeMap { return newEdgeMap(img) })}
}

// A hitTarget is a box that a click can select.
type hitTarget struct {
	box         image.Rectangle
	granularity lasso.Granularity
}

// findTargets returns the targets that contain point, from the smallest to the largest.
func (h *HitTester) findTargets(ctx context.Context, point image.Point) []hitTarget {
	hit, _ := h.page.HitTest(ctx, point) // rectangles need no OCR
	switch {
	case !hit.Code.Empty():
		return []hitTarget{{hit.Code.Inset(-hit.Code.Dy() / 16), lasso.Pixels}}
	case !hit.Word.Empty():
		var all []hitTarget
		for _, box := range []image.Rectangle{extendToLineHeight(hit.Line, hit.Word), hit.Line, hit.Block.Union(hit.Line)} {
			all = append(all, hitTarget{lasso.PadTextBox(box, hit.Line.Dy()), lasso.Words})
		}
		return all
	case ctx.Err() != nil:
		return nil
	}
	var rectangles []hitTarget
	edges := h.edges()
	for box := edges.findEnclosingRect(image.Rectangle{Min: point, Max: point.Add(image.Pt(1, 1))}); !box.Empty(); box = edges.findEnclosingRect(box.Inset(-borderWidth)) {
		rectangles = append(rectangles, hitTarget{box, lasso.Pixels})
	}
	return rectangles
}

// findNextTarget returns the target that follows the one with the bounds selected, or else the first.
func (h *HitTester) findNextTarget(ctx context.Context, point image.Point, selected image.Rectangle) (hitTarget, bool) {
	targets := h.findTargets(ctx, point)
	if len(targets) == 0 {
		return hitTarget{}, false
	}
	index := 0
	for i, t := range targets {
		if t.box.Intersect(h.bounds) == selected {
			index = min(i+1, len(targets)-1)
		}
	}
	return targets[index], true
}

// HoverBounds returns the box that a click at point would select, or an empty one. selected is
// the bounding box of the current selection.
func (h *HitTester) HoverBounds(ctx context.Context, point image.Point, selected image.Rectangle) image.Rectangle {
	t, _ := h.findNextTarget(ctx, point, selected)
	return t.box.Intersect(h.bounds)
}

// Click returns the selection for a click at point. A click on the current selection widens it.
func (h *HitTester) Click(ctx context.Context, point image.Point, selected image.Rectangle) (lasso.Selection, bool) {
	t, ok := h.findNextTarget(ctx, point, selected)
	return lasso.Selection{Shape: lasso.NewRectangleShape(t.box), Granularity: t.granularity}, ok
}

// Underline returns the words that a stroke marks. strip is the area along it.
func (h *HitTester) Underline(ctx context.Context, stroke, strip lasso.Path) (lasso.Selection, bool) {
	words := h.findWordBoxes(ctx, strip.Bounds(h.bounds))
	first, last, ok := words.FindUnderlinedRange(stroke)
	if !ok {
		return lasso.Selection{}, false
	}
	return h.selectWordRange(ctx, words[first], words[last])
}

// Step moves a selection of words by one word or row in direction. If grow is set, its anchor stays.
func (h *HitTester) Step(ctx context.Context, selected lasso.Coverage, granularity lasso.Granularity, direction image.Point, grow bool) (lasso.Selection, bool) {
	anchor, head, ok := h.findEndWords(ctx, selected, granularity)
	if !ok {
		return lasso.Selection{}, false
	}
	words := h.findWordBoxes(ctx, h.computeSearchArea(ctx, head))
	if len(words) == 0 {
		return lasso.Selection{}, false
	}
	head = words[words.FindAdjacent(words.FindNearest(lasso.Center(head)), direction)]
	if !grow {
		anchor = head
	}
	return h.selectWordRange(ctx, anchor, head)
}

// ExtendTo moves the end of a selection of words to the word nearest to. With lasso.WordsBackward it moves the start.
func (h *HitTester) ExtendTo(ctx context.Context, selected lasso.Coverage, granularity lasso.Granularity, to image.Point) (lasso.Selection, bool) {
	anchor, _, ok := h.findEndWords(ctx, selected, granularity)
	if !ok {
		return lasso.Selection{}, false
	}
	words := h.findWordBoxes(ctx, anchor.Union(image.Rectangle{Min: to, Max: to}.Inset(-1)))
	if len(words) == 0 {
		return lasso.Selection{}, false
	}
	return h.selectWordRange(ctx, anchor, words[words.FindNearest(to)])
}

// findEndWords returns the fixed and the moving word of a selection.
func (h *HitTester) findEndWords(ctx context.Context, selected lasso.Coverage, granularity lasso.Granularity) (anchor, head image.Rectangle, ok bool) {
	words := h.findWordBoxes(ctx, selected.Bounds)
	first, last, ok := words.FindCoveredRange(selected)
	switch {
	case !ok:
		return anchor, head, false
	case granularity == lasso.WordsBackward:
		return words[last], words[first], true
	}
	return words[first], words[last], true
}

// computeSearchArea returns an area around word that includes the next row and the next table cell.
func (h *HitTester) computeSearchArea(ctx context.Context, word image.Rectangle) image.Rectangle {
	hit, _ := h.page.HitTest(ctx, lasso.Center(word))
	margin := image.Pt(8*word.Dy(), 3*word.Dy())
	line := word.Union(hit.Line)
	return image.Rectangle{Min: line.Min.Sub(margin), Max: line.Max.Add(margin)}
}

// selectWordRange returns the words from anchor to head. It searches the full width of their
// paragraphs, since a short line between them may overlap neither.
func (h *HitTester) selectWordRange(ctx context.Context, anchor, head image.Rectangle) (lasso.Selection, bool) {
	between := anchor.Union(head)
	area := between
	for _, word := range []image.Rectangle{anchor, head} {
		hit, _ := h.page.HitTest(ctx, lasso.Center(word))
		area = area.Union(hit.Block)
	}
	area.Min.Y, area.Max.Y = between.Min.Y, between.Max.Y
	words := slices.DeleteFunc(h.findWordBoxes(ctx, area), func(word image.Rectangle) bool { return !word.Overlaps(area) })
	if len(words) == 0 {
		return lasso.Selection{}, false
	}
	return words.SelectRange(words.FindNearest(lasso.Center(anchor)), words.FindNearest(lasso.Center(head))), true
}

// findWordBoxes returns the words of the lines that overlap area.
func (h *HitTester) findWordBoxes(ctx context.Context, area image.Rectangle) (words lasso.WordBoxes) {
	area = area.Intersect(h.bounds)
	if area.Empty() {
		return nil
	}
	result, err := h.page.Read(ctx, lasso.FullCoverage(area), nil)
	if err != nil {
		return nil
	}
	lineByWord := map[image.Rectangle]image.Rectangle{}
	for _, block := range result.Blocks {
		for _, line := range block.Lines {
			for _, word := range line.Words {
				lineByWord[word.Box.Rectangle] = line.Box.Rectangle
			}
		}
	}
	for _, word := range result.Words() {
		if line := lineByWord[word.Box.Rectangle]; line.Overlaps(area) {
			words = append(words, extendToLineHeight(line, word.Box.Rectangle))
		}
	}
	return words
}

// extendToLineHeight gives word the height of line, if line is horizontal.
func extendToLineHeight(line, word image.Rectangle) image.Rectangle {
	if line.Dy() < 3*word.Dy() || line.Dx() > line.Dy() {
		word.Min.Y, word.Max.Y = line.Min.Y, line.Max.Y
	}
	return word
}
