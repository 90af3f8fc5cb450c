package sessionbus

import (
	"html"

	"github.com/godbus/dbus/v5"

	"scope/packaging/installpath"
)

// PrefersDark reads the portal's color-scheme setting, and blocks for up to 1 s.
// hasPreference is false if the desktop has none, or the portal is not running.
func PrefersDark() (isDark, hasPreference bool) {
	const noPreference, preferDark = 0, 1
	var scheme uint32
	err := callMethod(PortalName, PortalPath, "org.freedesktop.portal.Settings.Read", dbus.FlagNoAutoStart, "org.freedesktop.appearance", "color-scheme").Store(&scheme)
	return scheme == preferDark, err == nil && scheme != noPreference
}

// Notify shows a desktop notification, for a process whose stderr is not visible,
// such as one that a hotkey started. body is plain text. Failures are ignored.
func Notify(summary, body string) {
	const busName, defaultExpiry = "org.freedesktop.Notifications", int32(-1)
	callMethod(busName, "/org/freedesktop/Notifications", busName+".Notify", 0,
		"Scope", uint32(0), installpath.AppID, summary, html.EscapeString(body), []string{}, map[string]dbus.Variant{}, defaultExpiry)
}
