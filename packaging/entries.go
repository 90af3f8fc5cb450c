// Package packaging holds the files that are installed with Scope, and keeps the user's
// desktop entries pointing at the running executables.
//
// The files under share assume /usr/bin. An entry that this package writes starts with
// generatedHeader, and the package neither replaces nor removes any other file.
package packaging

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/adrg/xdg"
	"github.com/google/renameio/v2"
	"github.com/kballard/go-shellquote"

	"scope/launcher/desktopenv"
	"scope/packaging/installpath"
)

//go:embed share/applications
var templates embed.FS

const (
	generatedHeader = "# Written by `scope setup`, and removed by `scope setup --undo`.\n"
	iconPath        = "share/icons/hicolor/scalable/apps/" + installpath.AppID + ".svg"
)

// entryNames maps each program to its desktop file. The portal and KDE's shortcut service
// identify Scope by the first, and KWin authorizes screen capture by the second.
var entryNames = map[string]string{
	installpath.Scope:   "applications/" + installpath.AppID + ".desktop",
	installpath.Overlay: "applications/" + installpath.AppID + "-overlay.desktop",
}

// WriteEntries writes a per-user desktop file for each program whose active entry has
// another Exec path, as after the installation has moved. It returns the paths written.
func WriteEntries(ctx context.Context) (written []string, err error) {
	for _, program := range []string{installpath.Scope, installpath.Overlay} {
		file, writeErr := writeEntry(program)
		if file != "" {
			written = append(written, file)
		}
		err = errors.Join(err, writeErr)
	}
	refreshKDECache(ctx)
	return written, err
}

// writeEntry writes the desktop file of program if needed, and returns its path, or "" if it wrote nothing.
func writeEntry(program string) (file string, err error) {
	path, err := installpath.Find(program)
	if err != nil {
		return "", err
	}
	name := entryNames[program]
	execLine := "\nExec=" + quoteExecArgument(path) + "\n"
	activeEntry, err := xdg.SearchDataFile(name)
	if err == nil && fileContains(activeEntry, execLine) {
		return "", nil
	}
	file = filepath.Join(xdg.DataHome, name)
	if isUserFile(file) {
		if launchesProgram(file, path) {
			return "", nil
		}
		return "", fmt.Errorf("%s does not start this Scope, and was left as it is, since setup did not write it; move it away, and run this again", file)
	}

	template, err := templates.ReadFile("share/" + name)
	if err != nil {
		return "", err
	}
	entry := strings.Replace(string(template), "\nExec=/usr/bin/"+program+"\n", execLine, 1)
	icon := filepath.Join(path, "../..", iconPath)
	if fileContains(icon, "<svg") { // the icon may be outside the theme's search path
		entry = strings.Replace(entry, "Icon="+installpath.AppID, "Icon="+escapeValue(icon), 1)
	}
	if err := writeGenerated(file, entry); err != nil {
		return "", err
	}
	return file, nil
}

// launchesProgram reports whether any argument of the Exec line in file resolves to
// program, as in "env LANG=C scope".
func launchesProgram(file, program string) bool {
	content, _ := os.ReadFile(file) // an unreadable file launches nothing
	_, rest, _ := strings.Cut(string(content), "\nExec=")
	command, _, _ := strings.Cut(rest, "\n")
	args, _ := shellquote.Split(command)
	return slices.ContainsFunc(args, func(arg string) bool {
		path, _ := exec.LookPath(arg)
		target, _ := filepath.EvalSymlinks(path)
		return target == program
	})
}

// RemoveEntries reverses [WriteEntries].
func RemoveEntries(ctx context.Context) (err error) {
	for _, name := range entryNames {
		err = errors.Join(err, removeGenerated(filepath.Join(xdg.DataHome, name)))
	}
	refreshKDECache(ctx)
	return err
}

// WriteAutostart writes an autostart entry that runs `scope standby` at each login. If the
// user has an entry of that name, it is left unchanged and its path is returned.
func WriteAutostart(scopePath string) (userEntryPath string, err error) {
	path := getAutostartPath()
	if isUserFile(path) {
		return path, nil
	}
	return "", writeGenerated(path, `[Desktop Entry]
Type=Application
Name=Scope standby
Comment=Keeps the next overlay ready
Icon=`+installpath.AppID+`
TryExec=`+escapeValue(scopePath)+`
Exec=`+quoteExecArgument(scopePath)+" standby\n")
}

// RemoveAutostart reverses [WriteAutostart].
func RemoveAutostart() error { return removeGenerated(getAutostartPath()) }

func getAutostartPath() string {
	return filepath.Join(xdg.ConfigHome, "autostart", installpath.AppID+"-standby.desktop")
}

func writeGenerated(path, entry string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(generatedHeader+entry), 0o644)
}

// isGenerated reports whether this package wrote the file at path. It never writes symbolic links.
func isGenerated(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	content, err := os.ReadFile(path)
	return err == nil && strings.HasPrefix(string(content), generatedHeader)
}

// isUserFile reports whether path exists and was not written by this package.
func isUserFile(path string) bool {
	_, err := os.Lstat(path)
	return err == nil && !isGenerated(path)
}

func removeGenerated(path string) error {
	if !isGenerated(path) {
		return nil
	}
	return os.Remove(path)
}

func fileContains(path, text string) bool {
	content, err := os.ReadFile(path)
	return err == nil && strings.Contains(string(content), text)
}

// refreshKDECache rebuilds KDE's cache of desktop files, and waits until KWin will reload it.
func refreshKDECache(ctx context.Context) {
	if !desktopenv.IsKDE() {
		return
	}
	err := exec.CommandContext(ctx, "kbuildsycoca6").Run()
	if err != nil {
		_ = exec.CommandContext(ctx, "kbuildsycoca5").Run() // without either, KWin builds the cache itself
	}
	// A KDE program checks for a new cache at most once every 1.5 s.
	const cacheCheckInterval = 1600 * time.Millisecond
	select {
	case <-time.After(cacheCheckInterval):
	case <-ctx.Done():
	}
}

// quoteExecArgument quotes path as the Desktop Entry Specification requires, and only if
// necessary, since an older KWin compares the whole Exec value with the path.
func quoteExecArgument(path string) string {
	if strings.ContainsAny(path, " \t\n\"'\\><~|&;$*?#()`") {
		path = `"` + strings.NewReplacer(`"`, `\"`, "`", "\\`", `$`, `\$`, `\`, `\\`).Replace(path) + `"`
	}
	return escapeValue(strings.ReplaceAll(path, "%", "%%"))
}

func escapeValue(text string) string {
	return strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\t", `\t`).Replace(text)
}
