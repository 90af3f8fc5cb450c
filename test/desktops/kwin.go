package desktops

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"scope/test/testenv"
)

// ExpectNoKWinEffect fails the test if a KWin effect whose name contains one of
// forbiddenNames runs while the overlay opens.
func ExpectNoKWinEffect(d *testenv.Desktop, forbiddenNames ...string) {
	d.T.Helper()
	recordEffects(d, "scale", func(effects *testenv.Buffer) {
		d.OpenBackgroundWindow()
		d.WaitUntil("the control case: the scale effect on an ordinary window", func() bool { return strings.Contains(effects.String(), "scale") })
	})
	effects := recordEffects(d, strings.Join(append(forbiddenNames, "scale"), "|"), func(*testenv.Buffer) {
		PressHotkey(d)
		// KWin starts an opening effect before it first draws the window.
		d.WaitUntil("the overlay to be drawn", func() bool { return isWallpaperCovered(d) })
	})
	for _, name := range forbiddenNames {
		if strings.Contains(effects, name) {
			d.T.Errorf("an effect named %q ran as the overlay opened", name)
		}
	}
	CloseWithEscape(d)
}

// recordEffects waits until no effect matches the regular expression pattern, and returns the names of
// the effects that are active while action runs. action receives the names recorded so far.
func recordEffects(d *testenv.Desktop, pattern string, action func(effects *testenv.Buffer)) string {
	const pollInterval = 10 * time.Millisecond
	WaitForWallpaper(d)
	d.WaitForKWinAnimations(pattern)

	var effects testenv.Buffer
	var poller sync.WaitGroup
	done := make(chan struct{})
	poller.Go(func() {
		for isDone := false; !isDone; {
			select {
			case <-done:
				isDone = true
			case <-time.After(pollInterval):
			}
			fmt.Fprintln(&effects, d.ListActiveKWinEffects())
		}
	})
	func() {
		defer poller.Wait()
		defer close(done)
		action(&effects)
	}()
	return effects.String()
}
