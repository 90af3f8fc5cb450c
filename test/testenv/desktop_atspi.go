package testenv

import (
	"cmp"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"
)

const (
	atspi             = "org.a11y.atspi."
	getPropertyMethod = "org.freedesktop.DBus.Properties.Get"

	// Bits of the first word of an AT-SPI state set.
	stateActive  = 1 << 1
	stateFocused = 1 << 12
	stateShowing = 1 << 25
	stateVisible = 1 << 30
)

// An atspiClient reads widgets through AT-SPI, as a screen reader does, so a test that finds a control also
// verifies that it has an accessible name.
type atspiClient struct {
	bus           *dbus.Conn
	announcements Buffer
}

// A Widget is a snapshot of one accessible object.
type Widget struct {
	Name, Role string
	Focused    bool
	// Bounds is relative to its window.
	Bounds image.Rectangle
}

type accessibleNode struct {
	Widget
	ref            accessibleRef
	isShowing      bool
	isWindowActive bool // the top-level window has the keyboard focus
}

type accessibleRef struct {
	Owner string
	Path  dbus.ObjectPath
}

func (env *Env) startAccessibility() *atspiClient {
	env.Setenv("AT_SPI_BUS_ADDRESS=" + env.Getenv("DBUS_SESSION_BUS_ADDRESS"))
	registry := "/usr/libexec/at-spi2-registryd"
	if _, err := os.Stat(registry); err != nil {
		registry = "/usr/lib/at-spi2-registryd" // Arch
	}
	env.StartService(atspi+"Registry", env.Command(registry))

	client := &atspiClient{bus: env.ConnectBus()}
	Check(client.bus.AddMatchSignal(dbus.WithMatchInterface(atspi+"Event.Object"), dbus.WithMatchMember("Announcement")))
	Check(client.bus.Object(atspi+"Registry", "/org/a11y/atspi/registry").Call(atspi+"Registry.RegisterEvent", 0, "object:announcement", []string{}, "").Err)
	signals := make(chan *dbus.Signal, 64)
	client.bus.Signal(signals)
	go func() {
		for signal := range signals {
			for _, part := range signal.Body {
				if v, ok := part.(dbus.Variant); ok {
					part = v.Value()
				}
				if text, ok := part.(string); ok {
					_, _ = client.announcements.Write([]byte(text + "\n"))
				}
			}
		}
	}()
	return client
}

// Announcements returns the text of every screen reader announcement so far, one per line.
func (d *Desktop) Announcements() string { return d.accessibility.announcements.String() }

// Widgets returns the widgets that Scope's windows currently show.
func (d *Desktop) Widgets() (widgets []Widget) {
	for _, node := range d.listNodes() {
		if node.isShowing {
			widgets = append(widgets, node.Widget)
		}
	}
	return widgets
}

// listNodes returns the visible accessibles of Scope's windows, including those scrolled out of view.
func (d *Desktop) listNodes() (nodes []accessibleNode) {
	for _, app := range d.accessibility.getChildren(accessibleRef{atspi + "Registry", "/org/a11y/atspi/accessible/root"}) {
		if strings.HasPrefix(d.accessibility.getName(app), cmp.Or(d.WatchedApp, "scope")) {
			for _, window := range d.accessibility.getChildren(app) {
				nodes = d.accessibility.appendSubtree(nodes, window, false)
			}
		}
	}
	return nodes
}

// call ignores errors and leaves result unchanged, because widgets can be destroyed during a traversal.
func (client *atspiClient) call(ref accessibleRef, method string, result any, args ...any) {
	_ = client.bus.Object(ref.Owner, ref.Path).Call(method, 0, args...).Store(result)
}

func (client *atspiClient) getChildren(ref accessibleRef) (children []accessibleRef) {
	client.call(ref, atspi+"Accessible.GetChildren", &children)
	return children
}

func (client *atspiClient) getName(ref accessibleRef) (name string) {
	client.call(ref, getPropertyMethod, &name, atspi+"Accessible", "Name")
	return name
}

