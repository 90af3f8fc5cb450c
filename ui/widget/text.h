// GTK calls on labels and entries that gotk3 has no binding for.

#include <gtk/gtk.h>
#include <stdbool.h>

char *scope_get_selected_text(GtkWidget *root);
void scope_clear_other_selections(GtkWidget *label);
int scope_get_text_index(GtkWidget *label, double x, double y);
void scope_set_link_cursor(GdkEvent *event, bool is_link);
void scope_add_wrap_markers(GtkWidget *label, bool is_continuation);
