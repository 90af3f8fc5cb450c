package window

import (
	"image"
	"slices"

	"github.com/gotk3/gotk3/gdk"
	"github.com/gotk3/gotk3/gtk"

	"scope/ui/placement"
	"scope/ui/widget"
)

const (
	screenMargin      = 3 * widget.Gap
	shadowWidth       = 12   // the extent of the shadow in card.css
	maxHeightFraction = 0.85 // of the monitor's height
	moveStep          = 40
)

// A FloatingWindow is the card's window: above other windows, beside the selection,
// entirely on its monitor, movable and resizable. Without layer shell, a Wayland
// compositor chooses its position.
type FloatingWindow struct {
	Window            *gtk.Window
	shell             shell
	content           *gtk.Box
	shadowMargin      int             // the window's margin around the content
	origin            image.Point     // the monitor's top left corner
	limits            image.Rectangle // bounds for the content; relative to origin, as are the positions
	requestedPosition image.Point     // before clamping to limits
	appliedPosition   image.Point     // after clamping to limits
	stalePositions    []image.Point   // earlier positions that X11 may still report, since a move is asynchronous
	isTransparent     bool
	dragStart         *image.Point // the pointer position at the start of a drag of the layer surface

	sizeRequest placement.SizeRequest
	size        image.Point // the content's width and maximum height
	initialSize image.Point
	isResized   bool
	onResize    func()
}

// NewFloatingWindow returns a window for content, beside selection. Dragging handle moves it.
func NewFloatingWindow(monitor Monitor, selection image.Rectangle, sizeRequest placement.SizeRequest, handle *gtk.EventBox, content *gtk.Box) *FloatingWindow {
	f := &FloatingWindow{Window: widget.Must(gtk.WindowNew(gtk.WINDOW_TOPLEVEL)), shell: getShell(), content: content, origin: monitor.Bounds.Min, sizeRequest: sizeRequest}
	f.limits = image.Rectangle{Max: monitor.Bounds.Size()}.Inset(screenMargin)
	workArea := toImageRect(monitor.GetWorkarea()).Sub(f.origin).Inset(screenMargin).Intersect(f.limits)
	if f.shell == shellX11 && !workArea.Empty() {
		f.limits = workArea
	}
	area := f.limits
	area.Max.X = min(area.Max.X, area.Min.X+sizeRequest.Natural.X)
	if f.shell != shellXDG {
		area = placement.FindArea(selection, f.limits, sizeRequest)
	}
	f.requestedPosition = area.Min
	f.size = image.Pt(area.Dx(), min(area.Dy(), int(maxHeightFraction*float64(f.limits.Dy()))))
	f.initialSize = f.size

	f.Window.SetTitle("Scope")
	f.Window.SetDecorated(false)
	f.Window.SetResizable(false)
	f.Window.SetTypeHint(gdk.WINDOW_TYPE_HINT_DIALOG) // which tiling window managers float
	f.Window.SetKeepAbove(true)
	screen := widget.Must(gdk.ScreenGetDefault())
	visual, err := screen.GetRGBAVisual()
	if err == nil && screen.IsComposited() {
		f.Window.SetVisual(visual)
		f.shadowMargin = shadowWidth
	} else {
		widget.Must(f.Window.GetStyleContext()).AddClass("opaque")
	}
	f.Window.Add(f.buildFrame())
	if f.shell == shellLayer {
		initLayerSurface(f.Window, monitor.Monitor, false)
		f.enableKeyboardRelease()
	}
	if f.shell == shellX11 {
		setX11FloatingHints(f.Window, monitor)
	}
	f.connectMoveHandlers(handle)
	return f
}

// buildFrame wraps the content in margins for its shadow, and adds the resize grip.
func (f *FloatingWindow) buildFrame() *gtk.Overlay {
	f.content.SetMarginStart(f.shadowMargin)
	f.content.SetMarginEnd(f.shadowMargin)
	f.content.SetMarginTop(f.shadowMargin)
	f.content.SetMarginBottom(f.shadowMargin)
	frame := widget.AddClasses(widget.Must(gtk.OverlayNew()))
	frame.Add(f.content)
	frame.AddOverlay(f.newResizeGrip())
	return frame
}

