package ui

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/gotk3/gotk3/gtk"

	"scope/ui/capture"
	"scope/ui/widget"
	"scope/ui/window"
)

// ObtainPermission asks for the screenshot permission, if the desktop requires
// one, and verifies it with a capture. A stored denial is deleted first.
func ObtainPermission(ctx context.Context) error {
	if !capture.NeedsPermission(ctx) {
		return nil
	}
	if err := capture.DeleteDenial(ctx); err != nil {
		return err
	}
	err := tryCapture(ctx)
	if errors.Is(err, capture.ErrNeedsConsent) {
		if err := waitForPermission(ctx, err); err != nil {
			return err
		}
		err = tryCapture(ctx)
	}
	if errors.Is(err, capture.ErrNeedsWindow) {
		return waitForPermission(ctx, err)
	}
	return err
}

// waitForPermission runs a main loop with only the permission dialog, until that has a result.
func waitForPermission(ctx context.Context, permissionError error) (err error) {
	if err := window.Connect(); err != nil {
		return err
	}
	var goroutines sync.WaitGroup
	defer goroutines.Wait()
	closeDialog := showPermissionDialog(ctx, &goroutines, permissionError, func(result error) {
		err = result
		gtk.MainQuit()
	})
	defer window.Sync()
	defer closeDialog()
	defer context.AfterFunc(ctx, func() { widget.RunOnMain(gtk.MainQuit) })()
	gtk.Main()
	return cmp.Or(ctx.Err(), err)
}

func isPermissionError(err error) bool {
	return errors.Is(err, capture.ErrNeedsWindow) || errors.Is(err, capture.ErrNeedsConsent)
}

const permissionTitle = "Scope needs to see the screen"

// showPermissionDialog opens the dialog that resolves permissionError, and calls
// onResult on GTK's thread after the dialog has closed itself.
func showPermissionDialog(ctx context.Context, goroutines *sync.WaitGroup, permissionError error, onResult func(error)) (closeDialog func()) {
	ctx, cancel := context.WithCancel(ctx)
	var dialog window.Dialog
	isSubmitted := false
	submitOnce := func(attempt func() error) {
		if isSubmitted { // the buttons stay active until attempt returns
			return
		}
		isSubmitted = true
		goroutines.Go(func() {
			err := attempt()
			widget.RunOnMain(func() {
				dialog.Close()
				onResult(err)
			})
		})
	}
	const explanation = "Scope freezes the screen on this machine, and sends only what you draw around."
	if errors.Is(permissionError, capture.ErrNeedsConsent) {
		newConsentHandler := func(allowed bool) func() {
			return func() { submitOnce(func() error { return capture.RecordConsent(ctx, allowed) }) }
		}
		onDismiss := func() { submitOnce(func() error { return context.Canceled }) }
		dialog = window.ShowDialog(permissionTitle, explanation+" It asks only once.", onDismiss,
			widget.NewButton("Deny", "", newConsentHandler(false)), widget.NewButton("Allow", "", newConsentHandler(true), "primary"))
	} else {
		// GNOME prompts only for the focused program. The screenshot contains this dialog, and is discarded.
		dialog = window.ShowDialog(permissionTitle, "Choose Allow when your desktop asks. "+explanation, cancel, widget.NewButton("Cancel", "Esc", cancel))
		dialog.WhenFocused(func() { submitOnce(func() error { return tryCapture(ctx) }) })
	}
	return func() {
		cancel()
		dialog.Close()
	}
}

func tryCapture(ctx context.Context) error {
	desktop, err := capture.TakeScreenshot(ctx)
	desktop.Release()
	return err
}
