#include <gtk/gtk.h>

// Tracks the key that is down, and returns TRUE if event is an auto-repeat of Enter, Space or Escape.
gboolean scope_filter_auto_repeat(GdkEvent *event);
