package session_test

import (
	"context"
	"image"
	"io"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"scope/lasso"
	"scope/launcher"
	"scope/launcher/answer"
	"scope/launcher/codex"
	"scope/launcher/preflight"
	"scope/launcher/userapp"
	"scope/mask"
	"scope/session"
	"scope/session/ocr/text"
)

const questionWithSecret = "Is password=swordfish9 strong?"

var (
	secretBox        = image.Rect(2, 2, 8, 8)
	resultWithSecret = text.Result{Codes: []text.Code{{Text: "WIFI:T:WPA;S:Home;P:swordfish;;", Box: text.Box{Rectangle: secretBox}}}}

	resultWithUnreadableLine = text.Result{Blocks: []text.Block{{Lines: []text.Line{{
		Words: []text.Word{{Text: text.Unreadable, Box: text.Box{Rectangle: secretBox}}},
		Box:   text.Box{Rectangle: secretBox},
	}}}}}
)

// A fixture is a session with fake dependencies that the test configures. It runs in a
// synctest bubble, on a fake clock.
type fixture struct {
	*session.Session
	t   *testing.T
	img *mask.Image

	runOCR    func(context.Context, lasso.Coverage) (text.Result, error)
	search    func(context.Context, launcher.Request, func(codex.Progress)) (answer.Answer, error)
	openAgent func(launcher.Request) error

	loginStored chan struct{}

	mu        sync.Mutex
	sent      []launcher.Request
	openPages int
}

func runWithFixture(t *testing.T, test func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{t: t, img: &mask.Image{NRGBA: image.NewNRGBA(image.Rect(0, 0, 400, 100))}}
		for i := range f.img.Pix {
			f.img.Pix[i] = 0xff
		}
		f.setOCRResult(text.Result{}, nil)
		f.setAnswer("An answer.")
		f.openAgent = func(launcher.Request) error { return nil }
		fake := fakeSearcher{f}
		f.Session = session.New(t.Context(), session.Dependencies{Searcher: fake, Authenticator: fake, Installer: fake, Opener: fake, OCR: fakeOCREngine{f}}, session.Options{})
		test(f)
		f.Close()
		if f.openPages != 0 {
			t.Errorf("%d pages are open after Close", f.openPages)
		}
	})
}

func (f *fixture) setOCRResult(result text.Result, err error) {
	f.runOCR = func(context.Context, lasso.Coverage) (text.Result, error) { return result, err }
}

// blockOCR makes OCR return result only after release is called.
func (f *fixture) blockOCR(result text.Result) (release func()) {
	released := make(chan struct{})
	f.runOCR = func(ctx context.Context, _ lasso.Coverage) (text.Result, error) {
		select {
		case <-released:
			return result, nil
		case <-ctx.Done():
			return text.Result{}, ctx.Err()
		}
	}
	return func() { close(released) }
}

func (f *fixture) setAnswer(text string) {
	f.search = func(context.Context, launcher.Request, func(codex.Progress)) (answer.Answer, error) {
		return answer.Answer{Text: text}, nil
	}
}

func (f *fixture) blockSearch() {
	f.search = func(ctx context.Context, _ launcher.Request, _ func(codex.Progress)) (answer.Answer, error) {
		<-ctx.Done()
		return answer.Answer{}, ctx.Err()
	}
}

func (f *fixture) selectWidth(width int) {
	if err := f.Select(f.img, lasso.FullCoverage(image.Rect(0, 0, width, 100))); err != nil {
		f.t.Fatal(err)
	}
}

// expectStage waits until all goroutines block, and checks the stage and the number of images sent.
func (f *fixture) expectStage(stage session.Stage, sent int) session.State {
	f.t.Helper()
	synctest.Wait()
	state := f.State()
	if state.Stage != stage || len(f.sent) != sent {
		f.t.Fatalf("stage = %v with %d sent, expected %v with %d", state.Stage, len(f.sent), stage, sent)
	}
	return state
}

func (f *fixture) withLock(work func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	work()
}

func hasSecretPixels(request launcher.Request) bool {
	_, _, _, alpha := request.Image.Selection().View().At(secretBox.Min.X, secretBox.Min.Y).RGBA()
	return alpha != 0
}

type fakeSearcher struct{ *fixture }

func (f fakeSearcher) Search(ctx context.Context, request launcher.Request, progress func(codex.Progress)) (answer.Answer, error) {
	f.withLock(func() { f.sent = append(f.sent, request) })
	return f.search(ctx, request, progress)
}

func (f fakeSearcher) OpenAgent(_ context.Context, request launcher.Request) error {
	f.withLock(func() { f.sent = append(f.sent, request) })
	return f.openAgent(request)
}

func (f fakeSearcher) LoginStored() <-chan struct{} { return f.loginStored }

func (fakeSearcher) OpenAddress(userapp.Address) error            { return nil }
func (fakeSearcher) Prestart(context.Context)                     {}
func (fakeSearcher) Preflight(context.Context) preflight.Report   { return preflight.Report{Ready: true} }
func (fakeSearcher) Unlock(context.Context) (bool, error)         { return true, nil }
func (fakeSearcher) Login(context.Context, bool, io.Writer) error { return nil }

func (fakeSearcher) InstallCodex(ctx context.Context, progress func(doneBytes, totalBytes int64)) error {
	progress(1, 4)
	select {
	case <-time.After(time.Second):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

type fakeOCREngine struct{ *fixture }

func (f fakeOCREngine) Open(context.Context, mask.Source) session.Page {
	f.withLock(func() { f.openPages++ })
	return fakePage{f.fixture}
}

type fakePage struct{ fixture *fixture }

func (fakePage) HitTest(context.Context, image.Point) (text.HitResult, error) {
	return text.HitResult{}, nil
}

func (fakePage) Prefetch(image.Rectangle) {}
func (f fakePage) Close()                 { f.fixture.withLock(func() { f.fixture.openPages-- }) }

func (f fakePage) Read(ctx context.Context, coverage lasso.Coverage, progress func(done, total int)) (text.Result, error) {
	progress(1, 4)
	return f.fixture.runOCR(ctx, coverage)
}
