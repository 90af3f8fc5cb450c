package window

import (
	"sync"

	"github.com/gotk3/gotk3/gtk"

	"scope/ui/widget"
)

const dialogWidthEms = 28

// A Dialog is an ordinary toplevel window, for use while neither the overlay nor the card is shown.
type Dialog struct {
	window *gtk.Window
	// Close may be called more than once.
	Close func()
}

// ShowDialog shows a title, a text and a row of buttons. Escape calls cancel.
// Enter activates the button with the class "primary", or else the first.
func ShowDialog(title, text string, cancel func(), buttons ...gtk.IWidget) Dialog {
	widget.ApplyStyle()
	w := widget.Must(gtk.WindowNew(gtk.WINDOW_TOPLEVEL))
	widget.Must(w.GetStyleContext()).AddClass("opaque")
	w.SetTitle(title)
	w.SetDecorated(false)
	w.SetResizable(false)
	w.SetSizeRequest(widget.EmsToPixels(dialogWidthEms), -1)
	w.Add(widget.AddClasses(widget.NewColumn(widget.NewWrappedLabel(title, "heading"), widget.NewWrappedLabel(text), widget.NewRow(buttons...)), "panel"))
	widget.OnDismiss(w, cancel, cancel)
	for _, button := range buttons {
		if widget.Must(button.ToWidget().GetStyleContext()).HasClass("primary") {
			button.ToWidget().GrabFocus()
		}
	}
	presentWindow(w)
	return Dialog{w, sync.OnceFunc(w.Destroy)}
}

// WhenFocused calls onFocused once the dialog has the keyboard, or after a timeout.
func (d Dialog) WhenFocused(onFocused func()) { whenFocused(onFocused, nil, d.window) }
