package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"scope/cmd/internal/standby"
	"scope/packaging"
	"scope/packaging/hotkey"
	"scope/packaging/installpath"
	"scope/ui/capture"
)

const (
	standbyTimeout      = 20 * time.Second
	standbyPollInterval = 20 * time.Millisecond
)

// newDesktopSteps returns the steps in order. The desktop files are first, since KDE's
// hotkey and every screen permission refer to them.
func newDesktopSteps(key hotkey.Key) []setupStep {
	desktop := hotkey.Detect()
	bind := func(ctx context.Context) (string, error) {
		scopePath, err := installpath.Find(installpath.Scope)
		if err != nil {
			return "", err
		}
		return desktop.Bind(ctx, key, scopePath)
	}
	return []setupStep{
		{"Desktop files", writeEntries, removeEntries},
		{"Hotkey", bind, desktop.Unbind},
		{"Screen permission", obtainPermission, deletePermission},
		{"Standby", startStandby, stopStandby},
	}
}

func writeEntries(ctx context.Context) (string, error) {
	written, err := packaging.WriteEntries(ctx)
	if len(written) == 0 {
		return "In place.", err
	}
	return "Wrote " + strings.Join(written, " and "), err
}

func removeEntries(ctx context.Context) (string, error) {
	return "Those that setup wrote are removed.", packaging.RemoveEntries(ctx)
}

func hasDisplay() bool { return os.Getenv("WAYLAND_DISPLAY")+os.Getenv("DISPLAY") != "" }

func obtainPermission(ctx context.Context) (string, error) {
	if !hasDisplay() {
		return "Not asked for, as there is no display. Run this again on your desktop.", nil
	}
	overlayPath, err := installpath.Find(installpath.Overlay)
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, overlayPath, "--permission")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // not SIGKILL: it may have to remove the portal's screenshot
	_, err = cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimPrefix(strings.TrimSpace(string(exit.Stderr)), "scope: "))
	}
	return "Scope can capture the screen.", err
}

func deletePermission(ctx context.Context) (string, error) {
	return "None is kept.", capture.DeletePermission(ctx)
}

func startStandby(ctx context.Context) (string, error) {
	scopePath, err := installpath.Find(installpath.Scope)
	if err != nil {
		return "", err
	}
	userEntryPath, err := packaging.WriteAutostart(scopePath)
	if err != nil {
		return "", err
	}
	autostartMessage := "Starts at each login."
	if userEntryPath != "" {
		autostartMessage = "Whether it starts at login is up to " + userEntryPath + ", which setup did not write, and has left as it is."
	}
	if !hasDisplay() {
		return autostartMessage, nil
	}
	if !standby.IsRunning() {
		err = startDetachedStandby(ctx, scopePath)
	}
	return "Running. " + autostartMessage, err
}

// startDetachedStandby starts `scope standby` in a new session, so that it outlives the
// terminal, and waits until it is running.
func startDetachedStandby(ctx context.Context, scopePath string) error {
	cmd := exec.Command(scopePath, "standby")
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, standbyTimeout)
	defer cancel()
	go func() {
		_ = cmd.Wait()
		cancel()
	}()
	for ; !standby.IsRunning(); time.Sleep(standbyPollInterval) {
		if ctx.Err() != nil {
			return errors.New("it did not start; run `scope standby` to see why")
		}
	}
	return nil
}

func stopStandby(context.Context) (string, error) {
	err := errors.Join(packaging.RemoveAutostart(), standby.Stop())
	return "Stopped. The autostart entry that setup wrote is removed.", err
}
