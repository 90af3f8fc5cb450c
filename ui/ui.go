// Package ui is the graphical front end of a [session.Session]. It and its
// subpackages are the only ones that import GTK.
//
// An overlay shows the screenshot while the user selects, and a card replaces
// it for the answer. Both are rendered from the [session.State], and keep no
// state of the search. This package opens and closes them.
//
// Call its functions only on the main thread.
package ui

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/gotk3/gotk3/gtk"

	"scope/mask"
	"scope/session"
	"scope/ui/card"
	"scope/ui/component"
	"scope/ui/overlay"
	"scope/ui/widget"
	"scope/ui/window"
)

// closeTimeout is how long GTK's thread may take to start closing the windows before OnHang is called.
const closeTimeout = 2 * time.Second

var errOverlayOpen = errors.New("another Scope overlay is open; close it with Escape, and run this command again")

// Options configure [Run].
type Options struct {
	Deps component.Deps
	// Image, if set, is shown in place of the screen.
	Image *mask.Image
	// TextOnly ends the session as soon as OCR of a selection has ended.
	TextOnly bool
	// OnShown is called each time that the overlay has appeared.
	OnShown func()
	// OnHang is called, on another thread, if the windows cannot be closed
	// when the session has ended. Only exiting the process removes them then.
	OnHang func()
}

// A ScreenError is a failure to connect to the display, or to capture or lock the screen.
type ScreenError struct{ error }

// A ShownError is a failure that the user has already seen on the card.
type ShownError struct{ error }

func (e ShownError) Unwrap() error { return e.error }

// An app owns the windows of one session.
type app struct {
	Options
	session    *session.Session
	ctx        context.Context
	goroutines sync.WaitGroup

	// Both overlay and card are set only while one is replacing the other.
	overlay      *overlay.Overlay
	card         *card.Card
	unlockScreen func() // set while this process holds the lock that allows one overlay per display
	closeDialog  func() // set once the permission dialog or the capture indicator has been opened

	lastState    session.State // the last one rendered before the session ended
	captureError error
}

// RunStandby initializes GTK, and runs its main loop until wait returns. If the
// display connection closes first, GTK exits the process.
func RunStandby(wait func()) error {
	if err := window.Connect(); err != nil {
		return err
	}
	window.Preload()
	go func() {
		wait()
		widget.RunOnMain(gtk.MainQuit)
	}()
	gtk.Main()
	window.Sync()
	return nil
}

// Run shows the session until it ends, and returns its last state before [session.Ended].
func Run(ctx context.Context, options Options) (session.State, error) {
	a := &app{Options: options, session: options.Deps.Session}
	if !a.acquireScreenLock() {
		if a.TextOnly || a.Image != nil {
			return session.State{}, ScreenError{errOverlayOpen}
		}
		return session.State{}, nil // a repeated hotkey: the open overlay is the one that was requested
	}
	defer a.releaseScreenLock()
	var cancel context.CancelFunc
	a.ctx, cancel = context.WithCancel(ctx)
	defer a.goroutines.Wait() // the portal's screenshot file may still have to be deleted
	defer cancel()

	captured := a.startCapture(0) // concurrently with GTK's initialization
	if err := window.Connect(); err != nil {
		return session.State{}, ScreenError{err}
	}
	if a.Deps.Settings.AllowCopy {
		window.AllowClipboard()
	}
	firstResult := <-captured
	a.goroutines.Go(a.watchSession)
	a.openOverlay(firstResult)
	gtk.Main()
	return a.lastState, a.getExitError(ctx)
}

func (a *app) getExitError(ctx context.Context) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case a.captureError != nil:
		return a.captureError
	case a.session.State().Finished, a.lastState.Stage == session.Answered:
		return nil
	case a.lastState.Stage == session.Failed:
		return ShownError{a.lastState.Turn.Failure}
	}
	return context.Canceled
}

func (a *app) acquireScreenLock() bool {
	release, ok := window.AcquireScreen()
	if ok {
		a.unlockScreen = release
	}
	return ok
}

func (a *app) releaseScreenLock() {
	if a.unlockScreen != nil {
		a.unlockScreen()
		a.unlockScreen = nil
	}
}

func (a *app) handleOverlayShown() {
	if a.card != nil && a.card.IsTransparent() {
		a.closeCard()
		a.render()
	}
	a.OnShown()
}

// watchSession schedules a render after each change, and quits when the session
// ends. A render reads the latest state, so a delayed one shows nothing stale,
// and pending changes are coalesced.
func (a *app) watchSession() {
	scheduleRender := widget.Coalesce(widget.RunOnMain, a.render)
	for range a.session.Changed() {
		if a.session.State().Stage == session.Ended {
			break
		}
		scheduleRender()
	}
	quitStarted := make(chan struct{})
	widget.RunOnMain(func() {
		close(quitStarted)
		a.quitMainLoop()
	})
	select {
	case <-quitStarted:
	case <-time.After(closeTimeout):
		a.OnHang()
	}
}

func (a *app) render() {
	state := a.session.State()
	if state.Stage == session.Ended {
		return
	}
	a.lastState = state
	if a.TextOnly && state.Selection.OCR.Ended {
		a.session.Finish()
		return
	}
	// A transparent card keeps the keyboard focus until the overlay is shown. The next card opens after that.
	if state.OnCard() && a.overlay != nil && a.card == nil {
		a.openCard()
	}
	if a.card != nil {
		a.card.Render()
	}
	if a.overlay != nil {
		a.overlay.Render()
	}
}

// openCard leaves the overlay open until the card can take the keyboard focus.
func (a *app) openCard() {
	a.overlay.Render()
	monitor, selection := a.overlay.SelectionBounds()
	a.card = card.New(a.Deps, card.Options{Monitor: monitor, SelectionBounds: selection, QuestionText: a.overlay.QuestionText(), OnShown: a.closeOverlay, OnSelectAgain: a.restartSelection})
	a.overlay.ForwardKeysTo(a.card.Window())
}

func (a *app) closeOverlay() {
	if a.overlay != nil {
		a.overlay.Close()
		a.overlay = nil
		a.releaseScreenLock()
	}
}

func (a *app) closeCard() {
	if a.card != nil {
		a.card.Close()
		a.card = nil
	}
}

// restartSelection discards the conversation, and captures the screen again. The
// card stays mapped but transparent, to keep the keyboard focus until the overlay takes it.
func (a *app) restartSelection() {
	if a.unlockScreen != nil || !a.acquireScreenLock() {
		return
	}
	a.card.MakeTransparent()
	a.session.Deselect()
	window.WhenDrawn(a.card.Window(), func() { a.recaptureScreen(transparencyDelay) })
}

func (a *app) quitMainLoop() {
	a.closeOverlay()
	a.closeCard()
	if a.closeDialog != nil {
		a.closeDialog()
	}
	window.Sync() // removes the windows from the screen before the slower cleanup
	gtk.MainQuit()
}
