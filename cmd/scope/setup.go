package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"scope/cmd/internal/exitcode"
	"scope/launcher/codex/install"
	"scope/packaging/hotkey"
)

// A setupStep is one part of `scope setup`. apply and undo are idempotent, and return a message for the user.
type setupStep struct {
	name        string
	apply, undo func(context.Context) (string, error)
}

func newSetupCommand() *cobra.Command {
	command := &cobra.Command{Use: "setup", Short: "Set up the hotkey, the screen permission and standby", Args: cobra.NoArgs}
	undo := command.Flags().Bool("undo", false, "reverse the set-up")
	onlyCodex := command.Flags().Bool("codex", false, "only install Codex "+install.TestedVersion+", for Scope's own use")
	keys := command.Flags().String("hotkey", "", "the `KEYS` to bind (default: those that Scope has, or "+hotkey.Default.String()+")")
	command.MarkFlagsMutuallyExclusive("hotkey", "undo")
	command.MarkFlagsMutuallyExclusive("hotkey", "codex")

	command.RunE = newRunE(func(ctx context.Context, _ []string) (err error) {
		var key hotkey.Key
		if command.Flags().Changed("hotkey") {
			key, err = hotkey.Parse(*keys)
			if err != nil {
				return newInputError(err)
			}
		}
		if *onlyCodex {
			return runSteps(ctx, *undo, setupStep{"Codex", installCodex, uninstallCodex})
		}
		return runSteps(ctx, *undo, newDesktopSteps(key)...)
	})
	return command
}

// runSteps applies steps, or undoes them in reverse order. It continues after a failure,
// so that a hotkey conflict does not prevent the other steps.
func runSteps(ctx context.Context, undo bool, steps ...setupStep) (exitErr error) {
	if undo {
		slices.Reverse(steps)
	}
	for _, step := range steps {
		action := step.apply
		if undo {
			action = step.undo
		}
		message, err := action(ctx)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			exitcode.Warn(step.name + ": " + err.Error())
			exitErr = exitcode.Error{Status: exitcode.Failed}
		default:
			fmt.Printf("%s: %s\n", step.name, message)
		}
	}
	return exitErr
}

func installCodex(ctx context.Context) (string, error) {
	printProgress("Fetching Codex " + install.TestedVersion + " from npm, about 150 MB")
	path, err := install.Install(ctx, func(int64, int64) {})
	if err != nil {
		return "", fmt.Errorf("nothing was installed: %w; check the connection, and run this again", err)
	}
	return "Scope has its own " + install.TestedVersion + ", at " + path, nil
}

func uninstallCodex(context.Context) (string, error) {
	return "Scope's own copy is removed.", install.Uninstall()
}
