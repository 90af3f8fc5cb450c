package card

import (
	"github.com/gotk3/gotk3/gdk"
	"github.com/gotk3/gotk3/gtk"

	"scope/launcher/answer"
	"scope/launcher/sanitize"
	"scope/session"
	"scope/ui/markup"
	"scope/ui/widget"
)

const maxTitleBytes = 90

// A linkPreview displays the host of the hovered or focused source, with no delay.
// The real host must be visible before the click, and a tooltip appears too late for that.
type linkPreview struct {
	session      *session.Session
	previewLabel *gtk.Label
}

func newLinkPreview(s *session.Session) *linkPreview {
	p := &linkPreview{session: s, previewLabel: widget.NewWrappedLabel("", "link-preview", "small")}
	p.previewLabel.SetVAlign(gtk.ALIGN_END)
	p.previewLabel.Hide()
	return p
}

// newOverlay returns a container that draws the preview over the bottom edge of content.
func (p *linkPreview) newOverlay(content gtk.IWidget) *gtk.Overlay {
	overlay := widget.AddClasses(widget.Must(gtk.OverlayNew()))
	overlay.Add(content)
	overlay.AddOverlay(p.previewLabel)
	overlay.SetOverlayPassThrough(p.previewLabel, true)
	return overlay
}

func (p *linkPreview) updateLayout(width int) { p.previewLabel.SetSizeRequest(width, -1) }

func (p *linkPreview) showSource(source answer.Source) {
	description := sanitize.Line(source.Title, maxTitleBytes)
	if source.Unlisted {
		description = "Unverified: " + answer.UnlistedNote
	}
	p.previewLabel.SetMarkup("Opens <b>" + markup.Escape(source.Host()) + "</b> · " + markup.Escape(description))
	p.previewLabel.Show()
}

// connectButton previews source while button is hovered or focused.
func (p *linkPreview) connectButton(button *gtk.Button, source answer.Source) {
	for _, signal := range []string{"enter-notify-event", "focus-in-event"} {
		button.Connect(signal, func() bool {
			p.showSource(source)
			return false
		})
	}
	for _, signal := range []string{"leave-notify-event", "focus-out-event"} {
		button.Connect(signal, func() bool {
			p.previewLabel.Hide()
			return false
		})
	}
}

// connectCitations makes a click on a citation in label open its source. A source opens only
// if its preview was visible at the button press, so the first tap on a touchscreen only previews it.
func (p *linkPreview) connectCitations(label *gtk.Label, citations []markup.Citation, sources []answer.Source) {
	if len(citations) == 0 {
		return
	}
	findCitationAt := func(x, y float64) int {
		byteOffset := widget.GetTextIndex(label, x, y)
		for _, citation := range citations {
			if citation.Start <= byteOffset && byteOffset < citation.End {
				return citation.Number
			}
		}
		return 0
	}
	var hoveredNumber, pressedNumber int // 1-based source numbers, or 0 for none
	setHovered := func(event *gdk.Event, number int) {
		if number == hoveredNumber {
			return
		}
		hoveredNumber = number
		widget.SetLinkCursor(event, number > 0)
		p.previewLabel.Hide()
		if number > 0 {
			p.showSource(sources[number-1])
		}
	}
	label.Connect("motion-notify-event", func(_ *gtk.Label, event *gdk.Event) bool {
		setHovered(event, findCitationAt(gdk.EventMotionNewFromEvent(event).MotionVal()))
		return false
	})
	label.Connect("enter-notify-event", func(_ *gtk.Label, event *gdk.Event) bool {
		e := gdk.EventCrossingNewFromEvent(event)
		setHovered(event, findCitationAt(e.X(), e.Y()))
		return false
	})
	label.Connect("leave-notify-event", func(_ *gtk.Label, event *gdk.Event) bool {
		setHovered(event, 0)
		return false
	})
	label.Connect("button-press-event", func(_ *gtk.Label, event *gdk.Event) bool {
		e := gdk.EventButtonNewFromEvent(event)
		pressedNumber = 0
		if e.Button() == gdk.BUTTON_PRIMARY && e.Type() == gdk.EVENT_BUTTON_PRESS {
			pressedNumber = hoveredNumber
		}
		setHovered(event, findCitationAt(e.X(), e.Y()))
		return hoveredNumber > 0
	})
	label.Connect("button-release-event", func(_ *gtk.Label, event *gdk.Event) bool {
		e := gdk.EventButtonNewFromEvent(event)
		if pressedNumber > 0 && pressedNumber == findCitationAt(e.X(), e.Y()) {
			p.session.OpenAddress(sources[pressedNumber-1].Link)
		}
		pressedNumber = 0
		return false
	})
}
