package recognize

import (
	"context"
	"image"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"scope/session/ocr/detect"
	"scope/session/ocr/imgproc"
	"scope/session/ocr/postprocess"
	"scope/session/ocr/text"
)

// A lineRecognizer holds the best result of the attempts to recognize one candidate.
type lineRecognizer struct {
	Config
	img            *image.NRGBA
	best           text.Line
	bestForeground *image.Gray
	err            error // of the last attempt; no attempt follows an error
}

// ReadLine returns the line in candidate, which was detected in img. The
// line has no words if candidate is not text, and the single word
// [text.Unreadable] if it may be text but was not recognized.
func ReadLine(ctx context.Context, img *image.NRGBA, candidate detect.Candidate, config Config) (text.Line, error) {
	if candidate.Vertical {
		return recognizeVertical(ctx, img, candidate.Box, config)
	}
	if candidate.IsDash() {
		return newDashLine(img, candidate.Box), nil
	}
	r := lineRecognizer{Config: config, img: img}
	if candidate.FromEdges {
		foreground := imgproc.ExtractForeground(img, candidate.Box)
		if slices.Equal(config.PrimaryModels, []string{"eng"}) { // the templates cover only ASCII
			style := measureStyle(img, foreground)
			var words []text.Word
			words, style.Pitch = postprocess.MatchMonospace(foreground, getBaseline(style, foreground))
			if len(words) > 0 {
				return text.NewLine(words, style), config.CheckRecognizer(ctx)
			}
		}
		r.tryForeground(ctx, config.PrimaryModels, foreground, defaultScale)
	}
	isFlat := imgproc.HasFlatBackground(img, candidate.Box)
	r.retryWithPrimaryModels(ctx, candidate, isFlat)
	if r.err != nil {
		return text.Line{}, r.err
	}

	box := candidate.Box
	style := measureStyle(img, r.bestForeground)
	onBackground := candidate.InCell || isSurroundedByColor(img, box, style.Background)
	looksLikeText := onBackground && box.Dx() >= 3*box.Dy() && 3*len(imgproc.FindColumnGaps(r.bestForeground))*box.Dy() >= 2*box.Dx()
	if looksLikeText && mayBeOtherScript(r.best) && len(config.FallbackModels) > 0 && r.shouldRetry(config.FallbackThreshold) {
		r.tryFallbackModels(ctx)
	}

	switch {
	case r.err != nil:
		return text.Line{}, r.err
	case !onBackground && !isConfidentLine(r.best, candidate.FromEdges):
		return text.Line{}, nil // a detail of a photograph
	case len(r.best.Words) == 0 || (r.best.Style.MaybeIcon && (looksLikeText || r.best.Confidence < 0.2)):
		style.MaybeIcon = !looksLikeText
		return text.NewLine([]text.Word{{Text: text.Unreadable, Box: text.Box{Rectangle: box}}}, style), nil
	case !isFlat && !isConfidentLine(r.best, candidate.FromEdges) && r.best.CountAlphanumerics() < 3:
		r.best.Style.MaybeIcon = true
	}
	return r.best, nil
}

// newDashLine returns a line of normal height for dash, which Tesseract would not recognize.
func newDashLine(img *image.NRGBA, dash image.Rectangle) text.Line {
	box := image.Rect(dash.Min.X, dash.Min.Y-imgproc.MinTextHeight, dash.Max.X, dash.Max.Y+imgproc.MinTextHeight/2)
	style := measureStyle(img, imgproc.ExtractForeground(img, box))
	style.Descent = 0
	style.MaybeIcon = true
	return text.NewLine([]text.Word{{Text: "-", Box: text.Box{Rectangle: box}, Confidence: text.HighConfidence}}, style)
}

// retryWithPrimaryModels tries the threshold regions of candidate, and then other
// renderings, while confidence is low. isFlat reports that its background is a solid color.
func (r *lineRecognizer) retryWithPrimaryModels(ctx context.Context, candidate detect.Candidate, isFlat bool) {
	for _, region := range candidate.ThresholdRegions {
		if r.shouldRetry(text.HighConfidence) && (!candidate.FromEdges || !isFlat) {
			r.tryForeground(ctx, r.PrimaryModels, region.ExtractForeground(r.img), defaultScale)
		}
	}
	switch {
	case !r.shouldRetry(text.GoodConfidence):
	case candidate.Box.Dx() < 2*candidate.Box.Dy():
		r.tryRepeated(ctx, defaultScale)
		if candidate.InCell && r.shouldRetry(text.PoorConfidence) {
			r.tryRepeated(ctx, retryScale)
		}
	case len(r.best.Words) > 0 || isFlat:
		models := r.PrimaryModels
		if len(models) == 2 && models[1] == "eng" { // the English model garbles words on which the other has low confidence
			models = models[:1]
		}
		r.tryForeground(ctx, models, r.bestForeground, retryScale)
	}
	if r.err == nil && slices.Contains(r.PrimaryModels, "eng") && slices.ContainsFunc(r.best.Words, isKeyInWrongScript) {
		r.retryKeysInEnglish(ctx)
	}
}

// shouldRetry reports whether the best result is below minConfidence, and another attempt could improve it.
func (r *lineRecognizer) shouldRetry(minConfidence float64) bool {
	return r.err == nil && r.best.Confidence < minConfidence && !r.best.IsMonospace()
}

