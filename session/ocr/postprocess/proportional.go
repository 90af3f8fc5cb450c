// Package postprocess corrects recognized words by comparing them with the
// line's foreground mask, and recognizes clear monospace lines by template matching.
//
// Its functions do no I/O. In each, foreground is the mask of one line with its
// padding, and baseline is the y coordinate of the first row below the glyphs
// that have no descender.
package postprocess

import (
	"image"
	"strings"
	"unicode"
	"unicode/utf8"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
	"scope/session/ocr/text"
)

// CorrectProportional corrects Tesseract's typical errors in words, which are in a
// proportional font: bars for I and l, missing spaces and commas, and bullets. It may modify words.
func CorrectProportional(words []text.Word, foreground *image.Gray, baseline int) []text.Word {
	for i, word := range words {
		rest, startsWithBar := strings.CutPrefix(word.Text, "|")
		if startsWithBar && strings.IndexFunc(rest, unicode.IsLower) == 0 {
			words[i].Text = "I" + rest
		}
		prefix, endsWithBar := strings.CutSuffix(word.Text, "|")
		lastRune, _ := utf8.DecodeLastRuneInString(prefix)
		if endsWithBar && unicode.IsLower(lastRune) && !endsBelowBaseline(foreground, word.Box.Rectangle, baseline) {
			words[i].Text = prefix + "l"
		}
	}
	words = removeSpacesByScript(restoreSpaces(words, foreground), foreground)
	words = restoreCommas(words, foreground, baseline)
	height := foreground.Rect.Dy() - 2*imgproc.Padding
	for i, word := range words {
		if utf8.RuneCountInString(word.Text) > 2 || len(words) == 1 {
			continue
		}
		box, isSolid := imgproc.FindForegroundBounds(foreground, word.Box.Rectangle)
		isDot := isSolid && 2*box.Dy() <= height+1 && geom.Abs(box.Dx()-box.Dy()) <= 1+box.Dy()/5 && box.Max.Y < baseline
		switch {
		case isDot && i == 0:
			words[i].Text = "•"
		case word.Text == "|" && (i == 0 || box.Max.Y <= baseline+1+height/10) && i+1 < len(words) && strings.ContainsFunc(words[i+1].Text, unicode.IsLower):
			words[i].Text = "I" // a bar would extend below the baseline, and would not start a line
		}
	}
	// A short, low-confidence symbol at either end of a line is usually part of an icon or a border.
	isFragment := func(word text.Word) bool {
		return word.Confidence < 0.5 && len(word.Text) <= 2 && word.ExtraSpaces >= 0 && !strings.ContainsFunc(word.Text, text.IsAlphanumeric)
	}
	if len(words) > 1 && isFragment(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) > 1 && isFragment(words[0]) {
		words = words[1:]
	}
	return words
}

// endsBelowBaseline reports whether the last stroke of word extends below baseline, as a bar does.
func endsBelowBaseline(foreground *image.Gray, word image.Rectangle, baseline int) bool {
	bounds, _ := imgproc.FindForegroundBounds(foreground, word)
	bounds.Min.X = bounds.Max.X - 2
	stroke, _ := imgproc.FindForegroundBounds(foreground, bounds)
	return stroke.Max.Y > baseline+1
}
