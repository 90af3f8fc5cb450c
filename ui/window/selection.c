#define _GNU_SOURCE
#include "native.h"

#include <dlfcn.h>

static gboolean are_selections_allowed;

void scope_allow_selections(void) { are_selections_allowed = TRUE; }

// GTK takes ownership of the primary selection whenever text is selected, and no
// setting disables that. Every change of owner calls this GDK function, and the
// dynamic linker resolves it to this definition first.
gboolean gdk_selection_owner_set_for_display(GdkDisplay *display, GdkWindow *owner, GdkAtom selection, guint32 time, gboolean send_event) {
	typeof(gdk_selection_owner_set_for_display) *real_set_owner = dlsym(RTLD_NEXT, __func__);
	return are_selections_allowed && real_set_owner(display, owner, selection, time, send_event);
}

// On Wayland, adding targets takes ownership of a selection, even if the function above returned FALSE.
void gdk_wayland_selection_add_targets_libgtk_only(GdkWindow *window, GdkAtom selection, guint count, GdkAtom *targets) {
	typeof(gdk_wayland_selection_add_targets_libgtk_only) *real_add_targets = dlsym(RTLD_NEXT, __func__);
	if (are_selections_allowed)
		real_add_targets(window, selection, count, targets);
}
