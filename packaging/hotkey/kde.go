package hotkey

import (
	"context"
	"fmt"
	"strconv"

	"github.com/godbus/dbus/v5"

	"scope/launcher/desktopenv"
	"scope/packaging/installpath"
)

// KDE's shortcut service launches the desktop file that a component is named after.
const (
	component    = installpath.AppID + ".desktop"
	launchAction = "_launch"

	// Flags of setShortcutKeys: grab the keys now, and replace the saved ones.
	setPresent, noAutoloading uint32 = 2, 4
)

// scopeActionID identifies an action: its component, its name, and the display name of each.
var scopeActionID = []string{component, launchAction, "Scope", "Scope"}

// A keySequence is a QKeySequence: four key codes, of which Scope uses the first.
type keySequence struct{ Codes []int32 }

type kde struct{}

func (k kde) getKey(ctx context.Context) (Key, error) {
	var sequences []keySequence
	err := k.call(ctx, "shortcutKeys", scopeActionID).Store(&sequences)
	if len(sequences) == 0 || len(sequences[0].Codes) == 0 || sequences[0].Codes[0] == 0 {
		return Key{}, err
	}
	code := sequences[0].Codes[0]
	key := Key{modifiers: modifiers(code) & (super | ctrl | alt | shift)}
	code &^= int32(key.modifiers)
	key.name = fmt.Sprintf("%#x", code) // System Settings offers more keys than Parse
	for name, qtCode := range listQtKeyCodes() {
		if qtCode == code {
			key.name = name
		}
	}
	return key, nil
}

func (k kde) findConflict(ctx context.Context, key Key) (string, error) {
	var action []string
	err := k.call(ctx, "actionList", key.toKeySequence()).Store(&action)
	if len(action) < len(scopeActionID) || action[0] == component {
		return "", err
	}
	return action[2] + ": " + action[3], nil
}

func (k kde) bind(ctx context.Context, key Key, _ string) error {
	if err := k.call(ctx, "doRegister", scopeActionID).Err; err != nil {
		return err
	}
	return k.call(ctx, "setShortcutKeys", scopeActionID, []keySequence{key.toKeySequence()}, setPresent|noAutoloading).Err
}

func (k kde) unbind(ctx context.Context) error {
	return k.call(ctx, "unregister", component, launchAction).Err
}

func (kde) call(ctx context.Context, method string, args ...any) *dbus.Call {
	bus, err := desktopenv.ConnectSessionBus(ctx)
	if err != nil {
		return &dbus.Call{Err: err}
	}
	return bus.Object("org.kde.kglobalaccel", "/kglobalaccel").CallWithContext(ctx, "org.kde.KGlobalAccel."+method, 0, args...)
}

func (k Key) toKeySequence() keySequence {
	code := listQtKeyCodes()[k.name]
	if rawCode, err := strconv.ParseInt(k.name, 0, 32); err == nil {
		code = int32(rawCode)
	}
	return keySequence{[]int32{int32(k.modifiers) | code, 0, 0, 0}}
}
