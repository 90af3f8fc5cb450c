// Package install locates the native Codex binary, or downloads it.
//
// A binary is either the user's, from any installer, or managed: downloaded by [Install]
// into Scope's data directory and verified against a pinned checksum. The user's is not
// verified here; package audit checks its behavior. The only process that this package
// starts to find a binary is the user's shell, to read its PATH.
package install

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// TestedVersion is the Codex release that Scope is tested with, and that [Install] downloads.
const TestedVersion = "0.182.0"

// packageChecksums holds the base64 SHA-512 of each platform's npm package at TestedVersion.
var packageChecksums = map[string]string{
	"linux-x64":   "Bdk4xc91y0ovWAvvS47i+C6pMGkvbZbSXz0JjIDIltUTUk7K418p0XMM1xDSbwlRf1UrZAk2fuGA5de1+AYPzQ==",
	"linux-arm64": "dzL0gOhme0rCf3h62FJLHMMIdxKME8t41hW6Hmu9oHEgfn/UFPiMYj545V5lAmyk3oensWuHLzJDHmooaHNmoQ==",
}

func getInstallDir() string          { return filepath.Join(GetDataDir(), "codex-"+TestedVersion) }
func getInstalledBinaryPath() string { return filepath.Join(getInstallDir(), "bin", "codex") }

// findManagedBinary returns the binary that [Install] installed, in this version of Scope or
// in one with another TestedVersion, or "".
func findManagedBinary() string {
	otherVersions, _ := filepath.Glob(filepath.Join(GetDataDir(), "codex-*", "bin", "codex")) // a malformed pattern matches nothing
	for _, path := range append([]string{getInstalledBinaryPath()}, otherVersions...) {
		if isNativeBinary(path) {
			return path
		}
	}
	return ""
}

// IsManagedBinary reports whether path is the binary of TestedVersion that [Install] provides.
func IsManagedBinary(path string) bool {
	installed, err := filepath.EvalSymlinks(getInstalledBinaryPath())
	return err == nil && installed == path
}

// Install downloads TestedVersion from OpenAI's npm package into the data directory, and
// returns the binary's path. Nothing is extracted until the checksum matches. progress is
// called with the bytes received and the total, which is 0 if it is unknown.
func Install(ctx context.Context, progress func(doneBytes, totalBytes int64)) (string, error) {
	if isNativeBinary(getInstalledBinaryPath()) {
		return getInstalledBinaryPath(), nil
	}
	if err := os.MkdirAll(GetDataDir(), 0o700); err != nil {
		return "", err
	}
	stagingDir, err := os.MkdirTemp(GetDataDir(), "download-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(stagingDir)
	archive, err := os.Create(filepath.Join(stagingDir, "package.tgz"))
	if err != nil {
		return "", err
	}
	defer archive.Close()

	size, err := downloadPackage(ctx, archive, progress)
	if err != nil {
		return "", err
	}
	extractedDir := filepath.Join(stagingDir, "codex")
	if err := extractPackage(io.NewSectionReader(archive, 0, size), extractedDir); err != nil {
		return "", err
	}
	if err := Uninstall(); err != nil {
		return "", err
	}
	return getInstalledBinaryPath(), os.Rename(extractedDir, getInstallDir())
}

// Uninstall removes every release that [Install] has installed. It keeps the credentials.
func Uninstall() error {
	releases, err := filepath.Glob(filepath.Join(GetDataDir(), "codex-*"))
	for _, release := range releases {
		err = errors.Join(err, os.RemoveAll(release))
	}
	return err
}

// extractPackage extracts this platform's vendor directory from the npm package in archive into dir.
func extractPackage(archive io.Reader, dir string) error {
	decompressed, err := gzip.NewReader(archive)
	if err != nil {
		return err
	}
	for tarReader := tar.NewReader(decompressed); ; {
		header, err := tarReader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		name, isVendorFile := strings.CutPrefix(header.Name, "package/vendor/"+getTargetTriple()+"/")
		if isVendorFile && header.Typeflag == tar.TypeReg && filepath.IsLocal(name) {
			if err := writeFile(filepath.Join(dir, name), tarReader, header.FileInfo().Mode().Perm()); err != nil {
				return err
			}
		}
	}
}

func writeFile(path string, content io.Reader, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
