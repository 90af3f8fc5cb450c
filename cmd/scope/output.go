package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"scope/cmd/internal/exitcode"
	"scope/launcher/sanitize"
)

// Results go to stdout, and everything else to stderr. Progress is printed only to a
// terminal. An error names its cause and the next step, and never contains a question, an
// answer or a secret. Untrusted text goes through package sanitize.

func newInputError(cause error) error { return exitcode.Error{Status: exitcode.BadInput, Cause: cause} }

func newUsageError(cause error, command *cobra.Command) error {
	return newInputError(fmt.Errorf("%w\n  Run `%s --help`", cause, command.CommandPath()))
}

func printProgress(message string) {
	fmt.Fprintln(discardUnlessTerminal(os.Stderr), "·", sanitize.Sanitize(message))
}

func discardUnlessTerminal(file *os.File) io.Writer {
	if term.IsTerminal(int(file.Fd())) {
		return file
	}
	return io.Discard
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
