package hotkey

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"scope/launcher/desktopenv"
)

// gsettings is the registry of a desktop that stores a list of custom shortcuts in
// GSettings, with the settings of each under a separate path.
type gsettings struct {
	// listKey is the key of schema that lists the custom shortcuts.
	schema, listKey string
	// scopeItem is Scope's item in that list.
	scopeItem   string
	getItemPath func(item string) string
	// isBindingList is set if a shortcut's binding is a list of accelerators.
	isBindingList bool
	// builtInPattern is a regular expression for the schemas of the desktop's own shortcuts.
	builtInPattern string
}

var gnome = gsettings{
	schema:         "org.gnome.settings-daemon.plugins.media-keys",
	listKey:        "custom-keybindings",
	scopeItem:      "/org/gnome/settings-daemon/plugins/media-keys/custom-keybindings/scope/",
	getItemPath:    func(item string) string { return item },
	builtInPattern: `^org\.gnome\.\S*(keybindings|media-keys|extensions)`,
}

// Cinnamon's settings parse a number from each item's name, and give a new shortcut the lowest unused number.
var cinnamon = gsettings{
	schema:         "org.cinnamon.desktop.keybindings",
	listKey:        "custom-list",
	scopeItem:      "custom7267",
	getItemPath:    func(item string) string { return "/org/cinnamon/desktop/keybindings/custom-keybindings/" + item + "/" },
	isBindingList:  true,
	builtInPattern: `^org\.cinnamon\.\S*keybindings`,
}

// formatShortcutSchema returns the "SCHEMA:PATH" argument for the settings of item.
func (g gsettings) formatShortcutSchema(item string) string {
	return g.schema + ".custom-keybinding:" + g.getItemPath(item)
}

func (g gsettings) getKey(ctx context.Context) (Key, error) {
	items, err := g.getStrings(ctx, g.schema, g.listKey)
	if err != nil || !slices.Contains(items, g.scopeItem) {
		return Key{}, err
	}
	bindings, err := g.getStrings(ctx, g.formatShortcutSchema(g.scopeItem), "binding")
	if len(bindings) == 0 {
		return Key{}, err
	}
	return parseAccelerator(bindings[0]), nil
}

func (g gsettings) findConflict(ctx context.Context, key Key) (string, error) {
	settings, err := runTool(desktopenv.NewGSettingsCommand(ctx, "list-recursively"))
	if err != nil {
		return "", err
	}
	isKey := func(text string) bool { return parseAccelerator(text) == key }
	builtIn := regexp.MustCompile(g.builtInPattern)
	for line := range strings.Lines(settings) {
		if builtIn.MatchString(line) && slices.ContainsFunc(desktopenv.ParseGVariantStrings(line), isKey) {
			return strings.Fields(line)[1], nil
		}
	}

	others, err := g.listOtherItems(ctx)
	for _, item := range others {
		bindings, _ := g.getStrings(ctx, g.formatShortcutSchema(item), "binding") // an unreadable item binds nothing
		if slices.ContainsFunc(bindings, isKey) {
			name, err := g.getStrings(ctx, g.formatShortcutSchema(item), "name")
			return "the custom shortcut " + strings.Join(name, ""), err
		}
	}
	return "", err
}

// bind removes Scope from the list and adds it again, since Cinnamon reloads the shortcuts
// only when the list changes.
func (g gsettings) bind(ctx context.Context, key Key, program string) error {
	if err := g.writeItemList(ctx); err != nil {
		return err
	}
	binding := quoteString(key.formatAccelerator())
	if g.isBindingList {
		binding = "[" + binding + "]"
	}
	for name, value := range map[string]string{"name": quoteString("Scope"), "command": quoteString(escapeShellArgument(program)), "binding": binding} {
		if _, err := runTool(desktopenv.NewGSettingsCommand(ctx, "set", g.formatShortcutSchema(g.scopeItem), name, value)); err != nil {
			return err
		}
	}
	return g.writeItemList(ctx, g.scopeItem)
}

func (g gsettings) unbind(ctx context.Context) error {
	if err := g.writeItemList(ctx); err != nil {
		return err
	}
	_, err := runTool(desktopenv.NewGSettingsCommand(ctx, "reset-recursively", g.formatShortcutSchema(g.scopeItem)))
	return err
}

// writeItemList sets the list of custom shortcuts to the items other than Scope's, followed by extraItems.
func (g gsettings) writeItemList(ctx context.Context, extraItems ...string) error {
	others, err := g.listOtherItems(ctx)
	if err != nil {
		return err
	}
	var list []string
	for _, item := range append(others, extraItems...) {
		list = append(list, quoteString(item))
	}
	_, err = runTool(desktopenv.NewGSettingsCommand(ctx, "set", g.schema, g.listKey, "["+strings.Join(list, ", ")+"]"))
	return err
}

func (g gsettings) listOtherItems(ctx context.Context) ([]string, error) {
	items, err := g.getStrings(ctx, g.schema, g.listKey)
	return slices.DeleteFunc(items, func(item string) bool { return item == g.scopeItem }), err
}

func (gsettings) getStrings(ctx context.Context, schema, name string) ([]string, error) {
	value, err := runTool(desktopenv.NewGSettingsCommand(ctx, "get", schema, name))
	return desktopenv.ParseGVariantStrings(value), err
}
