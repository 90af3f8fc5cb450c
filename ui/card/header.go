package card

import (
	"image"
	"time"

	"github.com/gotk3/gotk3/gtk"

	"scope/lasso"
	"scope/mask"
	"scope/session"
	"scope/ui/viewmodel"
	"scope/ui/widget"
)

// The maximum size of the image, as fractions of the card's content width.
const (
	thumbnailWidthRatio  = 0.3
	thumbnailHeightRatio = 0.16
	enlargedHeightRatio  = 0.55
)

// statusPollInterval is how often the header checks the elapsed seconds in its status line.
const statusPollInterval = time.Second / 4

// A header displays the sent image, the first question, the status line and the window's buttons.
type header struct {
	*gtk.Box
	dragHandle *gtk.EventBox // dragging it moves the card
	queueDraw  func()

	title, status            *gtk.Label
	thumbnail, enlargedImage *imageButton
	isImageEnlarged          bool
}

func newHeader(s *session.Session, actions actions, scaleFactor int, queueDraw func()) *header {
	h := &header{queueDraw: queueDraw, title: widget.NewEllipsizedLabel("", 3, "title"), status: widget.NewEllipsizedLabel("", 2, "muted", "small")}
	h.thumbnail = newImageButton("The picture that was sent", "Enlarge (Ctrl+P)", scaleFactor, h.toggleImage)
	h.enlargedImage = newImageButton("The picture that was sent, enlarged", "Shrink (Ctrl+P)", scaleFactor, h.toggleImage)

	h.title.SetYAlign(0.5)
	buttons := widget.AddClasses(widget.NewBox(gtk.ORIENTATION_HORIZONTAL, 0,
		widget.NewIconButton(widget.SettingsIcon, "Settings", "Ctrl+,", actions.openSettings),
		widget.NewIconButton(widget.EnlargeIcon, "Enlarge the card", "Ctrl+E", actions.toggleEnlarged),
		widget.NewIconButton(widget.CloseIcon, "Close", "Escape", s.End)), "window-controls")
	textColumn := widget.NewBox(gtk.ORIENTATION_VERTICAL, widget.Gap/4, widget.NewRow(h.title, buttons), h.status)
	h.dragHandle = widget.AddClasses(widget.Must(gtk.EventBoxNew()))
	h.dragHandle.SetVisibleWindow(false)
	h.dragHandle.Add(widget.NewBox(gtk.ORIENTATION_HORIZONTAL, widget.Gap*3/2, h.thumbnail, textColumn))
	h.Box = widget.AddClasses(widget.NewColumn(h.dragHandle, h.enlargedImage), "header")

	stopPolling := widget.SetInterval(statusPollInterval, func() bool {
		if widget.Must(h.status.GetText()) != viewmodel.NewCardHeader(s.State(), time.Now()).Status {
			queueDraw()
		}
		return true
	})
	h.Connect("destroy", stopPolling)
	return h
}

func (h *header) toggleImage() {
	h.isImageEnlarged = !h.isImageEnlarged
	h.queueDraw()
}

func (h *header) render(model viewmodel.CardHeader, selection mask.Selection, width int) {
	if !model.KeepTitle {
		updateLabel(h.title, model.Title)
	}
	updateLabel(h.status, model.Status)

	scaleWidth := func(ratio float64) int { return int(ratio * float64(width)) }
	h.thumbnail.SetVisible(!h.isImageEnlarged)
	h.enlargedImage.SetVisible(h.isImageEnlarged)
	if h.isImageEnlarged {
		h.enlargedImage.setSelection(selection, image.Pt(width, scaleWidth(enlargedHeightRatio)))
	} else {
		h.thumbnail.setSelection(selection, image.Pt(scaleWidth(thumbnailWidthRatio), scaleWidth(thumbnailHeightRatio)))
	}
}

// An imageButton is a button that displays the masked selection.
type imageButton struct {
	*gtk.Button
	image       *gtk.Image
	scaleFactor int
	// coverage and maxSize identify what image displays.
	coverage lasso.Coverage
	maxSize  image.Point
}

func newImageButton(accessibleName, tooltip string, scaleFactor int, onClick func()) *imageButton {
	b := &imageButton{image: widget.AddClasses(widget.Must(gtk.ImageNew())), scaleFactor: scaleFactor}
	widget.SetAccessibleName(b.image, accessibleName, "")
	b.Button = widget.NewButtonWithChild(b.image, accessibleName, tooltip, onClick, "selection-image")
	b.SetTooltipText(tooltip)
	b.SetHAlign(gtk.ALIGN_CENTER)
	b.SetVAlign(gtk.ALIGN_CENTER)
	return b
}

// setSelection redraws the image if selection or maxSize has changed. The
// selection changes when the guard erases a secret before a follow-up.
func (b *imageButton) setSelection(selection mask.Selection, maxSize image.Point) {
	if selection.Coverage().IsCopyOf(b.coverage) && maxSize == b.maxSize {
		return
	}
	b.coverage = selection.Coverage()
	b.maxSize = maxSize
	innerSize := maxSize.Sub(image.Pt(2, 2)) // without the 1 px border
	widget.SetImage(b.image, widget.RenderPreview(selection.View(), innerSize.Mul(b.scaleFactor), b.scaleFactor), b.scaleFactor)
}
