// Scope searches the web for whatever you draw around on the screen.
//
// This program is static and links no GTK, so it starts quickly. With no subcommand it
// executes scope-overlay, or dispatches to a standby instance. It is also the init process
// of each sandbox and the reaper of each session.
package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"scope/cmd/internal/trace"
	"scope/launcher/desktopenv"

	"github.com/spf13/cobra"

	"scope/bwrap"
	"scope/bwrap/coredump"
	"scope/cmd/internal/exitcode"
	"scope/session"
	"scope/session/runtimedir"
	"scope/session/services"
	"scope/session/settings"
	"scope/ui/clipboard"
)

// version is set by the Makefile.
var version = "unknown"

func main() {
	coredump.Disable()
	if len(os.Args) > 1 {
		switch os.Args[1] {
		case bwrap.InitCommand:
			os.Exit(exitcode.Report(bwrap.RunInit(os.Args[2:])))
		case runtimedir.ReaperCommand:
			os.Exit(exitcode.Report(runtimedir.RunReaper(os.Args[2:])))
		case clipboard.ServerCommand:
			os.Exit(exitcode.Report(clipboard.RunServer(os.Args[2:])))
		}
	}
	trace.Start()
	_ = desktopenv.SetSessionBusAddress() // before the overlay has threads; the preflight reports a missing bus
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	command, err := newRootCommand().ExecuteContextC(ctx)
	if _, isRunError := errors.AsType[runError](err); err != nil && !isRunError {
		err = newUsageError(err, command)
	}
	os.Exit(exitcode.Report(err))
}

func newRootCommand() *cobra.Command {
	root := newOverlayCommand()
	root.Version, root.SilenceErrors, root.SilenceUsage = version, true, true
	root.AddCommand(newStandbyCommand())
	root.AddCommand(newSearchCommand(), newMaskCommand(), newTextCommand(), newPreflightCommand(), newLoginCommand(), newLogoutCommand(), newSetupCommand())
	return root
}

// newRunE adapts action to cobra's RunE. It wraps the action's error in a runError.
func newRunE(action func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := action(command.Context(), args); err != nil {
			return runError{err}
		}
		return nil
	}
}

// A runError is an error from a command's action, as opposed to a usage error from cobra.
type runError struct{ error }

func (e runError) Unwrap() error { return e.error }

// withServices loads the settings, calls action with services built from them, and closes the services.
func withServices(ctx context.Context, action func(*services.Services, settings.Settings) error) error {
	config, err := settings.Load()
	if err != nil {
		return newInputError(err)
	}
	scopePath, err := os.Executable()
	if err != nil {
		return err
	}
	backend := services.New(config, scopePath)
	defer backend.Close()
	err = action(backend, config)
	return cmp.Or(ctx.Err(), err)
}

// waitForState returns the first state for which isDone is true, or context.Canceled if the session ends first.
func waitForState(s *session.Session, isDone func(session.State) bool) (session.State, error) {
	for {
		state := s.State()
		if state.Stage == session.Ended {
			return state, context.Canceled
		}
		if isDone(state) {
			return state, nil
		}
		<-s.Changed()
	}
}
