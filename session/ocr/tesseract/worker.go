package tesseract

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"scope/bwrap"
	"scope/bwrap/memfd"
	"scope/session/ocr/text"
)

// A worker is one Tesseract process that recognizes line after line. Tesseract
// accepts images only by path, so each is written to a memfd that the sandbox shares.
type worker struct {
	models      []string
	sandbox     *bwrap.Sandbox
	imageFile   *os.File
	outputLimit *io.LimitedReader // the remaining bytes of the current response
	output      *bufio.Reader
	ready       bool
}

func startWorker(ctx context.Context, runner bwrap.Runner, installation *Installation, models []string) (*worker, error) {
	imageFile, err := memfd.Create("line")
	if err != nil {
		return nil, err
	}
	w := &worker{models: models, imageFile: imageFile}
	w.sandbox, err = runner.Start(ctx, newPolicy(installation, models, w.imageFile))
	if err != nil {
		w.imageFile.Close()
		return nil, SandboxError{err}
	}
	w.outputLimit = &io.LimitedReader{R: w.sandbox.Stdout}
	w.output = bufio.NewReader(w.outputLimit)
	return w, nil
}

// newPolicy returns a sandbox policy with the system's libraries, models and imageFile, and no services.
func newPolicy(installation *Installation, models []string, imageFile *os.File) bwrap.Policy {
	policy := bwrap.Policy{
		Program:    installation.Program,
		Args:       append(buildArgs(models), "--tessdata-dir", "/tessdata"),
		Env:        []string{"OMP_THREAD_LIMIT=1"}, // Tesseract's own threads cost more time than they save
		SharedFile: imageFile,
		Nice:       niceness,
	}
	// Each model is mounted separately, because it may be a symlink to another directory.
	for _, model := range models {
		name := model + modelSuffix
		policy.ReadOnly = append(policy.ReadOnly, bwrap.Mount{HostPath: filepath.Join(installation.modelDirectory, name), SandboxPath: "/tessdata/" + name})
	}
	policy.ReadOnly = append(policy.ReadOnly, bwrap.ListSystemLibraryMounts()...)
	return policy
}

// buildArgs returns the arguments that make Tesseract read image paths from
// stdin, and recognize each image as one line. It responds in hOCR, which has
// the boxes, and then in plain text, which has the spaces.
func buildArgs(models []string) []string {
	args := []string{"stdin", "stdout", "-l", strings.Join(models, "+"), "--psm", "7", "--oem", "1", "--dpi", "300"}
	for _, setting := range []string{
		"stream_filelist=1", "tessedit_create_hocr=1", "tessedit_create_txt=1", "page_separator=",
		"preserve_interword_spaces=1", "tessedit_do_invert=0",
		"textord_all_prop=1", // fixed-pitch detection takes an eighth of the time, and changes no word
	} {
		args = append(args, "-c", setting)
	}
	return args
}

// waitForReady returns when the models are loaded.
func (w *worker) waitForReady() error {
	if w.ready {
		return nil
	}
	w.ready = true
	return w.runWithLimits(func() error { return skipHeader(w.output) })
}

// recognize returns the words in line, which is black text on white.
func (w *worker) recognize(line *image.Gray) (words []text.Word, err error) {
	if err := w.waitForReady(); err != nil {
		return nil, err
	}
	pgm := fmt.Appendf(nil, "P5 %d %d 255\n", line.Rect.Dx(), line.Rect.Dy())
	if _, err := w.imageFile.WriteAt(append(pgm, line.Pix...), 0); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrFailed, err)
	}
	err = w.runWithLimits(func() error {
		_, err := fmt.Fprintln(w.sandbox.Stdin, bwrap.SharedPath)
		if err != nil {
			return err
		}
		words, err = parseResponse(w.output)
		return errors.Join(err, w.imageFile.Truncate(0), w.checkModels())
	})
	return words, err
}

// checkModels returns an error if a model failed to load, because Tesseract continues without it.
func (w *worker) checkModels() error {
	for _, model := range w.models {
		if strings.Contains(w.sandbox.Stderr(), "Failed loading language '"+model+"'") {
			return fmt.Errorf("the pack %s is damaged", model)
		}
	}
	return nil
}

// runWithLimits calls exchange with the limits responseTimeout and maxResponseBytes.
func (w *worker) runWithLimits(exchange func() error) error {
	watchdog := time.AfterFunc(responseTimeout, w.sandbox.Close)
	defer watchdog.Stop()
	w.outputLimit.N = maxResponseBytes
	if err := exchange(); err != nil {
		return fmt.Errorf("%w: %w", ErrFailed, err)
	}
	return nil
}

// stop kills the process. It may be called at any time, and more than once.
func (w *worker) stop() {
	w.sandbox.Close()
	w.imageFile.Close()
}
