package main

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"scope/cmd/internal/exitcode"
	"scope/cmd/internal/standby"
	"scope/cmd/internal/trace"
	"scope/packaging/installpath"
)

const maxDelaySeconds = 600

func newOverlayCommand() *cobra.Command {
	command := &cobra.Command{Use: "scope", Short: "Draw around anything on the screen, and get an answer with sources"}
	delay := command.Flags().Float64("delay", 0, "wait `SECONDS` before freezing the screen, to open a menu")
	imagePath := command.Flags().String("image", "", "select from a `FILE` in place of the screen")

	command.RunE = newRunE(func(ctx context.Context, _ []string) error {
		if valid := *delay >= 0 && *delay <= maxDelaySeconds; !valid {
			return newInputError(errors.New("--delay must be from 0 to 600 seconds"))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Duration(*delay * float64(time.Second))):
		}
		if command.Flags().Changed("image") {
			return execOverlay("--image", *imagePath) // a relative path, or stdin, is valid only in this process
		}
		return openOverlay(ctx)
	})
	return command
}

// openOverlay dispatches args to the standby overlay, or else replaces this process with scope-overlay.
func openOverlay(ctx context.Context, args ...string) error {
	if trace.IsEnabled() { // the standby overlay has another stderr
		return execOverlay(args...)
	}
	overlayPath, err := installpath.Find(installpath.Overlay)
	if err != nil {
		return err
	}
	result, handled := standby.Dispatch(ctx, overlayPath, args)
	if !handled {
		return execOverlay(args...)
	}
	return exitcode.Error{Status: result.Report()}
}

func execOverlay(args ...string) error {
	overlayPath, err := installpath.Find(installpath.Overlay)
	if err != nil {
		return err
	}
	return syscall.Exec(overlayPath, append([]string{overlayPath}, args...), os.Environ())
}

func newStandbyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "standby", Short: "Keep the next overlay ready; runs in the foreground", Args: cobra.NoArgs,
		RunE: newRunE(func(ctx context.Context, _ []string) error {
			overlayPath, err := installpath.Find(installpath.Overlay)
			if err != nil {
				return err
			}
			return standby.Supervise(ctx, overlayPath)
		}),
	}
}
