// Package hotkey binds a key to Scope in the desktop's own shortcut settings.
//
// On GNOME, Cinnamon, KDE and XFCE it changes Scope's binding and no other, and rejects a
// key that is already bound. Other desktops keep their bindings in a file that the user
// edits, so there it only returns a snippet to add. It cannot detect a key that an
// application has grabbed directly.
package hotkey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"scope/launcher/desktopenv"
)

// settingsTimeout limits the wait for a desktop's settings service.
const settingsTimeout = 20 * time.Second

// A registry is a desktop's list of shortcuts.
type registry interface {
	// getKey returns the key that is bound to Scope, or the zero Key.
	getKey(ctx context.Context) (Key, error)
	// findConflict returns the name of another shortcut that uses key, or "".
	findConflict(ctx context.Context, key Key) (string, error)
	// bind replaces Scope's binding.
	bind(ctx context.Context, key Key, program string) error
	unbind(ctx context.Context) error
}

// A Desktop is a desktop environment or compositor. Exactly one of registry and formatSnippet is set.
type Desktop struct {
	name string
	// detectionVariable is the environment variable that identifies a compositor started from
	// a console, where XDG_CURRENT_DESKTOP may be unset.
	detectionVariable string
	registry          registry
	formatSnippet     func(key Key, program string) string
}

var desktops = []Desktop{
	{name: "GNOME", registry: gnome},
	{name: "Cinnamon", registry: cinnamon},
	{name: "KDE", registry: kde{}},
	{name: "XFCE", registry: xfce{}},
	{name: "sway", detectionVariable: "SWAYSOCK", formatSnippet: formatSwaySnippet},
	{name: "Hyprland", detectionVariable: "HYPRLAND_INSTANCE_SIGNATURE", formatSnippet: formatHyprlandSnippet},
	{name: "niri", detectionVariable: "NIRI_SOCKET", formatSnippet: formatNiriSnippet},
	{name: "labwc", detectionVariable: "LABWC_PID", formatSnippet: formatLabwcSnippet},
	{name: "COSMIC", formatSnippet: formatCosmicSnippet},
	{name: "i3", detectionVariable: "I3SOCK", formatSnippet: formatI3Snippet},
}

// Detect returns the desktop of this session.
func Detect() Desktop {
	for _, name := range desktopenv.ListDesktops() {
		for _, desktop := range desktops {
			if strings.EqualFold(strings.TrimPrefix(name, "X-"), desktop.name) {
				return desktop
			}
		}
	}
	for _, desktop := range desktops {
		if os.Getenv(desktop.detectionVariable) != "" {
			return desktop
		}
	}
	return Desktop{formatSnippet: formatGenericSnippet}
}

// Bind binds key to program, and returns a message for the user. If key is zero, it keeps
// Scope's current key, or else uses [Default].
func (d Desktop) Bind(ctx context.Context, key Key, program string) (string, error) {
	if d.registry == nil {
		return d.formatSnippet(cmp.Or(key, Default), program), nil
	}
	ctx, cancel := context.WithTimeout(ctx, settingsTimeout)
	defer cancel()
	current, err := d.registry.getKey(ctx)
	if err != nil {
		return "", d.wrapSettingsError(err)
	}
	key = cmp.Or(key, current, Default)
	conflict, err := d.registry.findConflict(ctx, key)
	switch {
	case err != nil:
		return "", d.wrapSettingsError(err)
	case conflict != "":
		return "", fmt.Errorf("%s is taken by %q; free it, or choose another with `scope setup --hotkey KEYS`", key, conflict)
	}
	if err := d.registry.bind(ctx, key, program); err != nil {
		return "", d.wrapSettingsError(err)
	}
	// gsettings succeeds even when nothing could be saved.
	saved, err := d.registry.getKey(ctx)
	if saved != key {
		return "", d.wrapSettingsError(cmp.Or(err, errors.New("the change was not saved")))
	}
	return key.String() + " opens Scope.", nil
}

// Unbind removes Scope's binding, and returns a message for the user.
func (d Desktop) Unbind(ctx context.Context) (string, error) {
	if d.registry == nil {
		return "If you added Scope to your desktop's configuration, remove it there.", nil
	}
	ctx, cancel := context.WithTimeout(ctx, settingsTimeout)
	defer cancel()
	if err := d.registry.unbind(ctx); err != nil {
		return "", d.wrapSettingsError(err)
	}
	return "Removed.", nil
}

func (d Desktop) wrapSettingsError(err error) error {
	return fmt.Errorf("cannot change %s's shortcuts: %w; run this inside your desktop session", d.name, err)
}

// runTool runs a desktop's settings tool, and returns its trimmed output. It forces a
// UTF-8 locale, since another would corrupt a non-ASCII path.
func runTool(cmd *exec.Cmd) (string, error) {
	cmd.Env = append(cmd.Environ(), "LC_ALL=C.UTF-8")
	stdout, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %s", filepath.Base(cmd.Path), cmp.Or(strings.TrimSpace(string(exit.Stderr)), exit.Error()))
	}
	return strings.TrimSpace(string(stdout)), err
}
