package widget

import (
	"fmt"
	"os"
	"strings"

	"github.com/gotk3/gotk3/gdk"
	"github.com/gotk3/gotk3/gtk"

	"scope/ui/sessionbus"
	"scope/ui/theme"
)

// A styleSheet is the application's CSS, in its light or its dark variant.
type styleSheet struct {
	provider *gtk.CssProvider // nil until ApplyStyle
	isDark   bool             // the variant that provider holds

	queryCount int // identifies the latest color scheme query
	// The last result of [sessionbus.PrefersDark].
	prefersDark, hasPreference bool
}

// applicationStyle is accessed only on GTK's thread.
var applicationStyle styleSheet

// RefreshColorScheme queries the desktop's color scheme in the background, and
// updates the style sheet with the result. Call it well before [ApplyStyle], so
// that the first frame has the right variant.
func RefreshColorScheme() {
	s := &applicationStyle
	s.queryCount++
	queryID := s.queryCount
	go func() {
		prefersDark, hasPreference := sessionbus.PrefersDark()
		RunOnMain(func() {
			if queryID != s.queryCount {
				return
			}
			s.prefersDark, s.hasPreference = prefersDark, hasPreference
			if s.provider != nil && s.isDark != s.shouldBeDark() {
				s.loadCSS()
			}
		})
	}()
}

// ApplyStyle loads the style sheet on its first call, and from then on switches
// between light and dark with the desktop. It does not wait for [RefreshColorScheme].
func ApplyStyle() {
	s := &applicationStyle
	if s.provider != nil {
		return
	}
	s.provider = Must(gtk.CssProviderNew())
	settings := Must(gtk.SettingsGetDefault())
	// Selecting an entry's text would take over the primary selection.
	_ = settings.SetProperty("gtk-entry-select-on-focus", false)
	gtk.AddProviderForScreen(Must(gdk.ScreenGetDefault()), s.provider, gtk.STYLE_PROVIDER_PRIORITY_APPLICATION)
	s.loadCSS()
	settings.Connect("notify::gtk-theme-name", RefreshColorScheme)
}

func (s *styleSheet) loadCSS() {
	s.isDark = s.shouldBeDark()
	_ = s.provider.LoadFromData(theme.BuildCSS(s.isDark)) // GTK logs a rule that it cannot parse
}

// shouldBeDark returns the desktop's preference or, while none is known, that of GTK's settings.
func (s *styleSheet) shouldBeDark() bool {
	if s.hasPreference {
		return s.prefersDark
	}
	settings := Must(gtk.SettingsGetDefault())
	themeName, _ := settings.GetProperty("gtk-theme-name")
	prefersDarkTheme, _ := settings.GetProperty("gtk-application-prefer-dark-theme")
	return prefersDarkTheme == true || strings.Contains(strings.ToLower(fmt.Sprint(themeName, os.Getenv("GTK_THEME"))), "dark")
}
