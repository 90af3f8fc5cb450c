package component

import (
	"github.com/gotk3/gotk3/gtk"
	"github.com/gotk3/gotk3/pango"

	"scope/launcher/answer"
	"scope/session"
	"scope/ui/widget"
)

// NewLinkButton returns a button that opens source. It displays number, the
// title and the full host, which wraps and is never ellipsized.
func NewLinkButton(s *session.Session, number string, source answer.Source) *gtk.Button {
	host := widget.NewWrappedLabel(source.Host(), "host", "small")
	host.SetLineWrapMode(pango.WRAP_CHAR)
	lines := widget.NewBox(gtk.ORIENTATION_VERTICAL, 0, widget.NewEllipsizedLabel(source.Title, 1), host)
	if source.Unlisted {
		lines.Add(widget.NewWrappedLabel("Unverified: "+answer.UnlistedNote, "caution", "small"))
	}
	return NewLinkButtonWithChild(widget.NewRow(widget.NewLabel(number, "muted", "small"), lines), s, source)
}

// NewLinkButtonWithChild returns a button that opens source. child must display the source's full host.
func NewLinkButtonWithChild(child gtk.IWidget, s *session.Session, source answer.Source, classes ...string) *gtk.Button {
	name := source.Title + ", " + source.Host()
	if source.Unlisted {
		name += ", " + answer.UnlistedNote
	}
	button := widget.NewButtonWithChild(child, name, "Opens in your browser", func() { s.OpenAddress(source.Link) }, classes...)
	button.SetTooltipText(source.URL())
	return button
}
