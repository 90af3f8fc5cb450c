#include "source.h"
#include "_cgo_export.h"

static gboolean invoke_callback(gpointer handle) { return scopeInvokeCallback((uintptr_t)handle); }

static gboolean on_tick(GtkWidget *widget, GdkFrameClock *clock, gpointer handle) { return invoke_callback(handle); }

static void delete_callback(gpointer handle) { scopeDeleteCallback((uintptr_t)handle); }

void scope_add_idle(int priority, uintptr_t handle) { g_idle_add_full(priority, invoke_callback, (gpointer)handle, delete_callback); }

void scope_add_timeout(unsigned milliseconds, uintptr_t handle) {
	g_timeout_add_full(G_PRIORITY_DEFAULT, milliseconds, invoke_callback, (gpointer)handle, delete_callback);
}

void scope_add_tick(GtkWidget *widget, uintptr_t handle) { gtk_widget_add_tick_callback(widget, on_tick, (gpointer)handle, delete_callback); }
