package desktops

import (
	"image"

	"scope/test/testenv"
)

// Most compositors do not report when a fade ends, so the functions in this file detect it in
// screenshots of Monitors[0]. Its wallpaper must come from [testenv.NewPatternImage].

const (
	// panelMargin excludes the desktop's panels, and a pointer at the monitor's edge.
	panelMargin = 60
	// minWindowWidth is narrower than Scope's card, and wider than the background window with its shadow.
	minWindowWidth = 280
)

// WaitForWallpaper waits until the overlay and the card have faded out completely.
func WaitForWallpaper(d *testenv.Desktop) {
	d.T.Helper()
	d.WaitUntil("Scope's windows to fade out", func() bool { return !isWallpaperCovered(d) })
}

// isWallpaperCovered reports whether a window at least minWindowWidth wide is drawn, at any opacity.
func isWallpaperCovered(d *testenv.Desktop) bool {
	screenshot, wallpaper := d.CaptureMonitor(d.Monitors[0]), d.Monitors[0].Image
	return hasWideRun(wallpaper.Rect, func(x, y int) bool { return screenshot.NRGBAAt(x, y) != wallpaper.NRGBAAt(x, y) })
}

// waitForOpaqueCard waits until the card has faded in. Adjacent pixels of the wallpaper
// differ, so a wide run of one color occurs only in an opaque window.
func waitForOpaqueCard(d *testenv.Desktop) {
	d.T.Helper()
	d.WaitUntil("the card to fade in", func() bool {
		screenshot := d.CaptureMonitor(d.Monitors[0])
		return hasWideRun(d.Monitors[0].Image.Rect, func(x, y int) bool { return screenshot.NRGBAAt(x, y) == screenshot.NRGBAAt(x-1, y) })
	})
}

// hasWideRun reports whether minWindowWidth consecutive pixels of a row of monitor, excluding panelMargin, satisfy matches.
func hasWideRun(monitor image.Rectangle, matches func(x, y int) bool) bool {
	area := monitor.Inset(panelMargin)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		runStart := area.Min.X
		for x := area.Min.X; x < area.Max.X; x++ {
			if !matches(x, y) {
				runStart = x + 1
			} else if x+1-runStart >= minWindowWidth {
				return true
			}
		}
	}
	return false
}
