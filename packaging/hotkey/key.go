package hotkey

import (
	"fmt"
	"strings"
)

// Default is unbound on the stock desktops. With Super and Shift, A cycles through KDE's
// activities, S starts Spectacle, and Q closes a window in sway.
var Default = Key{super | shift, "Z"}

// A Key is a key with its modifiers. The zero value means no key.
type Key struct {
	modifiers modifiers
	// name is the name of an X keysym, in upper case if it is a letter.
	name string
}

// modifiers have Qt's values, which KDE needs.
type modifiers int32

const (
	shift modifiers = 1 << (25 + iota)
	ctrl
	alt
	super
)

var modifierNames = map[string]modifiers{
	"super": super, "meta": super, "mod4": super,
	"ctrl": ctrl, "control": ctrl, "primary": ctrl,
	"alt": alt, "mod1": alt,
	"shift": shift,
}

// listQtKeyCodes maps the name of each supported key to its Qt key code. Digits and
// punctuation are excluded, because their keysyms depend on Shift and on the layout.
func listQtKeyCodes() map[string]int32 {
	codes := map[string]int32{"space": ' ', "Print": 0x01000009}
	for letter := 'A'; letter <= 'Z'; letter++ {
		codes[string(letter)] = letter
	}
	for n := range int32(12) {
		codes[fmt.Sprint("F", n+1)] = 0x01000030 + n
	}
	return codes
}

// Parse parses a key of the form "Super+Shift+Z".
func Parse(text string) (Key, error) {
	key := parseKeyTokens(strings.Split(strings.ReplaceAll(text, " ", ""), "+"))
	if listQtKeyCodes()[key.name] == 0 {
		return Key{}, fmt.Errorf("%.40q is not a hotkey; join any of Super, Ctrl, Alt and Shift to a letter, Space, Print or F1 to F12, as in %s", text, Default)
	}
	isPrintable := len(key.name) == 1 || key.name == "space"
	if isPrintable && key.modifiers&^shift == 0 {
		return Key{}, fmt.Errorf("%s is needed for typing; add Super, Ctrl or Alt", key)
	}
	return key, nil
}

// parseAccelerator parses a GTK accelerator such as "<Shift><Super>z". It returns the zero
// Key for an unknown modifier.
func parseAccelerator(text string) Key {
	return parseKeyTokens(strings.Split(strings.ReplaceAll(text, "<", ""), ">"))
}

func parseKeyTokens(tokens []string) Key {
	key := Key{name: tokens[len(tokens)-1]}
	for name := range listQtKeyCodes() {
		if strings.EqualFold(name, key.name) {
			key.name = name
		}
	}
	for _, token := range tokens[:len(tokens)-1] {
		modifier, known := modifierNames[strings.ToLower(token)]
		if !known {
			return Key{}
		}
		key.modifiers |= modifier
	}
	return key
}

func (k Key) String() string {
	return strings.Join(append(k.nameModifiers("Super", "Ctrl", "Alt", "Shift"), k.name), "+")
}

func (k Key) formatAccelerator() string {
	return strings.Join(k.nameModifiers("<Super>", "<Primary>", "<Alt>", "<Shift>"), "") + k.keysym()
}

func (k Key) keysym() string {
	if len(k.name) == 1 {
		return strings.ToLower(k.name)
	}
	return k.name
}

// nameModifiers returns the names of the modifiers of k. names are a desktop's names for
// Super, Ctrl, Alt and Shift, in that order.
func (k Key) nameModifiers(names ...string) (active []string) {
	for i, modifier := range []modifiers{super, ctrl, alt, shift} {
		if k.modifiers&modifier != 0 {
			active = append(active, names[i])
		}
	}
	return active
}
