#include "text.h"

static void find_selected_text(GtkWidget *widget, gpointer result) {
	char **text = result;
	int start, end;
	if (*text || !gtk_widget_get_visible(widget)) {
		return;
	}
	if (GTK_IS_LABEL(widget) && gtk_label_get_selection_bounds(GTK_LABEL(widget), &start, &end)) {
		*text = g_utf8_substring(gtk_label_get_text(GTK_LABEL(widget)), start, end);
	} else if (GTK_IS_EDITABLE(widget) && gtk_editable_get_selection_bounds(GTK_EDITABLE(widget), &start, &end)) {
		*text = gtk_editable_get_chars(GTK_EDITABLE(widget), start, end);
	} else if (GTK_IS_CONTAINER(widget)) {
		gtk_container_foreach(GTK_CONTAINER(widget), find_selected_text, result);
	}
}

char *scope_get_selected_text(GtkWidget *root) {
	char *text = NULL;
	find_selected_text(root, &text);
	return text;
}

static void clear_text_selection(GtkWidget *widget, gpointer excluded) {
	int start, end;
	if (widget == excluded) {
		return;
	}
	if (GTK_IS_LABEL(widget) && gtk_label_get_selection_bounds(GTK_LABEL(widget), &start, &end)) {
		gtk_label_select_region(GTK_LABEL(widget), 0, 0);
	} else if (GTK_IS_EDITABLE(widget) && gtk_editable_get_selection_bounds(GTK_EDITABLE(widget), &start, &end)) {
		gtk_editable_set_position(GTK_EDITABLE(widget), end);
	} else if (GTK_IS_CONTAINER(widget)) {
		gtk_container_foreach(GTK_CONTAINER(widget), clear_text_selection, excluded);
	}
}

void scope_clear_other_selections(GtkWidget *widget) { clear_text_selection(gtk_widget_get_toplevel(widget), widget); }

// Returns the origin of the label's Pango layout, relative to the label's allocation.
static GdkPoint get_layout_origin(GtkWidget *label) {
	GdkPoint origin;
	GtkAllocation allocation;
	gtk_label_get_layout_offsets(GTK_LABEL(label), &origin.x, &origin.y);
	gtk_widget_get_allocation(label, &allocation);
	return (GdkPoint){origin.x - allocation.x, origin.y - allocation.y};
}

int scope_get_text_index(GtkWidget *label, double x, double y) {
	GdkPoint origin = get_layout_origin(label);
	int index, trailing;
	PangoLayout *layout = gtk_label_get_layout(GTK_LABEL(label));
	return pango_layout_xy_to_index(layout, (x - origin.x) * PANGO_SCALE, (y - origin.y) * PANGO_SCALE, &index, &trailing) ? index : -1;
}

void scope_set_link_cursor(GdkEvent *event, bool is_link) {
	GdkCursor *cursor = gdk_cursor_new_from_name(gdk_display_get_default(), is_link ? "pointer" : "text");
	gdk_window_set_cursor(event->any.window, cursor);
	g_clear_object(&cursor);
}

// Adds the path of an arrow that turns right, within the unit square.
static void add_arrow_path(cairo_t *cr) {
	cairo_move_to(cr, 0.2, 0.2);
	cairo_curve_to(cr, 0.2, 0.55, 0.2, 0.58, 0.72, 0.58);
	cairo_move_to(cr, 0.55, 0.41);
	cairo_line_to(cr, 0.73, 0.58);
	cairo_line_to(cr, 0.55, 0.75);
}

static gboolean draw_wrap_markers(GtkWidget *label, cairo_t *cr, gpointer is_continuation) {
	GdkPoint origin = get_layout_origin(label);
	GtkStyleContext *style = gtk_widget_get_style_context(label);
	GtkBorder padding;
	GdkRGBA color;
	gtk_style_context_get_padding(style, gtk_style_context_get_state(style), &padding);
	gtk_style_context_lookup_color(style, "accent", &color);

	PangoLayoutIter *lines = pango_layout_get_iter(gtk_label_get_layout(GTK_LABEL(label)));
	do {
		PangoLayoutLine *line = pango_layout_iter_get_line_readonly(lines);
		if (line->is_paragraph_start && !(is_continuation && line->start_index == 0)) {
			continue;
		}
		double side = padding.left;
		cairo_save(cr);
		cairo_translate(cr, 0, origin.y + PANGO_PIXELS(pango_layout_iter_get_baseline(lines)) - 0.8 * side);
		cairo_scale(cr, side, side);
		add_arrow_path(cr);
		cairo_restore(cr);
	} while (pango_layout_iter_next_line(lines));
	pango_layout_iter_free(lines);

	gdk_cairo_set_source_rgba(cr, &color);
	cairo_set_line_width(cr, padding.left / 13.0);
	cairo_stroke(cr);
	return FALSE;
}

void scope_add_wrap_markers(GtkWidget *label, bool is_continuation) {
	g_signal_connect_after(label, "draw", G_CALLBACK(draw_wrap_markers), GINT_TO_POINTER(is_continuation));
}
