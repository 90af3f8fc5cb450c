package settings

import (
	"bytes"
	_ "embed" // for the defaults
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// defaults is the content of a new file: every setting, commented out.
//
//go:embed defaults.toml
var defaults []byte

// Path returns the path of the settings file.
func Path() string { return filepath.Join(xdg.ConfigHome, "scope", "config.toml") }

// A File is the settings file, as an address for the user's editor.
type File struct{}

// URL returns the file's address.
func (File) URL() string { return (&url.URL{Scheme: "file", Path: Path()}).String() }

// Create makes the file, with commented defaults, unless there is one.
func Create() (File, error) {
	_, err := os.Stat(Path())
	if errors.Is(err, os.ErrNotExist) {
		err = writeAtomically(defaults)
	}
	if err != nil {
		return File{}, fmt.Errorf("cannot make the settings file: %w", err)
	}
	return File{}, nil
}

// AllowCopy sets allow_copy to true, and leaves every other line of the file as it is.
func AllowCopy() error {
	if _, err := Load(); err != nil {
		return err
	}
	content, err := os.ReadFile(Path())
	if errors.Is(err, os.ErrNotExist) {
		content, err = defaults, nil
	}
	if err == nil {
		content, err = editPreservingEncoding(content, withCopyAllowed)
	}
	if err == nil {
		err = writeAtomically(content)
	}
	if err != nil {
		return fmt.Errorf("cannot save allow_copy = true in %s: %w", Path(), err)
	}
	return nil
}

// editPreservingEncoding applies change to the decoded content, and keeps its encoding and byte order mark.
func editPreservingEncoding(content []byte, change func(text []byte) []byte) ([]byte, error) {
	fileEncoding := encoding.Nop
	switch {
	case bytes.HasPrefix(content, []byte("\ufeff")):
		fileEncoding = unicode.UTF8BOM
	case bytes.HasPrefix(content, []byte("\xff\xfe")):
		fileEncoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(content, []byte("\xfe\xff")):
		fileEncoding = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	text, err := fileEncoding.NewDecoder().Bytes(content)
	if err != nil {
		return nil, err
	}
	return fileEncoding.NewEncoder().Bytes(change(text))
}

// writeAtomically replaces the file by a rename. It follows a symbolic link, and fails for a read-only file.
func writeAtomically(content []byte) error {
	if err := os.MkdirAll(filepath.Dir(Path()), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(Path(), os.O_WRONLY|os.O_CREATE, 0o600) // also creates the target of a dangling link
	if err != nil {
		return err
	}
	file.Close()
	target, err := filepath.EvalSymlinks(Path())
	if err != nil {
		return err
	}
	return renameio.WriteFile(target, content, 0o600, renameio.WithTempDir(filepath.Dir(target)))
}
