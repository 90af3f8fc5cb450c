package preflight

import (
	"os/exec"

	"scope/launcher/codex/install"
	"scope/launcher/fileid"
	"scope/launcher/usererror"
)

// An Installation identifies the host files that a sandbox is built from.
type Installation struct {
	Bubblewrap, Codex fileid.ID
	// SystemCAs is the distribution's CA bundle, and CustomCAs the one that the
	// user's environment names. One of them may be the zero value.
	SystemCAs, CustomCAs fileid.ID
}

// systemCAPaths are the locations of the distributions' CA bundles.
var systemCAPaths = []string{
	"/etc/ssl/certs/ca-certificates.crt",
	"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", // the only one from Fedora 44 on
	"/etc/pki/tls/certs/ca-bundle.crt",
	"/etc/ssl/ca-bundle.pem",
	"/etc/ssl/cert.pem",
}

// findCertificates sets i.SystemCAs and i.CustomCAs, and fails if neither exists.
func (i *Installation) findCertificates() (detail string, failure *usererror.Error) {
	for _, path := range systemCAPaths {
		if id, err := fileid.Stat(path); err == nil && id.Size > 0 {
			i.SystemCAs = id
			break
		}
	}
	if path := install.GetCertificateFile(); path != "" {
		id, err := fileid.Stat(path)
		if err != nil {
			return "", &usererror.Error{
				Cause: "The certificate file cannot be used: " + usererror.Quote(err) + ".",
				Fix:   "Point CODEX_CA_CERTIFICATE or SSL_CERT_FILE at a PEM file, or unset it.",
			}
		}
		i.CustomCAs = id
	}
	if i.SystemCAs.Path == "" && i.CustomCAs.Path == "" {
		return "", &usererror.Error{Cause: "This system has no CA certificates.", Fix: "Install the ca-certificates package, or point SSL_CERT_FILE at a PEM file."}
	}
	return i.SystemCAs.Path + " " + i.CustomCAs.Path, nil
}

// FindCodex returns the native Codex binary. configuredPath is the codex_path setting, and may be empty.
func FindCodex(configuredPath string) (fileid.ID, *usererror.Error) {
	if path, err := install.FindBinary(configuredPath); err == nil {
		if id, err := fileid.Stat(path); err == nil {
			return id, nil
		}
	}
	return fileid.ID{}, NewMissingCodexError(configuredPath)
}

// NewMissingCodexError returns the user error for a Codex that was not found.
func NewMissingCodexError(configuredPath string) *usererror.Error {
	if configuredPath != "" {
		return &usererror.Error{
			Cause: "No Codex binary is at the configured path " + usererror.Quote(configuredPath) + ".",
			Fix:   "Point codex_path at the native binary or npm's launcher, or remove that setting.",
		}
	}
	return &usererror.Error{Cause: "Codex is not installed.", Fix: InstallCodexFix, Action: usererror.InstallCodex}
}

// FindBubblewrap returns the bwrap binary on PATH.
func FindBubblewrap() (fileid.ID, *usererror.Error) {
	if path, err := exec.LookPath("bwrap"); err == nil {
		if id, err := fileid.Stat(path); err == nil {
			return id, nil
		}
	}
	return fileid.ID{}, &usererror.Error{Cause: "bubblewrap is not installed: there is no bwrap on PATH.", Fix: "Install the bubblewrap package."}
}
