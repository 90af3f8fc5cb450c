package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"scope/session/services"
	"scope/session/settings"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

func newMaskCommand() *cobra.Command {
	command := &cobra.Command{Use: "mask IMAGE --lasso POINTS -o FILE", Short: "Write the PNG that a search would send", Args: cobra.ExactArgs(1)}
	lasso := addLassoFlag(command)
	output := command.Flags().StringP("output", "o", "", "the `FILE` to write, or - for standard output")
	cobra.CheckErr(command.MarkFlagRequired("output"))

	command.RunE = newRunE(func(ctx context.Context, args []string) error {
		scopePath, err := os.Executable()
		if err != nil {
			return err
		}
		backend := services.New(settings.Settings{}, scopePath) // only for the HEIF sandbox, which uses no setting
		defer backend.Close()
		selection, err := lasso.maskFile(ctx, backend, args[0])
		if err != nil {
			return err
		}
		png, err := selection.PNG()
		if err != nil {
			return err
		}
		if err := writeOutput(*output, png); err != nil {
			return newInputError(fmt.Errorf("cannot write %q: %w; choose another place with -o", *output, err))
		}
		return nil
	})
	return command
}

// writeOutput writes png to path, or to stdout if path is "-". It replaces a regular file
// atomically, since that may be the input file.
func writeOutput(path string, png []byte) error {
	if path == "-" {
		if term.IsTerminal(int(os.Stdout.Fd())) {
			return errors.New("it is a terminal")
		}
		_, err := os.Stdout.Write(png)
		return err
	}
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() { // a new file, a symbolic link or a device
		return os.WriteFile(path, png, 0o600)
	}
	return renameio.WriteFile(path, png, 0o600)
}
