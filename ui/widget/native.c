#include "native.h"

void scope_set_image(GtkWidget *image, unsigned char *pixels, int width, int height, int scale) {
	GdkPixbuf *pixbuf = gdk_pixbuf_new_from_data(pixels, GDK_COLORSPACE_RGB, TRUE, 8, width, height, 4 * width, NULL, NULL);
	cairo_surface_t *copy = gdk_cairo_surface_create_from_pixbuf(pixbuf, scale, NULL);
	gtk_image_set_from_surface(GTK_IMAGE(image), copy);
	cairo_surface_destroy(copy);
	g_object_unref(pixbuf);
}

void scope_set_accessible_name(GtkWidget *widget, const char *name, const char *description) {
	atk_object_set_name(gtk_widget_get_accessible(widget), name);
	atk_object_set_description(gtk_widget_get_accessible(widget), description);
}

// ATK before 2.46 has no announcement signal, but screen readers read a notification when it is shown.
void scope_announce(GtkWidget *widget, const char *text) {
	AtkObject *accessible = gtk_widget_get_accessible(widget);
	if (g_signal_lookup("announcement", ATK_TYPE_OBJECT)) {
		g_signal_emit_by_name(accessible, "announcement", text);
		return;
	}
	atk_object_set_role(accessible, ATK_ROLE_NOTIFICATION);
	atk_object_set_name(accessible, text);
	atk_object_notify_state_change(accessible, ATK_STATE_SHOWING, TRUE);
}

// A hyphen that Pango adds at a break would change a host name or a command.
void scope_disable_hyphens(GtkWidget *label) {
	PangoAttrList *attributes = pango_attr_list_new();
	pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
	gtk_label_set_attributes(GTK_LABEL(label), attributes);
	pango_attr_list_unref(attributes);
}

