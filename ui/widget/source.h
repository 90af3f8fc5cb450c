// Each of these adds a source that calls the Go function in handle, a cgo.Handle, until it returns false.

#include <gtk/gtk.h>
#include <stdint.h>

void scope_add_idle(int priority, uintptr_t handle);
void scope_add_timeout(unsigned milliseconds, uintptr_t handle);
void scope_add_tick(GtkWidget *widget, uintptr_t handle);
