package hotkey

import "testing"

func TestParse_IgnoresCaseAndModifierOrder(t *testing.T) {
	for text, expected := range map[string]string{
		"shift+super+z": "Super+Shift+Z", "Meta + f12": "Super+F12", "print": "Print", "Control+Alt+Space": "Ctrl+Alt+space",
	} {
		key, err := Parse(text)
		if err != nil || key.String() != expected || parseAccelerator(key.formatAccelerator()) != key {
			t.Errorf("Parse(%q) = %v (%s), %v; expected %s", text, key, key.formatAccelerator(), err, expected)
		}
	}
}

func TestParse_RejectsInvalidKeys(t *testing.T) {
	for _, text := range []string{"", "+", "Super", "Super+", "Z", "Shift+Z", "Space", "Hyper+Z", "Super+F13", "Super+1", "Super+Z;reboot"} {
		if key, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %v", text, key)
		}
	}
}
