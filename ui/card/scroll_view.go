package card

import (
	"fmt"
	"math"

	"github.com/gotk3/gotk3/gdk"
	"github.com/gotk3/gotk3/gtk"

	"scope/ui/widget"
	"scope/ui/window"
)

// minViewportHeight is the height in pixels that the view may take even in a full window.
const minViewportHeight = 48

const (
	minZoomPercent     = 70
	defaultZoomPercent = 100
	maxZoomPercent     = 200
	zoomStepPercent    = 10
)

// A scrollView scrolls and zooms the conversation. It scrolls automatically only
// to a newly appended child, and never while an answer streams.
type scrollView struct {
	widget.Scroller
	queueDraw func()
	// isStreaming prevents the height from decreasing, as it would when the
	// start of an answer replaces longer commentary.
	isStreaming bool

	appendedChild   *gtk.Box // appended since the last updateLayout, or nil
	pinnedChild     *gtk.Box // padded to the viewport's height, so that it can scroll to the top; or nil
	pinnedMinHeight int
	// computeScrollOffset returns the offset to apply after the next size allocation. It may be nil.
	computeScrollOffset func() float64

	width, height int
	contentHeight int
	zoomPercent   int
	zoomStyle     *gtk.CssProvider
}

func newScrollView(queueDraw func()) *scrollView {
	v := &scrollView{Scroller: widget.NewScroller(widget.NewColumn()), queueDraw: queueDraw, zoomPercent: defaultZoomPercent}
	widget.AddClasses(v, "conversation")
	v.SetVExpand(true)
	// The scrollbar's width is always reserved, so that text does not reflow when the content overflows.
	v.SetPolicy(gtk.POLICY_EXTERNAL, gtk.POLICY_ALWAYS)
	v.Connect("scroll-event", v.zoomByWheel)
	v.Content.SetSpacing(2 * widget.Gap)
	v.Content.SetVAlign(gtk.ALIGN_START)
	v.Content.ConnectAfter("size-allocate", v.handleSizeAllocate)
	v.zoomStyle = widget.Must(gtk.CssProviderNew())
	widget.Must(v.Content.GetStyleContext()).AddProvider(v.zoomStyle, gtk.STYLE_PROVIDER_PRIORITY_APPLICATION)
	return v
}

func (v *scrollView) appendChild(child *gtk.Box) {
	v.unpinChild()
	v.Content.Add(child)
	v.appendedChild = child
}

// unpinChild removes the padding of pinnedChild, and cancels any pending scroll.
func (v *scrollView) unpinChild() {
	if v.pinnedChild != nil {
		v.pinnedChild.SetSizeRequest(-1, -1)
	}
	v.appendedChild = nil
	v.pinnedChild = nil
	v.computeScrollOffset = nil
}

// updateLayout sets the view's height to that of its content, limited by the remaining height of floatingWindow.
func (v *scrollView) updateLayout(width int, floatingWindow *window.FloatingWindow) {
	if width != v.width {
		v.width = width
		v.preserveScroll()
	}
	v.Show()
	currentHeight, _ := v.GetPreferredHeight()
	maxHeight := max(minViewportHeight, currentHeight+floatingWindow.RemainingHeight())
	if v.appendedChild != nil {
		v.pinChildIfNeeded(v.appendedChild, maxHeight)
		v.appendedChild = nil
	}

	minHeight := 0
	switch {
	case floatingWindow.IsResized():
		minHeight = maxHeight
	case v.isStreaming:
		minHeight = v.height
	}
	visibleContent := v.Content
	if v.pinnedChild != nil {
		visibleContent = v.pinnedChild
		v.pinnedChild.SetSizeRequest(-1, min(maxHeight, max(minHeight, v.pinnedMinHeight)))
	}
	v.contentHeight = v.measureHeight(v.Content)
	v.height = min(maxHeight, max(minHeight, v.measureHeight(visibleContent)))
	v.SetSizeRequest(-1, v.height)
	v.SetVisible(v.height > 0)
	if v.contentHeight > v.height {
		v.GetVScrollbar().SetOpacity(1)
	} else {
		v.GetVScrollbar().SetOpacity(0)
	}
}

func (v *scrollView) measureHeight(box *gtk.Box) int {
	height, _ := box.GetPreferredHeightForWidth(v.width)
	return height
}

// pinChildIfNeeded scrolls child to the top of the viewport, if the content above it exceeds half of maxHeight.
func (v *scrollView) pinChildIfNeeded(child *gtk.Box, maxHeight int) {
	if v.measureHeight(v.Content)-v.measureHeight(child) <= maxHeight/2 {
		return
	}
	v.pinnedChild = child
	v.pinnedMinHeight = max(v.height, maxHeight/2)
	v.computeScrollOffset = func() float64 {
		_, top, _ := child.TranslateCoordinates(v.Content, 0, 0)
		return float64(top)
	}
}

// preserveScroll keeps the scroll offset at the same fraction of the content's height across the next reflow.
func (v *scrollView) preserveScroll() {
	if v.computeScrollOffset == nil {
		fraction := v.GetVAdjustment().GetValue() / float64(max(1, v.Content.GetAllocatedHeight()))
		v.computeScrollOffset = func() float64 { return fraction * float64(v.Content.GetAllocatedHeight()) }
	}
}

func (v *scrollView) handleSizeAllocate() {
	if v.computeScrollOffset != nil {
		v.GetVAdjustment().SetValue(v.computeScrollOffset())
		v.computeScrollOffset = nil
	}
	if v.Content.GetAllocatedHeight() != v.contentHeight { // a font change affects measurements only after allocation
		v.queueDraw()
	}
}

func (v *scrollView) zoomBy(steps float64) {
	v.setZoom(v.zoomPercent + int(math.Round(steps*zoomStepPercent)))
}

func (v *scrollView) setZoom(percent int) {
	percent = min(max(percent, minZoomPercent), maxZoomPercent)
	if percent == v.zoomPercent {
		return
	}
	v.zoomPercent = percent
	v.preserveScroll()
	_ = v.zoomStyle.LoadFromData(fmt.Sprintf("* { font-size: %d%%; }", v.zoomPercent)) // the CSS is always valid
	v.queueDraw()
}

func (v *scrollView) zoomByWheel(_ *gtk.ScrolledWindow, event *gdk.Event) bool {
	scroll := gdk.EventScrollNewFromEvent(event)
	if scroll.State()&gdk.CONTROL_MASK == 0 {
		return false
	}
	switch scroll.Direction() {
	case gdk.SCROLL_UP:
		v.zoomBy(1)
	case gdk.SCROLL_DOWN:
		v.zoomBy(-1)
	default:
		v.zoomBy(-scroll.DeltaY())
	}
	return true
}
