// GTK, GDK, Wayland and X11 calls that gotk3 has no binding for.

#include <gtk-layer-shell.h>
#include <gtk/gtk.h>
#include <stdbool.h>

void scope_prepare_gtk(const char *backend, const char *app_id, const char *theme, void *resource, gsize size);
gboolean scope_has_layer_shell(void);
void scope_commit_surface(GtkWidget *window);
void scope_present(GtkWidget *window);
void scope_set_opaque_region(GtkWidget *window);
void scope_send_focus_event(GtkWidget *window, bool has_focus);
gboolean scope_grab_seat(GtkWidget *window);
void scope_ungrab_seat(void);
void scope_x11_set_focus(gulong window);
void scope_x11_set_server_grab(bool is_grabbed);
void scope_x11_set_square_shape(GtkWidget *window, int side);
void scope_x11_disable_shadow(GtkWidget *window);
gulong scope_x11_get_focus(void);
gulong scope_x11_get_xid(GtkWidget *window);
gboolean scope_x11_is_managed(GtkWidget *window);
void scope_allow_selections(void);
int scope_get_compositor_pid(void);
void scope_x11_set_transient_for_fullscreen(GtkWidget *window, GdkMonitor *monitor);
void scope_x11_disable_frame_sync(GtkWidget *window);
