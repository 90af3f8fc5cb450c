//go:build integration

package gui

import (
	"fmt"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

// The dark variant applies whether the reply arrives before or after the style sheet is loaded.
func TestCard_FollowsPortalColorScheme(t *testing.T) {
	for _, replyDelay := range []time.Duration{0, 700 * time.Millisecond} {
		t.Run(fmt.Sprint(replyDelay), func(t *testing.T) {
			const preferDark = uint32(1)
			d := startX11(testenv.New(t), patternImage)
			bus := d.ConnectBus()
			testenv.Check(bus.ExportMethodTable(map[string]any{"Read": func(_, _ string) (dbus.Variant, *dbus.Error) {
				time.Sleep(replyDelay)
				return dbus.MakeVariant(dbus.MakeVariant(preferDark)), nil
			}}, portalPath, "org.freedesktop.portal.Settings"))
			testenv.Must(bus.RequestName("org.freedesktop.portal.Desktop", 0))
			d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Hold = make(chan struct{}) })
			scope := askAboutRing(d, "")
			defer escapeAndExpect(d, scope, 130)
			d.WaitForWidget("example.org")
			bounds := findCardBounds(d, patternImage)
			if luma := d.Screenshot().NRGBAAt(bounds.Min.X+getShadowMargin(d).X+4, getCenter(bounds).Y).G; luma > 60 {
				t.Errorf("the card's background has luma %d, expected at most 60", luma)
			}
		})
	}
}
