package ui

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"scope/session"
	"scope/ui/capture"
	"scope/ui/overlay"
	"scope/ui/widget"
)

const (
	// fadeOutDelay is how long a compositor may take to fade out a dialog that must not be captured.
	fadeOutDelay = 300 * time.Millisecond
	// transparencyDelay is how long a compositor may take to show a window as transparent.
	transparencyDelay = 80 * time.Millisecond
)

type captureResult struct {
	desktop capture.Desktop
	err     error
	// isPending is set, with no desktop and no err, while the compositor withholds the frames.
	isPending bool
}

// startCapture captures the screen in the background, after delay. The channel
// receives one value. If that has isPending set, the final result is passed
// directly to openOverlay.
func (a *app) startCapture(delay time.Duration) <-chan captureResult {
	captured := make(chan captureResult, 1)
	a.goroutines.Go(func() {
		var result captureResult
		isPending := false
		showIndicator := func() {
			if !isPending {
				isPending = true
				captured <- captureResult{isPending: true} // lets the main loop start
			}
			widget.RunOnMain(a.showCaptureIndicator)
		}
		if a.Image == nil {
			time.Sleep(delay)
			startTime := time.Now()
			result.desktop, result.err = capture.TakeScreenshotWithIndicator(a.ctx, capture.Indicator{Show: showIndicator, Hide: a.hideCaptureIndicator})
			slog.Debug("screenshot capture ended", "duration", time.Since(startTime))
		}
		if isPending {
			widget.RunOnMain(func() { a.openOverlay(result) })
		} else {
			captured <- result
		}
	})
	return captured
}

func (a *app) recaptureScreen(delay time.Duration) {
	captured := a.startCapture(delay)
	a.goroutines.Go(func() {
		result := <-captured
		widget.RunOnMain(func() { a.openOverlay(result) })
	})
}

// openOverlay shows the captured desktop or the image, or asks for a missing permission once.
func (a *app) openOverlay(result captureResult) {
	err, options := result.err, overlay.Options{TextOnly: a.TextOnly, OnShown: a.handleOverlayShown}
	switch {
	case result.isPending:
	case a.session.State().Stage == session.Ended:
		result.desktop.Release()
	case isPermissionError(err) && a.closeDialog == nil:
		a.closeCard()
		a.closeDialog = showPermissionDialog(a.ctx, &a.goroutines, err, a.handlePermissionResult)
		return
	case err != nil:
	case a.Image != nil:
		a.overlay, err = overlay.ShowImage(a.Deps, a.Image, options)
	default:
		a.overlay, err = overlay.ShowCapture(a.Deps, result.desktop, options)
	}
	if err != nil {
		a.endWithCaptureError(err)
	}
}

func (a *app) handlePermissionResult(err error) {
	if err != nil {
		a.endWithCaptureError(err)
		return
	}
	a.recaptureScreen(fadeOutDelay)
}

// endWithCaptureError ends the session, and records err unless it is a cancellation.
func (a *app) endWithCaptureError(err error) {
	if !errors.Is(err, context.Canceled) {
		a.captureError = ScreenError{fmt.Errorf("cannot capture the screen: %w", err)}
	}
	a.session.End()
}
