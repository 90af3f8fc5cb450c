package preflight

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"scope/launcher/usererror"
)

// packagedProfilePath is installed by the .deb, and applies to the programs in /usr/bin.
const packagedProfilePath = "/usr/share/scope-search/apparmor"

func newAppArmorError() *usererror.Error {
	executable, _ := os.Executable() // it fails only without /proc, and bubblewrap needs that too
	return &usererror.Error{
		Cause: "AppArmor keeps bubblewrap from using user namespaces, as it does on Ubuntu 24.04.",
		Fix:   "Allow them for Scope, and then log out and in, with:\n" + buildAppArmorCommand(filepath.Dir(executable)),
	}
}

// buildAppArmorCommand returns a shell command that loads a profile for only
// scope and scope-overlay in dir. Ubuntu withdrew its profile for every use of
// bubblewrap, because that broke Flatpak.
func buildAppArmorCommand(dir string) string {
	if _, err := os.Stat(packagedProfilePath); err == nil && dir == "/usr/bin" {
		return "sudo dpkg-reconfigure scope-search"
	}
	var pattern strings.Builder
	for _, r := range dir {
		if strings.ContainsRune(`\"*?[]{}^,@`, r) {
			pattern.WriteByte('\\')
		}
		pattern.WriteRune(r)
	}
	name := fmt.Sprintf("scope-search-%08x", crc32.ChecksumIEEE([]byte(dir))) // unique to the installation
	profile := fmt.Sprintf(`abi <abi/4.0>, profile %s "%s/scope{,-overlay}" flags=(unconfined) { userns, }`, name, &pattern)
	return fmt.Sprintf("printf '%%s\\n' %s | sudo tee /etc/apparmor.d/%s && sudo apparmor_parser -r /etc/apparmor.d/%[2]s", shellquote.Join(profile), name)
}