// tryForeground recognizes foreground, and keeps the result if it has the best score so far.
func (r *lineRecognizer) tryForeground(ctx context.Context, models []string, foreground *image.Gray, scale renderScale) {
	line := r.recognizeAndCorrect(ctx, models, foreground, scale)
	if r.bestForeground == nil || scoreLine(line) > scoreLine(r.best) {
		r.best = line
		r.bestForeground = foreground
	}
}

// tryFallbackModels keeps the result of the fallback models only if it has non-ASCII letters and a clearly higher confidence.
func (r *lineRecognizer) tryFallbackModels(ctx context.Context) {
	line := r.recognizeAndCorrect(ctx, r.FallbackModels, r.bestForeground, defaultScale)
	letters := slices.DeleteFunc([]rune(line.Text()), func(char rune) bool { return !unicode.IsLetter(char) })
	isOtherLanguage := len(letters) > 2 && slices.Max(letters) > unicode.MaxASCII
	if isOtherLanguage && line.Confidence >= max(0.75, r.best.Confidence+0.05) {
		r.best = line
	}
}

// isKeyInWrongScript reports whether word may be an API key that was recognized in a non-Latin alphabet.
func isKeyInWrongScript(word text.Word) bool {
	isNonLatin := func(r rune) bool { return text.IsNonLatinLetter(r) && text.IsAlphabetic(r) }
	return utf8.RuneCountInString(word.Text) >= 8 && strings.ContainsAny(word.Text, "0123456789") && strings.ContainsFunc(word.Text, isNonLatin) &&
		word.Confidence < text.GoodConfidence
}

// retryKeysInEnglish recognizes each word that satisfies isKeyInWrongScript separately, with the English model.
func (r *lineRecognizer) retryKeysInEnglish(ctx context.Context) {
	var words []text.Word
	for _, word := range r.best.Words {
		var retried text.Line
		if isKeyInWrongScript(word) && r.err == nil {
			area := image.Rect(word.Box.Min.X-imgproc.Padding, r.bestForeground.Rect.Min.Y, word.Box.Max.X+imgproc.Padding, r.bestForeground.Rect.Max.Y)
			retried = r.recognizeAndCorrect(ctx, []string{"eng"}, imgproc.Crop(r.bestForeground, area), defaultScale)
		}
		if len(retried.Words) == 0 {
			retried.Words = []text.Word{word}
		}
		words = append(words, retried.Words...)
	}
	r.best = text.NewLine(words, r.best.Style)
}

// tryRepeated recognizes three copies of a short word in a row. Tesseract discards one or two isolated digits as noise.
func (r *lineRecognizer) tryRepeated(ctx context.Context, scale renderScale) {
	const copyCount = 3
	area := r.bestForeground.Rect
	step := area.Dx() + area.Dy()/2
	row := image.NewGray(image.Rect(area.Min.X, area.Min.Y, area.Max.X+(copyCount-1)*step, area.Max.Y))
	for y := range area.Dy() {
		for i := range copyCount {
			copy(row.Pix[y*row.Stride+i*step:], r.bestForeground.Pix[y*r.bestForeground.Stride:][:area.Dx()])
		}
	}
	var words []text.Word
	words, r.err = recognizeAtScale(ctx, r.Recognizer, r.PrimaryModels, row, scale)
	if len(words) != copyCount || (words[1].Text != words[0].Text && words[1].Text != words[2].Text) {
		return
	}
	word := text.Word{Text: words[1].Text, Box: text.Box{Rectangle: area.Inset(imgproc.Padding - 1)}, Confidence: text.AverageConfidence(words)}
	if word.Confidence > r.best.Confidence {
		r.best = text.NewLine([]text.Word{word}, measureStyle(r.img, r.bestForeground))
		r.best.Style.MaybeIcon = !isConfidentWord(word)
	}
}

// recognizeAndCorrect recognizes foreground, postprocesses the words, and sets r.err.
func (r *lineRecognizer) recognizeAndCorrect(ctx context.Context, models []string, foreground *image.Gray, scale renderScale) text.Line {
	var words []text.Word
	words, r.err = recognizeAtScale(ctx, r.Recognizer, models, foreground, scale)
	if len(words) == 0 {
		return text.Line{}
	}
	style := measureStyle(r.img, foreground)
	baseline := getBaseline(style, foreground)
	words, style.Pitch = postprocess.CorrectMonospace(words, foreground, baseline)
	if style.Pitch == 0 {
		words = postprocess.CorrectProportional(words, foreground, baseline)
	}
	style.MaybeIcon = !slices.ContainsFunc(words, isConfidentWord)
	return shrinkToForeground(text.NewLine(words, style), foreground)
}

// shrinkToForeground reduces the height of a line whose candidate included a taller shape that is not text.
func shrinkToForeground(line text.Line, foreground *image.Gray) text.Line {
	bounds, _ := imgproc.FindForegroundBounds(foreground, line.Box.Rectangle)
	if bounds.Dy() < imgproc.MinTextHeight || 4*bounds.Dy() > 3*(line.Box.Dy()-2*imgproc.Padding) {
		return line
	}
	for i := range line.Words {
		line.Words[i].Box.Min.Y = bounds.Min.Y - 1
		line.Words[i].Box.Max.Y = bounds.Max.Y + imgproc.Padding
	}
	line.Style.Descent = max(line.Style.Descent-(line.Box.Max.Y-bounds.Max.Y-imgproc.Padding), 0)
	return text.NewLine(line.Words, line.Style)
}
