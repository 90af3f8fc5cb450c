// Package tesseract runs the Tesseract OCR program in a bubblewrap sandbox.
//
// It finds the program and its language models, keeps a bounded pool of
// processes, and parses their hOCR output. A process sees only the system's
// libraries, its models and the current line image. Its output is untrusted,
// so it is bounded in size and time, and sanitized.
package tesseract

import (
	"context"
	"image"
	"os"
	"slices"
	"sync"

	"scope/bwrap"
	"scope/session/ocr/text"
)

// A Pool starts Tesseract processes on demand and reuses them. It is safe for concurrent use. The caller must Close it.
type Pool struct {
	newRunner func() (bwrap.Runner, error)
	languages []string
	semaphore chan struct{} // holds one token for each busy worker

	ctx     context.Context // canceled by Close
	cancel  context.CancelFunc
	running sync.WaitGroup // counts each worker until its process has exited

	installationMu sync.Mutex
	installation   *Installation

	mu   sync.Mutex
	idle []*worker
}

// NewPool returns a pool for languages, which are names or tags, followed by
// the languages of the user's locale. It calls newRunner for each process that it starts.
func NewPool(newRunner func() (bwrap.Runner, error), languages []string) *Pool {
	p := &Pool{newRunner: newRunner, languages: slices.Concat(languages, getLocaleLanguages(os.Getenv))}
	p.semaphore = make(chan struct{}, GetMaxWorkers())
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

// Prestart fills the pool with workers for the primary models, in the background. It ignores errors, which recur in Recognize.
func (p *Pool) Prestart(ctx context.Context) {
	go func() {
		installation, err := p.FindInstallation(ctx)
		if err != nil {
			return
		}
		p.mu.Lock()
		missingCount := cap(p.semaphore) - len(p.semaphore) - len(p.idle)
		p.mu.Unlock()
		for range missingCount {
			go func() { _ = p.withWorker(ctx, installation.Models.Primary, (*worker).waitForReady) }()
		}
	}()
}

// Recognize returns the words in img, which is one line of black text on
// white, using models. The boxes are relative to the top left corner of img.
func (p *Pool) Recognize(ctx context.Context, models []string, img *image.Gray) (words []text.Word, err error) {
	err = p.withWorker(ctx, models, func(w *worker) error {
		words, err = w.recognize(img)
		return err
	})
	return words, err
}

// Close stops every process, and returns when they have exited.
func (p *Pool) Close() {
	p.mu.Lock()
	p.cancel()
	p.mu.Unlock()
	p.running.Wait()
}

// FindInstallation locates Tesseract. It caches only success, so that a later call finds a newly installed program.
func (p *Pool) FindInstallation(ctx context.Context) (*Installation, error) {
	p.installationMu.Lock()
	defer p.installationMu.Unlock()
	var err error
	if p.installation == nil {
		p.installation, err = findInstallation(ctx, p.languages)
	}
	return p.installation, err
}

// withWorker calls use with a worker that has models loaded. If use fails, the worker is stopped and not reused.
func (p *Pool) withWorker(ctx context.Context, models []string, use func(*worker) error) error {
	select {
	case p.semaphore <- struct{}{}:
		defer func() { <-p.semaphore }()
	case <-ctx.Done():
		return ctx.Err()
	}
	w, err := p.acquireWorker(ctx, models)
	if err != nil {
		return err
	}
	if err := use(w); err != nil {
		w.stop()
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
	return nil
}

// acquireWorker returns an idle worker for models, or starts one that stops when p is closed.
func (p *Pool) acquireWorker(ctx context.Context, models []string) (*worker, error) {
	p.mu.Lock()
	if err := p.ctx.Err(); err != nil {
		p.mu.Unlock()
		return nil, err
	}
	i := slices.IndexFunc(p.idle, func(w *worker) bool { return slices.Equal(w.models, models) })
	if i >= 0 {
		defer p.mu.Unlock()
		w := p.idle[i]
		p.idle = slices.Delete(p.idle, i, i+1)
		return w, nil
	}
	p.running.Add(1)
	p.mu.Unlock()

	w, err := p.spawnWorker(ctx, models)
	if err != nil {
		p.running.Done()
		return nil, err
	}
	context.AfterFunc(p.ctx, func() {
		w.stop()
		p.running.Done()
	})
	return w, nil
}

// spawnWorker starts a worker. It gives up after responseTimeout, or when p is closed.
func (p *Pool) spawnWorker(ctx context.Context, models []string) (*worker, error) {
	installation, err := p.FindInstallation(ctx)
	if err != nil {
		return nil, err
	}
	runner, err := p.newRunner()
	if err != nil {
		return nil, SandboxError{err}
	}
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	defer context.AfterFunc(p.ctx, cancel)()
	return startWorker(ctx, runner, installation, models)
}
