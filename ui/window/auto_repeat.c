#include "auto_repeat.h"

#include <gdk/gdkx.h>

// IBus and Fcitx set one of these state bits in the events that they put back into the queue.
#define INPUT_METHOD_MASK (1 << 24 | 1 << 25)

static guint16 pressed_keycode; // 0 for none
static guint32 pressed_time;

static gboolean is_x11(void) { return GDK_IS_X11_DISPLAY(gdk_display_get_default()); }

// A press or a release can go to another program while that has the focus. Wayland
// repeats no key across a change of focus, but X11 does, so its keymap is queried.
static void refresh_pressed_keycode(void) {
	guint16 previous = pressed_keycode;
	pressed_keycode = 0;
	if (!is_x11())
		return;
	Display *display = gdk_x11_get_default_xdisplay();
	char keymap[32];
	XQueryKeymap(display, keymap);
	KeyCode candidates[] = {XKeysymToKeycode(display, GDK_KEY_Return), XKeysymToKeycode(display, GDK_KEY_KP_Enter), previous};
	for (guint i = 0; i < G_N_ELEMENTS(candidates); i++) {
		if (keymap[candidates[i] / 8] & 1 << candidates[i] % 8)
			pressed_keycode = candidates[i];
	}
}

static gboolean is_prompt_key(guint keyval) {
	switch (keyval) {
	case GDK_KEY_Return:
	case GDK_KEY_KP_Enter:
	case GDK_KEY_ISO_Enter:
	case GDK_KEY_space:
	case GDK_KEY_KP_Space:
	case GDK_KEY_Escape:
		return TRUE;
	}
	return FALSE;
}

gboolean scope_filter_auto_repeat(GdkEvent *event) {
	if (event->type == GDK_FOCUS_CHANGE)
		refresh_pressed_keycode();
	if (event->type != GDK_KEY_PRESS && event->type != GDK_KEY_RELEASE)
		return FALSE;
	GdkEventKey *key = &event->key;
	if (key->state & INPUT_METHOD_MASK)
		return FALSE;
	gboolean is_pressed = key->hardware_keycode == pressed_keycode;
	if (event->type == GDK_KEY_RELEASE) {
		if (is_pressed)
			pressed_keycode = 0;
		return FALSE;
	}
	gboolean is_from_xim = is_x11() && key->time == pressed_time; // XIM returns an unused key with its original time
	if (is_prompt_key(key->keyval)) {
		pressed_keycode = key->hardware_keycode;
		pressed_time = key->time;
	}
	return is_pressed && !is_from_xim;
}
