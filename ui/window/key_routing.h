#include <gtk/gtk.h>

void scope_route_keys_to(GtkWidget *window);
