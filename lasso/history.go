package lasso

import "image"

// A Granularity is the unit by which a selection is extended.
type Granularity int

// The granularities. A range of words is extended at its end, or with WordsBackward at its start.
const (
	Pixels Granularity = iota
	Words
	WordsBackward
)

// A Selection is a shape, and the unit by which handles and keys resize it.
type Selection struct {
	Shape       Shape
	Granularity Granularity
}

// A History is the undo stack of the selections on one image.
type History struct {
	imageBounds image.Rectangle
	entries     []historyEntry
}

// A historyEntry is a selection and its rasterized coverage.
type historyEntry struct {
	Selection
	coverage Coverage
}

// NewHistory returns an empty History for an image with the given bounds.
func NewHistory(imageBounds image.Rectangle) *History { return &History{imageBounds: imageBounds} }

func (h *History) lastEntry() historyEntry {
	if len(h.entries) == 0 {
		return historyEntry{}
	}
	return h.entries[len(h.entries)-1]
}

// Selection returns the current selection, which is the zero value if the history is empty.
func (h *History) Selection() Selection { return h.lastEntry().Selection }

// Coverage returns the pixels that the selection covers.
func (h *History) Coverage() Coverage { return h.lastEntry().coverage }

// Push makes selection the current one. It returns false, and changes nothing, if
// selection is malformed or covers no pixel.
func (h *History) Push(selection Selection) bool {
	coverage, err := selection.Shape.Rasterize(h.imageBounds)
	if err != nil {
		return false
	}
	h.entries = append(h.entries, historyEntry{selection, coverage})
	return true
}

// MergeLastTwo merges the last two changes, so that one Undo reverts both.
func (h *History) MergeLastTwo() {
	if last := len(h.entries) - 1; last > 0 {
		h.entries = append(h.entries[:last-1], h.entries[last])
	}
}

// Undo reverts the last change, if there is one.
func (h *History) Undo() { h.entries = h.entries[:max(0, len(h.entries)-1)] }
