// Package theme embeds the style sheets of all of Scope's windows, and the empty
// GTK theme that they are applied over. It imports no GTK.
package theme

import _ "embed" // for the style sheets

// EmptyThemeName is the name of the GTK theme in [EmptyThemeResource].
const EmptyThemeName = "ScopeEmpty"

// EmptyThemeResource is a GResource with a theme that has no rules. It replaces
// the user's GTK theme, which takes 25 ms to parse.
//
//go:generate glib-compile-resources empty.gresource.xml
//go:embed empty.gresource
var EmptyThemeResource []byte

var (
	//go:embed light.css
	lightColors string
	//go:embed dark.css
	darkColors string
	//go:embed style.css
	baseRules string
	//go:embed card.css
	cardRules string
	//go:embed overlay.css
	overlayRules string
)

// BuildCSS returns the dark or the light color definitions, followed by all rules.
func BuildCSS(isDark bool) string {
	if isDark {
		return darkColors + baseRules + cardRules + overlayRules
	}
	return lightColors + baseRules + cardRules + overlayRules
}
