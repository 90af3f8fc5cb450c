// Calls that gotk3 has no binding for. native.go documents each one.

#include <gtk/gtk.h>

void scope_paint_frame(cairo_t *cr, guint32 pixmap, unsigned char *pixels, int width, int height, int stride, double x, double y, double scale);
void scope_paint_mask(cairo_t *cr, unsigned char *alpha, int x, int y, int width, int height);
PangoLayout *scope_new_text_layout(cairo_t *cr, const char *text, int width, int height, double font_size);
void scope_flush_updates(GtkWidget *widget);
void scope_disable_motion_compression(GtkWidget *widget);
