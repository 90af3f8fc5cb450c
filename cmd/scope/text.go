package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"scope/cmd/internal/cli"
	"scope/session"
	"scope/session/services"
	"scope/session/settings"
)

func newTextCommand() *cobra.Command {
	command := &cobra.Command{Use: "text [IMAGE]", Short: "Read text and codes on this machine, from a file or the screen", Args: cobra.MaximumNArgs(1)}
	lasso := addLassoFlag(command)
	asJSON := command.Flags().Bool("json", false, "print one JSON object, with the box of each word")

	command.RunE = newRunE(func(ctx context.Context, args []string) error {
		switch {
		case len(args) == 1:
			return printFileText(ctx, args[0], lasso, *asJSON)
		case lasso.points != nil:
			return newInputError(errors.New("--lasso needs an IMAGE; leave it out to draw on the screen"))
		}
		return openOverlay(ctx, "--text", fmt.Sprint("--json=", *asJSON))
	})
	return command
}

func printFileText(ctx context.Context, path string, lasso *lassoFlag, asJSON bool) error {
	return withServices(ctx, func(backend *services.Services, _ settings.Settings) error {
		s := backend.NewSession(ctx, session.Options{})
		defer s.Close()
		backend.OCR.Prestart(ctx)
		if err := lasso.selectInSession(ctx, s, backend, path); err != nil {
			return err
		}
		state, err := waitForState(s, func(state session.State) bool { return state.Selection.OCR.Ended })
		if err != nil {
			return err
		}
		output, userError := cli.FormatText(state, asJSON)
		if output == "" && userError == nil {
			printProgress("No text or code was found.")
		}
		_, err = fmt.Print(output)
		return cmp.Or(err, userError)
	})
}
