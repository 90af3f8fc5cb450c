package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"scope/launcher"
	"scope/launcher/answer"
	"scope/session"
	"scope/session/services"
	"scope/session/settings"
)

func newSearchCommand() *cobra.Command {
	command := &cobra.Command{Use: "search IMAGE", Short: "Search the web for a picture, or a part of it", Args: cobra.ExactArgs(1)}
	lasso := addLassoFlag(command)
	question := command.Flags().StringP("question", "q", session.DefaultQuestion, "the `TEXT` to ask")
	asJSON := command.Flags().Bool("json", false, "print one JSON object")
	allowSecrets := command.Flags().Bool("allow-secrets", false, "send without checking for secrets")

	command.RunE = newRunE(func(ctx context.Context, args []string) error {
		if userError := launcher.CheckQuestion(*question); userError != nil {
			return newInputError(userError)
		}
		return withServices(ctx, func(backend *services.Services, config settings.Settings) error {
			s := backend.NewSession(ctx, session.Options{AllowSecrets: *allowSecrets})
			defer s.Close()
			s.Prestart() // Codex and Tesseract start while the image is decoded
			if !*allowSecrets {
				backend.OCR.Prestart(ctx)
			}
			if err := lasso.selectInSession(ctx, s, backend, args[0]); err != nil {
				return err
			}
			s.Ask(*question)
			if err := waitForGuard(s, time.Duration(config.TimeoutSeconds)*time.Second); err != nil {
				return err
			}
			return printAnswer(s, *asJSON)
		})
	})
	return command
}

// printAnswer streams the answer if stdout is a terminal, and otherwise prints only the final answer.
func printAnswer(s *session.Session, asJSON bool) error {
	printer := progressPrinter{statusOutput: discardUnlessTerminal(os.Stderr), answerOutput: discardUnlessTerminal(os.Stdout)}
	if asJSON {
		printer.answerOutput = io.Discard
	}
	state, err := waitForState(s, func(state session.State) bool {
		if state.Stage == session.Searching {
			printer.update(state.Turn.Progress)
		}
		return state.Stage != session.Searching
	})
	err = cmp.Or(err, state.Turn.Failure)
	if err != nil {
		printer.endLine()
		return err
	}
	result := state.Turn.History[0].Answer
	rest := printer.finish(result.Text)
	if asJSON {
		return printJSON(result)
	}
	_, err = fmt.Print(rest, formatAnswerFooter(result))
	return err
}

// formatAnswerFooter returns the sources and notes that follow an answer's text.
func formatAnswerFooter(result answer.Answer) string {
	var text strings.Builder
	if len(result.Sources) > 0 {
		fmt.Fprintln(&text, "\nSources:")
	}
	for i, source := range result.Sources {
		note := ""
		if source.Unlisted {
			note = ", " + answer.UnlistedNote
		}
		fmt.Fprintf(&text, "%2d. %s (%s%s)\n    %s\n", i+1, source.Title, source.Host(), note, source.URL())
	}
	if len(result.Uncited) > 0 {
		fmt.Fprintln(&text, "\n"+answer.UncitedHeading+":")
	}
	for _, page := range result.Uncited {
		fmt.Fprintf(&text, "  - %s (%s)\n    %s\n", page.Title, page.Host(), page.URL())
	}
	notes := result.Notes
	if !result.Searched {
		notes = append([]string{answer.UnsearchedNote}, notes...)
	}
	if len(notes) > 0 {
		fmt.Fprintln(&text, "\n"+strings.Join(notes, "\n"))
	}
	return text.String()
}
