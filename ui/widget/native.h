// GTK calls that gotk3 has no binding for.

#include <gtk/gtk.h>

void scope_set_image(GtkWidget *image, unsigned char *pixels, int width, int height, int scale);
void scope_set_accessible_name(GtkWidget *widget, const char *name, const char *description);
void scope_announce(GtkWidget *widget, const char *text);
void scope_disable_hyphens(GtkWidget *label);
