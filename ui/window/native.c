#define _GNU_SOURCE
#include "native.h"

#include <X11/Xatom.h>
#include <gdk/gdkwayland.h>
#include <gdk/gdkx.h>
#include <sys/socket.h>

// The variables are set only in the C environment. Go has its own copy of the
// environment, so the terminal and the browser do not inherit them.
void scope_prepare_gtk(const char *backend, const char *app_id, const char *theme, void *resource, gsize size) {
	g_resources_register(g_resource_new_from_data(g_bytes_new(resource, size), NULL));
	g_setenv("GTK_THEME", theme, TRUE);
	g_setenv("GDK_GL", "disable", TRUE); // probing GL can take 60 ms and 50 MB
	g_setenv("GDK_BACKEND", backend, TRUE);
	g_set_prgname(app_id);
}

static void ignore_log(const gchar *domain, GLogLevelFlags level, const gchar *message, gpointer data) {}

// gtk-layer-shell logs a warning if the protocol is missing, which is not an error here.
gboolean scope_has_layer_shell(void) {
	guint handler = g_log_set_handler(NULL, G_LOG_LEVEL_WARNING, ignore_log, NULL);
	gboolean supported = gtk_layer_is_supported();
	g_log_remove_handler(NULL, handler);
	return supported;
}

int scope_get_compositor_pid(void) {
	struct ucred peer = {0};
	socklen_t size = sizeof peer;
	getsockopt(wl_display_get_fd(gdk_wayland_display_get_wl_display(gdk_display_get_default())), SOL_SOCKET, SO_PEERCRED, &peer, &size);
	return peer.pid;
}

// The roundtrip uses a private queue, so that GTK dispatches no event: the caller may be a draw handler.
void scope_commit_surface(GtkWidget *window) {
	struct wl_display *display = gdk_wayland_display_get_wl_display(gdk_display_get_default());
	struct wl_event_queue *queue = wl_display_create_queue(display);
	wl_surface_commit(gdk_wayland_window_get_wl_surface(gtk_widget_get_window(window)));
	wl_display_roundtrip_queue(display, queue);
	wl_event_queue_destroy(queue);
}

static GdkSeat *get_seat(void) { return gdk_display_get_default_seat(gdk_display_get_default()); }

// A window manager grants the focus only to a request with a recent timestamp.
void scope_present(GtkWidget *window) {
	guint32 time = GDK_CURRENT_TIME;
	gtk_widget_realize(window);
	GdkWindow *surface = gtk_widget_get_window(window);
	if (GDK_IS_X11_WINDOW(surface)) {
		gdk_window_set_events(surface, gdk_window_get_events(surface) | GDK_PROPERTY_CHANGE_MASK);
		time = gdk_x11_get_server_time(surface);
		gdk_x11_window_set_user_time(surface, time);
	}
	gtk_window_present_with_time(GTK_WINDOW(window), time);
}

// An opaque region lets the compositor skip drawing the windows beneath.
void scope_set_opaque_region(GtkWidget *window) {
	cairo_region_t *region = cairo_region_create_rectangle(&(GdkRectangle){0, 0, gtk_widget_get_allocated_width(window), gtk_widget_get_allocated_height(window)});
	gdk_window_set_opaque_region(gtk_widget_get_window(window), region);
	cairo_region_destroy(region);
}

// GTK shows no caret and starts no input method in a window that has received no focus event.
void scope_send_focus_event(GtkWidget *window, bool has_focus) {
	GdkEvent *focus = gdk_event_new(GDK_FOCUS_CHANGE);
	focus->focus_change.window = g_object_ref(gtk_widget_get_window(window));
	focus->focus_change.in = has_focus;
	gdk_event_set_device(focus, gdk_seat_get_keyboard(get_seat()));
	gtk_widget_event(window, focus);
	gdk_event_free(focus);
}

gboolean scope_grab_seat(GtkWidget *window) {
	return gdk_seat_grab(get_seat(), gtk_widget_get_window(window), GDK_SEAT_CAPABILITY_ALL, TRUE, NULL, NULL, NULL, NULL) == GDK_GRAB_SUCCESS;
}

void scope_ungrab_seat(void) { gdk_seat_ungrab(get_seat()); }

gulong scope_x11_get_focus(void) {
	Window focus;
	int revert;
	XGetInputFocus(gdk_x11_get_default_xdisplay(), &focus, &revert);
	return focus;
}

gulong scope_x11_get_xid(GtkWidget *window) { return gdk_x11_window_get_xid(gtk_widget_get_window(window)); }

