#include "key_routing.h"

#include "auto_repeat.h"

static GtkWidget *target_window;

static void route_event(GdkEvent *event, gpointer data) {
	if (scope_filter_auto_repeat(event))
		return;
	if ((event->type == GDK_KEY_PRESS || event->type == GDK_KEY_RELEASE) && target_window && gtk_widget_get_mapped(target_window))
		g_set_object(&event->key.window, gtk_widget_get_window(target_window));
	gtk_main_do_event(event);
}

void scope_route_keys_to(GtkWidget *window) {
	g_set_weak_pointer(&target_window, window);
	gdk_event_handler_set(route_event, NULL, NULL);
}
