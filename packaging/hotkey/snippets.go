package hotkey

import (
	"fmt"
	"html"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/adrg/xdg"
)

// Each format*Snippet function returns the configuration for one desktop: the hotkey, and
// a line that starts standby if the desktop runs no autostart entries.

// formatSwaySnippet binds the keycode, which does not change with the active layout. Sway
// looks the keycode up in the first layout.
func formatSwaySnippet(key Key, program string) string {
	// Sway unescapes these in a binding, though not in a bare exec.
	command := regexp.MustCompile(`\\[\\'"?]`).ReplaceAllString(escapeShellArgument(program), `\\$0`)
	return formatConfigHeading("sway") + fmt.Sprintf(`
    bindsym --to-code --no-repeat %s exec %s
    exec %s standby`, key.formatBindsym(), command, escapeShellArgument(program)) + key.formatBindcodeHint("--no-repeat")
}

// formatConfigHeading names the existing file that sway or i3 reads. A new file would
// override all of the system's configuration.
func formatConfigHeading(windowManager string) string {
	xdgPath := filepath.Join(xdg.ConfigHome, windowManager, "config")
	for _, file := range []string{filepath.Join(xdg.Home, "."+windowManager, "config"), xdgPath} {
		if fileExists(file) {
			return "Add to " + file + ", and reload it:"
		}
	}
	return fmt.Sprintf("Add to your configuration, and reload it. If you have none, first copy /etc/%s/config to %s:", windowManager, xdgPath)
}

// formatLabwcSnippet mentions <default />, since the user's first keybind disables labwc's default bindings.
func formatLabwcSnippet(key Key, program string) string {
	chord := strings.Join(append(key.nameModifiers("W", "C", "A", "S"), key.keysym()), "-")
	return fmt.Sprintf(`Add to ~/.config/labwc/rc.xml, inside <keyboard>, and run "labwc --reconfigure":
    <keybind key="%s"><action name="Execute" command="%s" /></keybind>
  If it is your first keybind, put <default /> before it, to keep labwc's own. Add to ~/.config/labwc/autostart:
    %s standby &`, chord, html.EscapeString(escapeShellArgument(program)), escapeShellArgument(program))
}

// formatI3Snippet binds on key release, since i3 grabs the keyboard until then.
func formatI3Snippet(key Key, program string) string {
	return formatConfigHeading("i3") + fmt.Sprintf(`
    bindsym --release %s exec --no-startup-id %s
    exec --no-startup-id %s`, key.formatBindsym(), quoteString(escapeShellArgument(program)), quoteString(escapeShellArgument(program)+" standby")) + key.formatBindcodeHint("--release")
}

func formatNiriSnippet(key Key, program string) string {
	return fmt.Sprintf(`Add to ~/.config/niri/config.kdl, inside binds:
    %s repeat=false { spawn %s; }
  and outside it:
    spawn-at-startup %[2]s "standby"`, key, quoteString(program))
}

func formatCosmicSnippet(key Key, program string) string {
	return fmt.Sprintf(`Add inside the braces of ~/.config/cosmic/com.system76.CosmicSettings.Shortcuts/v1/custom:
    (modifiers: [%s], key: %q): Spawn(%s),`,
		strings.Join(key.nameModifiers("Super", "Ctrl", "Alt", "Shift"), ", "), key.keysym(), quoteString(escapeShellArgument(program)))
}

func formatGenericSnippet(key Key, program string) string {
	return fmt.Sprintf(`In your desktop's keyboard settings, bind %s to:
    %s
  If the desktop runs no autostart entries, have it start:
    %[2]s standby`, key, escapeShellArgument(program))
}

func (k Key) formatBindsym() string {
	return strings.Join(append(k.nameModifiers("Mod4", "Control", "Mod1", "Shift"), k.keysym()), "+")
}

// formatBindcodeHint returns the alternative binding of a letter by its X keycode on a US
// keyboard, or "" for another key.
func (k Key) formatBindcodeHint(option string) string {
	const keysByKeycode, firstKeycode = "QWERTYUIOP....ASDFGHJKL.....ZXCVBNM", 24
	if len(k.name) > 1 {
		return ""
	}
	return fmt.Sprintf("\n  If your first keyboard layout has no Latin letters, begin the first line with: bindcode %s %s%d",
		option, strings.TrimSuffix(k.formatBindsym(), k.keysym()), firstKeycode+strings.Index(keysByKeycode, k.name))
}

// escapeShellArgument escapes path with backslashes and no quotes, because sway strips the
// quotes from a one-word command, and expands its variables inside them.
func escapeShellArgument(path string) string {
	return regexp.MustCompile(`[^\w/.+\-[:^ascii:]]`).ReplaceAllString(path, `\$0`)
}

// quoteString returns a string literal that is valid in GVariant, Lua, KDL, RON and i3.
func quoteString(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}
