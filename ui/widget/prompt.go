package widget

import (
	"slices"
	"time"

	"github.com/gotk3/gotk3/gtk"
)

// A second Enter within this interval is a double press of the one that answered a prompt.
const doublePressInterval = 400 * time.Millisecond

// A Prompt is a part of a window that waits for the user's decision. It is open while Content is visible.
type Prompt struct {
	Content gtk.IWidget
	// Controls[0] is the default: it gets the focus when the prompt opens, so that Enter activates it.
	Controls []gtk.IWidget
	// Dismiss is the action of Escape.
	Dismiss func()
	// Modal confines the focus to Controls, and disables the window's shortcuts.
	Modal bool
}

// Prompts routes a window's keys to the first of its prompts that is open.
type Prompts struct {
	sources []func() *Prompt
	focused *Prompt // the prompt that last got the focus

	answered   *Prompt // the prompt that had the focus at the last key, if that was Enter
	answeredAt time.Time
}

// NewPrompts takes sources in order of priority. Each returns its current prompt, or nil.
func NewPrompts(sources ...func() *Prompt) *Prompts { return &Prompts{sources: sources} }

// Active returns the open prompt with the highest priority, or nil.
func (p *Prompts) Active() *Prompt {
	for _, source := range p.sources {
		if prompt := source(); prompt != nil && prompt.Content.ToWidget().IsVisible() {
			return prompt
		}
	}
	return nil
}

// UpdateFocus focuses the default control of a prompt that has just become active. Call it after each render.
func (p *Prompts) UpdateFocus() {
	prompt := p.Active()
	if prompt != nil && prompt != p.focused {
		prompt.focusControl(0)
	}
	p.focused = prompt
}

// Dismiss dismisses the active prompt, and reports whether there was one.
func (p *Prompts) Dismiss() bool {
	prompt := p.Active()
	if prompt != nil {
		prompt.Dismiss()
	}
	return prompt != nil
}

// HandleKey is a handler for [OnKey]. It passes key to handleShortcut, which may render, unless a modal prompt is active.
func (p *Prompts) HandleKey(key Key, handleShortcut func(Key) bool) bool {
	prompt := p.Active()
	isEnter := key.Name == "enter"
	if isEnter && p.answered != nil && p.answered != prompt && time.Since(p.answeredAt) < doublePressInterval {
		return true
	}
	p.answered = nil
	if isEnter && prompt != nil && (prompt.Modal || prompt.getFocusIndex() >= 0) {
		p.answered, p.answeredAt = prompt, time.Now()
	}
	if prompt != nil && prompt.Modal {
		return prompt.confineFocus(key)
	}
	if handleShortcut(key) {
		return true
	}
	// If a render has moved the focus into or out of a prompt, Enter was meant for another control.
	active := p.Active()
	return isEnter && active != prompt && (active != nil || p.answered != nil)
}

// getFocusIndex returns the index of the control that has the focus, or -1.
func (p *Prompt) getFocusIndex() int {
	return slices.IndexFunc(p.Controls, func(control gtk.IWidget) bool { return control.ToWidget().IsFocus() })
}

// confineFocus reports whether key has moved the focus. Any other key goes on to the focused control.
func (p *Prompt) confineFocus(key Key) bool {
	index := p.getFocusIndex()
	if index < 0 {
		index = 0
		p.focusControl(index)
	}
	_, isButton := p.Controls[index].(*gtk.Button)
	direction, isArrow := key.ArrowDirection()
	switch {
	case key.Name == "isolefttab", key.Name == "tab" && key.Shift:
		p.focusControl(index - 1)
	case key.Name == "tab":
		p.focusControl(index + 1)
	case isArrow && (isButton || direction.Y != 0):
		p.focusControl(index + direction.X + direction.Y)
	default:
		return false
	}
	return true
}

// focusControl wraps index around at both ends of Controls.
func (p *Prompt) focusControl(index int) {
	if count := len(p.Controls); count > 0 {
		p.Controls[(index+count)%count].ToWidget().GrabFocus()
	}
}
