package widget

import "github.com/gotk3/gotk3/gtk"

// A Scroller is a scrolled window that is as tall as its content, up to a maximum height.
type Scroller struct {
	*gtk.ScrolledWindow
	Content *gtk.Box
}

// NewScroller returns a scroller for content. It has no height until FitHeight is called.
func NewScroller(content *gtk.Box) Scroller {
	s := Scroller{AddClasses(Must(gtk.ScrolledWindowNew(nil, nil))), content}
	s.SetPolicy(gtk.POLICY_NEVER, gtk.POLICY_EXTERNAL)
	s.SetOverlayScrolling(false)
	s.SetCanFocus(false)
	s.Add(content)
	content.SetFocusVAdjustment(s.GetVAdjustment())
	return s
}

// FitHeight requests the height of Content at width, up to maxHeight. It is needed because
// GTK 3 measures wrapped text in a scrolled window at its minimum width.
func (s Scroller) FitHeight(width, maxHeight int) {
	height, _ := s.Content.GetPreferredHeightForWidth(width)
	policy := gtk.POLICY_EXTERNAL
	if height > maxHeight {
		height, policy = maxHeight, gtk.POLICY_ALWAYS
	}
	s.SetPolicy(gtk.POLICY_NEVER, policy)
	s.SetSizeRequest(-1, height)
}

// ScrollBy scrolls down by pages times the visible height.
func (s Scroller) ScrollBy(pages float64) {
	adjustment := s.GetVAdjustment()
	adjustment.SetValue(adjustment.GetValue() + pages*adjustment.GetPageSize())
}
