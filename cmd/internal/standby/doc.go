// Package standby keeps the next overlay preloaded, so that the hotkey does not
// wait for GTK to load.
//
//	scope standby ── starts ──▶ scope-overlay --standby ◀── request ── scope
//	  (Supervise)                     (Accept)                       (Dispatch)
//
// The client sends one JSON request over a Unix socket. The overlay replies with
// an acknowledgment, then a notice once it is visible, then the result.
//
// Each overlay serves one session and exits, so no pixels outlive a session.
// While it waits it is connected to the display, and holds no screenshot, token or
// network connection. It exits when the display closes, and so does the supervisor.
// If a dispatch fails, scope falls back to a cold start.
package standby