// A window manager sets _NET_WM_DESKTOP on each window that it manages.
gboolean scope_x11_is_managed(GtkWidget *window) {
	GdkWindow *surface = gtk_widget_get_window(window);
	return surface && gdk_property_get(surface, gdk_atom_intern_static_string("_NET_WM_DESKTOP"), GDK_NONE, 0, 4, FALSE, NULL, NULL, NULL, NULL);
}

// The window may have been destroyed, so X errors are ignored.
void scope_x11_set_focus(gulong window) {
	GdkDisplay *display = gdk_display_get_default();
	gdk_x11_display_error_trap_push(display);
	XSetInputFocus(gdk_x11_get_default_xdisplay(), window, RevertToPointerRoot, CurrentTime);
	gdk_x11_display_error_trap_pop_ignored(display);
}

// While the server is grabbed, it processes no other client's requests.
void scope_x11_set_server_grab(bool is_grabbed) { (is_grabbed ? gdk_x11_display_grab : gdk_x11_display_ungrab)(gdk_display_get_default()); }

void scope_x11_set_square_shape(GtkWidget *window, int side) {
	cairo_region_t *region = cairo_region_create_rectangle(&(GdkRectangle){0, 0, side, side});
	gdk_window_shape_combine_region(gtk_widget_get_window(window), region, 0, 0);
	cairo_region_destroy(region);
}

// picom reads the property from the window manager's frame.
void scope_x11_disable_shadow(GtkWidget *window) {
	GdkDisplay *display = gdk_display_get_default();
	Display *x = gdk_x11_display_get_xdisplay(display);
	gdk_x11_display_error_trap_push(display); // the frame may be destroyed meanwhile
	Window frame = scope_x11_get_xid(window), root, parent, *children;
	unsigned count;
	while (XQueryTree(x, frame, &root, &parent, &children, &count)) {
		XFree(children);
		if (parent == root)
			break;
		frame = parent;
	}
	long none = 0;
	XChangeProperty(x, frame, XInternAtom(x, "_COMPTON_SHADOW", False), XA_CARDINAL, 32, PropModeReplace, (unsigned char *)&none, 1);
	gdk_x11_display_error_trap_pop_ignored(display);
}

static gboolean is_fullscreen(GdkWindow *window) {
	GdkAtom *states = NULL;
	gint size = 0;
	gboolean found = FALSE;
	gdk_property_get(window, gdk_atom_intern_static_string("_NET_WM_STATE"), GDK_SELECTION_TYPE_ATOM, 0, 1024, FALSE, NULL, NULL, &size, (guchar **)&states);
	for (gsize i = 0; i < size / sizeof *states; i++)
		found |= states[i] == gdk_atom_intern_static_string("_NET_WM_STATE_FULLSCREEN");
	g_free(states);
	return found;
}

// i3 focuses a new window with the timestamp of the last event that it received, which
// X ignores if it predates the overlay's focus change. If Scope then focuses the window
// itself, i3 leaves fullscreen. A property change on the root updates i3's timestamp.
static void update_wm_timestamp(void) {
	GdkAtom property = gdk_atom_intern_static_string("_SCOPE_TIME");
	gdk_property_change(gdk_get_default_root_window(), property, property, 8, GDK_PROP_MODE_REPLACE, NULL, 0);
	gdk_property_delete(gdk_get_default_root_window(), property);
}

// i3 shows nothing over a fullscreen window but that window's own dialogs.
void scope_x11_set_transient_for_fullscreen(GtkWidget *window, GdkMonitor *monitor) {
	GdkDisplay *display = gdk_display_get_default();
	gdk_x11_display_error_trap_push(display); // any of the windows may be destroyed meanwhile
	GList *stack = gdk_screen_get_window_stack(gdk_screen_get_default());
	for (GList *other = stack; other; other = other->next) {
		if (other->data && gdk_window_is_visible(other->data) && is_fullscreen(other->data) &&
			gdk_display_get_monitor_at_window(display, other->data) == monitor) {
			gdk_window_set_transient_for(gtk_widget_get_window(window), other->data);
			update_wm_timestamp();
		}
		g_clear_object(&other->data);
	}
	g_list_free(stack);
	gdk_x11_display_error_trap_pop_ignored(display);
}

// A compositor hides a window until the sync counter signals that its first frame is
// complete. Cinnamon can miss that update for an override-redirect window, and then
// the two deadlock.
void scope_x11_disable_frame_sync(GtkWidget *window) {
	gtk_widget_realize(window);
	GdkWindow *surface = gtk_widget_get_window(window);
	gdk_x11_window_set_frame_sync_enabled(surface, FALSE);
	gdk_property_delete(surface, gdk_atom_intern_static_string("_NET_WM_SYNC_REQUEST_COUNTER"));
}
