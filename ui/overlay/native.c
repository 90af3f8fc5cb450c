#include "native.h"

#include <cairo-xlib.h>
#include <gdk/gdkx.h>

// `pixels` may be Go memory, so the surface is finished before this returns.
void scope_paint_frame(cairo_t *cr, guint32 pixmap, unsigned char *pixels, int width, int height, int stride, double x, double y, double scale) {
	cairo_surface_t *source;
	if (pixmap) {
		Display *display = gdk_x11_get_default_xdisplay();
		source = cairo_xlib_surface_create(display, pixmap, DefaultVisual(display, DefaultScreen(display)), width, height);
	} else {
		source = cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_RGB24, width, height, stride);
	}
	cairo_save(cr);
	cairo_translate(cr, x, y);
	cairo_scale(cr, scale, scale);
	cairo_set_source_surface(cr, source, 0, 0);
	cairo_pattern_set_extend(cairo_get_source(cr), CAIRO_EXTEND_PAD);
	cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_BILINEAR);
	cairo_set_operator(cr, CAIRO_OPERATOR_SOURCE);
	cairo_set_antialias(cr, CAIRO_ANTIALIAS_NONE);
	cairo_rectangle(cr, 0, 0, width, height);
	cairo_fill(cr);
	cairo_restore(cr);
	cairo_surface_finish(source);
	cairo_surface_destroy(source);
}

void scope_flush_updates(GtkWidget *widget) {
	G_GNUC_BEGIN_IGNORE_DEPRECATIONS
	gdk_window_process_updates(gtk_widget_get_window(widget), TRUE);
	G_GNUC_END_IGNORE_DEPRECATIONS
	gdk_display_flush(gtk_widget_get_display(widget));
}

void scope_disable_motion_compression(GtkWidget *widget) { gdk_window_set_event_compression(gtk_widget_get_window(widget), FALSE); }

// `alpha` is Go memory, so the surface is finished before this returns.
void scope_paint_mask(cairo_t *cr, unsigned char *alpha, int x, int y, int width, int height) {
	cairo_surface_t *mask = cairo_image_surface_create_for_data(alpha, CAIRO_FORMAT_A8, width, height, width);
	cairo_mask_surface(cr, mask, x, y);
	cairo_surface_finish(mask);
	cairo_surface_destroy(mask);
}

// Lays out `text`, never parsed as markup, in the largest size up to `font_size` that fits `width` and `height`.
// If it does not fit at `min_font_size`, it is wrapped within words and ellipsized.
PangoLayout *scope_new_text_layout(cairo_t *cr, const char *text, int width, int height, double font_size) {
	PangoLayout *layout = pango_cairo_create_layout(cr);
	PangoFontDescription *font = pango_font_description_from_string("Sans");
	pango_layout_set_text(layout, text, -1);
	pango_layout_set_width(layout, width * PANGO_SCALE);
	const double min_font_size = MIN(font_size, MAX(7, font_size / 3));
	for (;; font_size *= 0.93) {
		pango_font_description_set_absolute_size(font, MAX(font_size, min_font_size) * PANGO_SCALE);
		pango_layout_set_font_description(layout, font);
		PangoRectangle glyph_bounds;
		pango_layout_get_pixel_extents(layout, &glyph_bounds, NULL);
		if (glyph_bounds.width <= width && glyph_bounds.height <= height)
			break;
		if (font_size <= min_font_size) {
			pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
			pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
			pango_layout_set_height(layout, height * PANGO_SCALE);
			break;
		}
	}
	pango_font_description_free(font);
	return layout;
}
