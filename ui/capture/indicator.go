package capture

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// indicatorDelay is how long a capture may take before the Indicator is shown.
const indicatorDelay = 2 * time.Second

var errTimeout = fmt.Errorf("the compositor did not answer within %.0f s; close any permission prompt, and try again", captureTimeout.Seconds())

// An Indicator shows the user that Scope is waiting for the compositor. Both
// functions run on the goroutine that called [TakeScreenshotWithIndicator].
type Indicator struct {
	Show func()
	// Hide returns once the indicator has left the screen.
	Hide func()
}

// TakeScreenshotWithIndicator is like [TakeScreenshot], but has no timeout while the compositor
// delays the frames for a permission prompt. Only ctx ends that wait.
func TakeScreenshotWithIndicator(ctx context.Context, indicator Indicator) (Desktop, error) {
	return runCapture(ctx, func(b backend) (Desktop, error) {
		if !b.mayBlockOnPrompt {
			return b.capture(ctx)
		}
		desktop, wasShown, err := indicator.captureOnce(ctx, b, indicatorDelay)
		if err != nil || !wasShown {
			return desktop, err
		}
		// These frames contain the indicator. A permission lasts as long as the
		// connection, so a second capture with the same backend does not prompt again.
		desktop.Release()
		desktop, _, err = indicator.captureOnce(ctx, b, captureTimeout)
		return desktop, err
	})
}

// captureOnce shows the indicator from the end of delay until r.capture returns.
func (i Indicator) captureOnce(ctx context.Context, b backend, delay time.Duration) (desktop Desktop, wasShown bool, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		desktop, err = b.capture(ctx)
	}()
	select {
	case <-done:
		return desktop, false, err
	case <-time.After(delay):
	}
	i.Show()
	<-done
	i.Hide()
	return desktop, true, err
}

// startTimeout cancels with errTimeout after captureTimeout, unless the timer is stopped.
func startTimeout(cancel context.CancelCauseFunc) *time.Timer {
	return time.AfterFunc(captureTimeout, func() { cancel(errTimeout) })
}

// mapTimeoutError returns errTimeout instead of a non-nil err if startTimeout has canceled ctx.
func mapTimeoutError(ctx context.Context, err error) error {
	if err != nil && errors.Is(context.Cause(ctx), errTimeout) {
		return errTimeout
	}
	return err
}
