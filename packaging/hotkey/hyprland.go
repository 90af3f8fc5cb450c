package hotkey

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/adrg/xdg"

	"scope/packaging/installpath"
)

// formatHyprlandSnippet names a file that the user already has, since a new hyprland.lua
// would override all of their hyprland.conf.
func formatHyprlandSnippet(key Key, program string) string {
	dir := filepath.Join(xdg.ConfigHome, "hypr")
	hasFile := func(name string) bool { return fileExists(filepath.Join(dir, name)) }
	formatHeading := func(name string) string { return "Add to " + filepath.Join(dir, name) + ":\n" }
	h := hyprland{key, escapeShellArgument(program), regexp.QuoteMeta(filepath.Join(filepath.Dir(program), installpath.Overlay))}
	hasLua, hasConf := hasFile("hyprland.lua"), hasFile("hyprland.conf")
	switch {
	case isOmarchy() && hasLua && hasFile("bindings.lua"):
		return formatHeading("bindings.lua") + h.formatOmarchyLua()
	case hasLua:
		return formatHeading("hyprland.lua") + h.formatLua()
	case isOmarchy() && hasFile("bindings.conf"):
		return formatHeading("bindings.conf") + h.formatOmarchyConf()
	case hasConf:
		return formatHeading("hyprland.conf") + h.formatConf()
	}
	return "Add to your configuration, if it is in Lua:\n" + h.formatLua() + "\n  or, if it is a .conf file:\n" + h.formatConf()
}

func isOmarchy() bool {
	return os.Getenv("OMARCHY_PATH") != "" || fileExists(filepath.Join(xdg.DataHome, "omarchy"))
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// The layer rule disables the overlay's fade-in animation.
const (
	luaRule  = `    hl.layer_rule({ match = { namespace = "` + installpath.AppID + `" }, no_anim = true })`
	confRule = `    layerrule = no_anim on, match:namespace ` + installpath.AppID + `
  Before Hyprland 0.53, the last line is: layerrule = noanim, ` + installpath.AppID
)

// hyprland formats a binding in each of Hyprland's configuration syntaxes. Omarchy runs
// autostart entries, so its snippets have no line for standby.
type hyprland struct {
	key     Key
	command string
	// overlayPattern is a regular expression for the path of the program that captures.
	overlayPattern string
}

const permissionHeading = "\n  If ecosystem:enforce_permissions is on, also add this, and restart Hyprland:\n"

func (h hyprland) formatLuaRules() string {
	return luaRule + permissionHeading + fmt.Sprintf(`    hl.permission(%s, "screencopy", "allow")`, quoteString(h.overlayPattern))
}

// formatConfRules escapes a comma, which would end the field, and #, which would begin a comment.
func (h hyprland) formatConfRules() string {
	pattern := strings.NewReplacer(",", `\x2c`, "#", "##").Replace(h.overlayPattern)
	return confRule + permissionHeading + "    permission = " + pattern + ", screencopy, allow"
}

func (h hyprland) listModifiers() []string {
	return h.key.nameModifiers("SUPER", "CTRL", "ALT", "SHIFT")
}
func (h hyprland) formatLuaKeys() string {
	return quoteString(strings.Join(append(h.listModifiers(), h.key.name), " + "))
}
func (h hyprland) formatConfKeys() string {
	return strings.Join(h.listModifiers(), " ") + ", " + h.key.name
}
func (h hyprland) formatConfCommand() string { return strings.ReplaceAll(h.command, "#", "##") }

func (h hyprland) formatLua() string {
	return fmt.Sprintf(`    hl.bind(%s, hl.dsp.exec_cmd(%s))
    hl.on("hyprland.start", function() hl.exec_cmd(%s) end)
%s`, h.formatLuaKeys(), quoteString(h.command), quoteString(h.command+" standby"), h.formatLuaRules())
}

func (h hyprland) formatConf() string {
	return fmt.Sprintf(`    bind = %s, exec, %s
    exec-once = %[2]s standby
%s`, h.formatConfKeys(), h.formatConfCommand(), h.formatConfRules())
}

func (h hyprland) formatOmarchyLua() string {
	return fmt.Sprintf("    o.bind(%s, \"Scope\", %s)\n%s", h.formatLuaKeys(), quoteString(h.command), h.formatLuaRules())
}

func (h hyprland) formatOmarchyConf() string {
	return fmt.Sprintf("    bindd = %s, Scope, exec, %s\n%s", h.formatConfKeys(), h.formatConfCommand(), h.formatConfRules())
}
