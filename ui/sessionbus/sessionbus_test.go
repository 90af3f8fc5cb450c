package sessionbus

import (
	"net"
	"path/filepath"
	"testing"
)

func TestPrefersDark_TimesOutOnUnresponsiveBus(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bus")
	listener, err := net.Listen("unix", path) // never accepts, so the handshake gets no reply
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+path)
	if isDark, hasPreference := PrefersDark(); isDark || hasPreference {
		t.Errorf("got %t, %t, expected no preference", isDark, hasPreference)
	}
}