func (f *FloatingWindow) connectMoveHandlers(handle *gtk.EventBox) {
	handle.AddEvents(int(gdk.BUTTON1_MOTION_MASK))
	handle.Connect("button-press-event", func(_ *gtk.EventBox, event *gdk.Event) bool {
		e := gdk.EventButtonNewFromEvent(event)
		if f.shell == shellLayer {
			f.dragStart = &image.Point{X: int(e.X()), Y: int(e.Y())}
		} else {
			f.Window.BeginMoveDrag(e.Button(), int(e.XRoot()), int(e.YRoot()), e.Time())
		}
		return true
	})
	// A layer surface is moved on release. While the button is down, some compositors report
	// pointer coordinates relative to the surface's old position, and others to its new one.
	handle.Connect("button-release-event", func(_ *gtk.EventBox, event *gdk.Event) bool {
		if f.dragStart != nil {
			e := gdk.EventButtonNewFromEvent(event)
			f.moveBy(image.Pt(int(e.X()), int(e.Y())).Sub(*f.dragStart))
			f.dragStart = nil
		}
		return true
	})
	widget.OnKey(f.Window, func(key widget.Key) bool {
		direction, isArrow := key.ArrowDirection()
		if !isArrow || !key.Alt {
			return false
		}
		f.moveBy(direction.Mul(moveStep))
		return true
	})
}

func (f *FloatingWindow) moveBy(offset image.Point) {
	f.requestedPosition = f.refreshPosition().Add(offset)
	f.applyPosition()
}

// refreshPosition returns the clamped position for the current size. On X11 it first
// updates requestedPosition and limits if the user has moved the window.
func (f *FloatingWindow) refreshPosition() image.Point {
	if f.shell == shellX11 && f.Window.GetMapped() { // the user may have moved it, even to another monitor
		x, y := f.Window.GetPosition()
		position := image.Pt(x+f.shadowMargin, y+f.shadowMargin).Sub(f.origin)
		if position == f.appliedPosition {
			f.stalePositions = nil
		} else if !slices.Contains(f.stalePositions, position) {
			f.requestedPosition = position
			monitor, err := getDisplay().GetMonitorAtWindow(widget.Must(f.Window.GetWindow()))
			if err == nil {
				f.limits = toImageRect(monitor.GetWorkarea()).Sub(f.origin).Inset(screenMargin)
				f.size.Y = min(f.size.Y, f.limits.Dy())
			}
		}
	}
	return f.clampPosition(f.requestedPosition)
}

func (f *FloatingWindow) clampPosition(position image.Point) image.Point {
	return placement.ClampPosition(position, image.Pt(f.size.X, f.measureHeight()), f.limits)
}

func (f *FloatingWindow) applyPosition() {
	f.stalePositions = append(f.stalePositions, f.appliedPosition)
	f.appliedPosition = f.clampPosition(f.requestedPosition)
	position := f.appliedPosition.Sub(image.Pt(f.shadowMargin, f.shadowMargin))
	switch f.shell {
	case shellX11:
		f.Window.Move(f.origin.X+position.X, f.origin.Y+position.Y)
	case shellLayer:
		moveLayerSurface(f.Window, position)
	case shellXDG:
	}
}

// UpdatePosition resizes the window to its content, and shows it. If visible is false, it
// uncovers another program's prompt: a layer surface hides, and an X11 window drops keep-above.
func (f *FloatingWindow) UpdatePosition(visible bool) {
	if f.shell == shellX11 {
		f.Window.SetKeepAbove(visible)
		visible = true
	}
	if f.refreshPosition() != f.appliedPosition || !f.Window.GetVisible() {
		f.applyPosition()
	}
	f.Window.SetSizeRequest(f.size.X+2*f.shadowMargin, -1)
	f.Window.Resize(f.size.X+2*f.shadowMargin, f.measureHeight()+2*f.shadowMargin)
	if !visible && f.shell == shellLayer {
		f.Window.Hide()
	} else if !f.Window.GetVisible() {
		if f.shell == shellLayer {
			f.requestKeyboard()
		}
		presentWindow(f.Window)
	}
}

// WhenShown calls onShown once the window can take the keyboard from [FullscreenWindows].
func (f *FloatingWindow) WhenShown(onShown func()) { whenFocused(onShown, nil, f.Window) }

// MakeTransparent makes the window invisible at once, with no fading. It keeps the keyboard.
func (f *FloatingWindow) MakeTransparent() {
	f.isTransparent = true
	widget.Must(f.Window.GetChild()).ToWidget().SetOpacity(0)
	switch f.shell {
	case shellX11:
		// Muffin treats an empty shape as no shape, so one transparent pixel of the margin stays.
		setSquareShape(f.Window, min(f.shadowMargin, 1))
	case shellLayer:
		setKeyboardMode(f.Window, keyboardExclusive)
	case shellXDG:
	}
	Sync()
}
