// Package recognize turns a detected candidate into a line of text.
//
// Tesseract is trained on scanned documents, so each line is rendered black on
// white at a fixed height for the [Recognizer]. A low-confidence line is
// retried with other thresholds, scales and language models, and the result
// with the best score is kept. The package also classifies candidates that are
// icons or details of photographs.
package recognize

import (
	"context"
	"image"
	"slices"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
	"scope/session/ocr/text"
)

// A Recognizer recognizes one line of text.
type Recognizer interface {
	// Recognize returns the words in img, which is black on white, using the
	// language models. The boxes are relative to the top left corner of img.
	Recognize(ctx context.Context, models []string, img *image.Gray) ([]text.Word, error)
}

// A Config holds the dependencies of [ReadLine].
type Config struct {
	Recognizer Recognizer
	// CheckRecognizer is called for a line that template matching recognized
	// alone, so that a broken Recognizer is reported whatever the font.
	CheckRecognizer func(context.Context) error

	PrimaryModels, VerticalModels []string
	// FallbackModels are tried on a line whose confidence is below FallbackThreshold.
	FallbackModels    []string
	FallbackThreshold float64
}

// A renderScale is the size at which a line is rendered for the Recognizer.
type renderScale struct {
	height int // pixels
	// widthFactor scales the width. A factor below 1 applies only to long lines,
	// because Tesseract's time grows with width.
	widthFactor float64
}

var defaultScale, retryScale = renderScale{26, 0.8}, renderScale{34, 1.15}

// ReadWords returns the words in the mask foreground, with no retries or corrections.
func ReadWords(ctx context.Context, recognizer Recognizer, models []string, foreground *image.Gray) ([]text.Word, error) {
	return recognizeAtScale(ctx, recognizer, models, foreground, defaultScale)
}

// recognizeAtScale returns the words in foreground, with boxes in the coordinates of foreground.
func recognizeAtScale(ctx context.Context, recognizer Recognizer, models []string, foreground *image.Gray, scale renderScale) ([]text.Word, error) {
	const margin, minLongLineAspect, maxWidth = 10, 20, 30_000 // Tesseract's limit is 32,767 pixels
	bounds := foreground.Rect
	factor := float64(scale.height) / float64(max(bounds.Dy()-2*imgproc.Padding, 1))
	width := float64(bounds.Dx()) * factor
	if bounds.Dx() > minLongLineAspect*bounds.Dy() || scale.widthFactor > 1 {
		width *= scale.widthFactor
	}
	scaled := imgproc.Scale(foreground, image.Pt(min(int(width)+1, maxWidth), int(float64(bounds.Dy())*factor)+1))
	rendered := imgproc.Crop(scaled, scaled.Rect.Inset(-margin))
	imgproc.Invert(rendered)
	words, err := recognizer.Recognize(ctx, models, rendered)
	toSourceX := func(x int) int {
		return min(max(bounds.Min.X+(x-margin)*bounds.Dx()/scaled.Rect.Dx(), bounds.Min.X), bounds.Max.X-1)
	}
	for i, word := range words {
		// Tesseract's y coordinates are imprecise, so use those of the line.
		words[i].Box.Rectangle = image.Rect(toSourceX(word.Box.Min.X), bounds.Min.Y+1, toSourceX(word.Box.Max.X)+1, bounds.Max.Y-1)
	}
	return slices.DeleteFunc(words, func(word text.Word) bool { return word.Text == "" }), err
}

// recognizeVertical recognizes the column in box. It returns no words unless
// their confidence is adequate and most of their characters are wide.
func recognizeVertical(ctx context.Context, img *image.NRGBA, box image.Rectangle, config Config) (text.Line, error) {
	foreground := imgproc.ExtractForeground(img, box)
	// The vertical models were trained on columns that are rotated 90 degrees counterclockwise.
	rotated := image.NewGray(geom.Transpose(foreground.Rect))
	for y := range foreground.Rect.Dy() {
		for x, value := range foreground.Pix[y*foreground.Stride:][:foreground.Rect.Dx()] {
			rotated.Pix[(foreground.Rect.Dx()-1-x)*rotated.Stride+y] = value
		}
	}
	words, err := recognizeAtScale(ctx, config.Recognizer, config.VerticalModels, rotated, renderScale{defaultScale.height, 1})
	for i, word := range words {
		words[i].Box.Rectangle = geom.Transpose(word.Box.Rectangle)
		words[i].ExtraSpaces = text.NoSpace
	}
	style := measureStyle(img, foreground)
	style.Vertical = true
	line := text.NewLine(words, style)
	runes := []rune(line.Text())
	runeCount := len(runes)
	if line.Confidence < text.PoorConfidence || 2*len(slices.DeleteFunc(runes, text.IsWide)) >= runeCount {
		return text.Line{}, err
	}
	return line, err
}
