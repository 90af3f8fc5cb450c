package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"scope/cmd/internal/exitcode"
	"scope/launcher/blocking"
	"scope/launcher/preflight"
	"scope/launcher/sanitize"
	"scope/session/services"
	"scope/session/settings"
	"scope/ui/capture"
)

// A preflightReport extends the launcher's report. Capture is informational: only the
// overlay needs it, so it does not affect Ready.
type preflightReport struct {
	preflight.Report
	Capture string      `json:"capture"`
	Live    *liveReport `json:"live,omitempty"`
}

func newPreflightCommand() *cobra.Command {
	command := &cobra.Command{Use: "preflight", Short: "Check all that a search needs, and say how to fix it", Args: cobra.NoArgs}
	asJSON := command.Flags().Bool("json", false, "print one JSON object")
	live := command.Flags().Bool("live", false, "then run one real search, on a picture that Scope draws")

	command.RunE = newRunE(func(ctx context.Context, _ []string) error {
		return withServices(ctx, func(backend *services.Services, _ settings.Settings) (err error) {
			captureBackend := make(chan string, 1)
			go func() { captureBackend <- describeCaptureBackend(ctx) }()
			ocrCheck := make(chan preflight.Check, 1)
			go func() { ocrCheck <- checkOCR(ctx, backend) }()
			stopWatching := backend.Launcher.WatchAudit(func() { printProgress(auditMessage) })
			report := preflightReport{Report: backend.Launcher.Preflight(ctx), Capture: <-captureBackend}
			stopWatching()
			report.addCheck(<-ocrCheck)
			if *live && report.Ready {
				printProgress("Searching")
				report.Live, err = runLiveSearch(ctx, backend.Launcher)
			}
			switch {
			case ctx.Err() != nil || err != nil:
			case *asJSON:
				err = printJSON(report)
			default:
				err = report.printTable()
			}
			return cmp.Or(err, report.exitError())
		})
	})
	return command
}

func (r preflightReport) exitError() error {
	switch {
	case !r.Ready:
		return exitcode.Error{Status: exitcode.NotReady}
	case r.Live != nil && !r.Live.Passed:
		return exitcode.Error{Status: exitcode.Failed}
	}
	return nil
}

func (r *preflightReport) addCheck(check preflight.Check) {
	r.Checks = append(r.Checks, check)
	r.Ready = r.Ready && check.OK
}

func checkOCR(ctx context.Context, backend *services.Services) preflight.Check {
	waitCtx, cancelWait := context.WithTimeout(ctx, preflight.Timeout+time.Second)
	defer cancelWait()
	ctx, cancel := context.WithTimeout(ctx, preflight.Timeout)
	defer cancel()
	check, err := blocking.Call(waitCtx, func() (preflight.Check, error) { return backend.CheckOCR(ctx), nil })
	if err != nil { // the sandbox hangs, which another check reports
		return preflight.Check{Name: "text reader"}
	}
	return check
}

func describeCaptureBackend(ctx context.Context) string {
	captureBackend, err := capture.DetectBackend(ctx)
	if err != nil {
		return "none: " + err.Error()
	}
	return captureBackend
}

func (r preflightReport) printTable() error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	printRow := func(status, name, text string) {
		fmt.Fprintf(table, "%s\t%s\t%s\n", status, name, sanitize.Line(text, 4<<10))
	}
	printChecks := func(checks []preflight.Check) {
		for _, check := range checks {
			switch {
			case check.OK:
				printRow("ok", check.Name, check.Detail)
			case check.Error != nil:
				printRow("FAIL", check.Name, check.Cause)
				printRow("", "", check.Fix)
			default:
				printRow("-", check.Name, "not checked")
			}
		}
	}
	printChecks(r.Checks)
	printRow("", "screen capture", r.Capture)
	if r.Access != nil {
		printRow("", "sandbox sees", strings.Join(r.Access.MountedPaths, ", ")+", and the access token")
		printRow("", "sandbox reaches", strings.Join(r.Access.AllowedHosts, ", "))
		printRow("", "model", cmp.Or(r.Model, "Codex's default"))
		printRow("", "model can call", strings.Join(r.Access.Tools, ", "))
		printRow("", "answers", map[bool]string{true: "stream", false: "will not stream with this Codex, and show when complete"}[r.Streams])
	}
	if r.Live != nil {
		printChecks(r.Live.Checks)
		for _, note := range r.Live.Notes {
			printRow("", "", note)
		}
	}
	return table.Flush()
}