func (client *atspiClient) appendSubtree(nodes []accessibleNode, ref accessibleRef, isWindowActive bool) []accessibleNode {
	var states []uint32
	client.call(ref, atspi+"Accessible.GetState", &states)
	if len(states) == 0 || states[0]&stateVisible == 0 {
		return nodes
	}
	w := Widget{Name: client.getName(ref), Focused: states[0]&stateFocused != 0}
	client.call(ref, atspi+"Accessible.GetRoleName", &w.Role)
	if w.Name != "" {
		var box struct{ X, Y, Width, Height int32 }
		const inWindow = uint32(1)
		client.call(ref, atspi+"Component.GetExtents", &box, inWindow)
		w.Bounds = image.Rect(int(box.X), int(box.Y), int(box.X+box.Width), int(box.Y+box.Height))
	}
	isLaidOut := w.Bounds.Size() != image.Pt(1, 1)
	isWindowActive = isWindowActive || states[0]&stateActive != 0
	nodes = append(nodes, accessibleNode{w, ref, states[0]&stateShowing != 0 && isLaidOut, isWindowActive})
	// GTK clears stateShowing on a scrolled viewport whose children do show, so the children are always visited.
	for _, child := range client.getChildren(ref) {
		nodes = client.appendSubtree(nodes, child, isWindowActive)
	}
	return nodes
}

func (d *Desktop) findWidget(text string) (Widget, bool) {
	widgets := d.Widgets()
	if i := slices.IndexFunc(widgets, func(w Widget) bool { return strings.Contains(w.Name, text) }); i >= 0 {
		return widgets[i], true
	}
	return Widget{}, false
}

// HasWidget reports whether the name of a showing widget contains text.
func (d *Desktop) HasWidget(text string) bool {
	_, found := d.findWidget(text)
	return found
}

// WaitForWidget waits for a widget whose name contains text, and returns it.
func (d *Desktop) WaitForWidget(text string) (w Widget) {
	d.T.Helper()
	defer func() {
		if w.Name == "" {
			d.T.Logf("on screen: %.2000s", fmt.Sprint(slices.DeleteFunc(d.Widgets(), func(w Widget) bool { return w.Name == "" })))
		}
	}()
	d.WaitUntil("the text "+text, func() (found bool) {
		w, found = d.findWidget(text)
		return found && !w.Bounds.Empty()
	})
	return w
}

// WaitForFocus waits until the focused widget's name starts with name, or its role equals name.
func (d *Desktop) WaitForFocus(name string) {
	d.T.Helper()
	d.WaitUntil("the focus on "+name, func() bool { return d.hasFocus(name) })
}

func (d *Desktop) hasFocus(name string) bool {
	return slices.ContainsFunc(d.Widgets(), func(w Widget) bool { return w.Focused && (strings.HasPrefix(w.Name, name) || w.Role == name) })
}

// Activate moves the focus to the button with the given name by Tab, and presses Enter.
// Each key is sent once, so a key that Scope loses fails the test.
func (d *Desktop) Activate(name string) {
	d.T.Helper()
	d.WaitForWidget(name)
	d.WaitUntil("keyboard focus in the window of "+name, func() bool {
		return slices.ContainsFunc(d.listNodes(), func(n accessibleNode) bool { return n.isWindowActive && strings.Contains(n.Name, name) })
	})
	d.WaitUntil("Tab to reach "+name, func() bool {
		before := d.readFocus()
		if d.hasFocus(name) {
			return true
		}
		d.Press("tab")
		d.WaitUntil("Tab to move the focus", func() bool {
			after := d.readFocus()
			return after != before && after != focusPosition{}
		})
		return false
	})
	d.Press("enter")
}

// A focusPosition identifies a tab stop. Tab moves between the links of a label by changing only caretOffset.
type focusPosition struct {
	ref         accessibleRef
	caretOffset int32
}

// readFocus returns the zero value if no widget has the focus.
func (d *Desktop) readFocus() (position focusPosition) {
	for _, node := range d.listNodes() {
		if node.Focused {
			position = focusPosition{ref: node.ref}
			if node.Role == "label" {
				d.accessibility.call(node.ref, getPropertyMethod, &position.caretOffset, atspi+"Text", "CaretOffset")
			}
		}
	}
	return position
}
