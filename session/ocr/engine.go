// Package ocr recognizes the text and the codes in an image, on this machine.
//
// An [Engine] owns a pool of Tesseract processes, in a sandbox with no network
// and no keyring. A [Page] detects the lines of one image immediately, and
// recognizes each line when it is first requested. Each stage is a package:
//
//	detect       image -> candidate boxes, after table grids are removed
//	recognize    candidate -> line, with retries; it calls tesseract and postprocess
//	layout       lines -> blocks in reading order
//	barcode      image -> decoded QR codes and barcodes
//
// Package text defines the results, and imgproc and geom hold shared primitives.
//
// All boxes are in the image's coordinates, and all methods are safe for
// concurrent use. Recognized text is untrusted, and may be wrong. Rotated text
// and handwriting are missed, and no error reports that.
package ocr

import (
	"context"
	"fmt"
	"image"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"

	"scope/bwrap"
	"scope/launcher/blocking"
	"scope/session/ocr/detect"
	"scope/session/ocr/recognize"
	"scope/session/ocr/tesseract"
	"scope/session/ocr/text"
)

// An Engine opens pages and recognizes their lines. The caller must Close it.
type Engine struct {
	pool       *tesseract.Pool
	ctx        context.Context // canceled by Close
	cancel     context.CancelFunc
	firstCheck lazy[string]
}

// NewEngine returns an engine for languages, which are names or tags such as
// "Russian" or "de-CH", followed by the languages of the user's locale. It
// calls newRunner for each Tesseract process that it starts.
func NewEngine(newRunner func() (bwrap.Runner, error), languages ...string) *Engine {
	e := &Engine{pool: tesseract.NewPool(newRunner, languages)}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	return e
}

// Prestart starts Tesseract in the background, since it is slow to load. A
// failure is reported by the first call that needs Tesseract.
func (e *Engine) Prestart(ctx context.Context) { e.pool.Prestart(ctx) }

// Check verifies that Tesseract recognizes a sample in its sandbox. detail is its path and its primary language models.
func (e *Engine) Check(ctx context.Context) (detail string, err error) {
	const sample = "2345" // every language model has the digits
	installation, err := e.pool.FindInstallation(ctx)
	if err != nil {
		return "", err
	}
	foreground := image.NewGray(image.Rect(0, 0, 40, 16))
	drawer := font.Drawer{Dst: foreground, Src: image.White, Face: inconsolata.Regular8x16, Dot: fixed.P(4, 13)}
	drawer.DrawString(sample)
	words, err := blocking.Call(ctx, func() ([]text.Word, error) {
		return recognize.ReadWords(ctx, e.pool, installation.Models.Primary, foreground)
	})
	if err != nil {
		return "", err
	}
	if !strings.Contains(text.Line{Words: words}.Text(), sample) {
		return "", fmt.Errorf("%w: it could not read a sample", ErrTesseractFailed)
	}
	return fmt.Sprintf("%s (%s)", installation.Program, strings.Join(installation.Models.Primary, ", ")), nil
}

// Close stops every Tesseract process, and returns when they have exited.
func (e *Engine) Close() {
	e.cancel()
	e.pool.Close()
}

// checkOnce calls Check, unless an earlier call to checkOnce succeeded.
func (e *Engine) checkOnce(ctx context.Context) error {
	_, err := e.firstCheck.get(ctx, func() (string, error) { return e.Check(e.ctx) })
	return err
}

// recognizeLine returns the line in candidate, which has no words if candidate is not text.
func (e *Engine) recognizeLine(ctx context.Context, img *image.NRGBA, candidate detect.Candidate) (text.Line, error) {
	installation, err := e.pool.FindInstallation(ctx)
	if err != nil {
		return text.Line{}, err
	}
	if candidate.Box.Dx() > maxLineAspect*candidate.Box.Dy() {
		return text.Line{}, fmt.Errorf("%w: a line of %d pixels", ErrLimitExceeded, candidate.Box.Dx())
	}
	models := installation.Models
	return recognize.ReadLine(ctx, img, candidate, recognize.Config{
		Recognizer:        e.pool,
		CheckRecognizer:   e.checkOnce,
		PrimaryModels:     models.Primary,
		VerticalModels:    models.Vertical,
		FallbackModels:    models.Fallback,
		FallbackThreshold: models.FallbackThreshold(),
	})
}
