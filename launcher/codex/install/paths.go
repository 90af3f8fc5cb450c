package install

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
)

// GetScopeCodexHome returns the CODEX_HOME that `scope login` uses. A keyring login in the
// user's own CODEX_HOME would delete their auth.json.
func GetScopeCodexHome() string { return filepath.Join(GetDataDir(), "codex") }

// GetUserCodexHome returns $CODEX_HOME as an absolute path, or ~/.codex if it is unset.
func GetUserCodexHome() string {
	if home, err := filepath.Abs(os.Getenv("CODEX_HOME")); err == nil && os.Getenv("CODEX_HOME") != "" {
		return home
	}
	return os.ExpandEnv("$HOME/.codex")
}

// GetDataDir returns the directory of Scope's persistent data.
func GetDataDir() string { return filepath.Join(xdg.DataHome, "scope") }

// GetCertificateFile returns the path in CODEX_CA_CERTIFICATE or else SSL_CERT_FILE, as Codex does, or "".
func GetCertificateFile() string {
	return cmp.Or(os.Getenv("CODEX_CA_CERTIFICATE"), os.Getenv("SSL_CERT_FILE"))
}
