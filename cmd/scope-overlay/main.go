// Scope-overlay is the part of Scope that links GTK. Users run scope, which executes this
// program or dispatches to a standby instance of it.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"golang.org/x/term"

	"scope/bwrap/coredump"
	"scope/cmd/internal/cli"
	"scope/cmd/internal/environ"
	"scope/cmd/internal/exitcode"
	"scope/cmd/internal/standby"
	"scope/cmd/internal/trace"
	"scope/mask/heif"
	"scope/mask/heif/libheif"
	"scope/mask/imagefile"
	"scope/packaging/installpath"
	"scope/session"
	"scope/session/services"
	"scope/session/settings"
	"scope/ui"
	"scope/ui/component"
	"scope/ui/sessionbus"
)

// An invocation holds the options that the scope command passes for one session.
type invocation struct {
	imagePath        *string
	textOnly, asJSON bool
	notifyShown      func()
}

func main() {
	coredump.Disable()
	if len(os.Args) > 1 && os.Args[1] == heif.DecoderCommand {
		os.Exit(libheif.Main(os.Args[2:]))
	}
	trace.Start()
	inv := invocation{notifyShown: func() {}}
	flag.Func("image", "select from a `file` in place of the screen", func(path string) error {
		inv.imagePath = &path
		return nil
	})
	flag.BoolVar(&inv.textOnly, "text", false, "print the selection's text, and exit")
	flag.BoolVar(&inv.asJSON, "json", false, "print it as JSON")
	isStandby := flag.Bool("standby", false, "wait for a request from scope")
	requestPermission := flag.Bool("permission", false, "obtain the screen permission, and exit")
	flag.Parse()

	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	switch {
	case *requestPermission:
		os.Exit(exitcode.Report(ui.ObtainPermission(ctx)))
	case *isStandby:
		os.Exit(exitcode.Report(inv.serveStandbyRequest(ctx)))
	}
	os.Exit(inv.runAndReport(ctx).Report())
}

// serveStandbyRequest preloads GTK, waits for one request, and runs its session.
func (inv *invocation) serveStandbyRequest(ctx context.Context) error {
	var request *standby.Request
	var acceptErr error
	err := ui.RunStandby(func() { request, acceptErr = standby.Accept(ctx) })
	if request == nil {
		return cmp.Or(err, acceptErr)
	}
	if err := cmp.Or(flag.CommandLine.Parse(request.Args), request.Start(environ.Replace)); err != nil {
		return err
	}
	inv.notifyShown = request.NotifyShown
	request.Finish(inv.runAndReport(ctx))
	return nil
}

// runAndReport runs the session and returns its result. If stderr is not a terminal, it
// also shows a failure as a desktop notification.
func (inv *invocation) runAndReport(ctx context.Context) (result standby.Result) {
	finalState, err := inv.runSession(ctx)
	if err == nil && inv.textOnly && finalState.Selection.OCR.Ended {
		result.Output, err = cli.FormatText(finalState, inv.asJSON)
	}
	result.Status, result.Message = exitcode.Classify(err)
	if result.Message != "" && result.Status != exitcode.OK && !term.IsTerminal(int(os.Stderr.Fd())) {
		sessionbus.Notify("Scope could not start", result.Message)
	}
	return result
}

func (inv *invocation) runSession(ctx context.Context) (finalState session.State, err error) {
	config, err := settings.Load()
	if err != nil {
		return finalState, exitcode.Error{Status: exitcode.BadInput, Cause: err}
	}
	options := ui.Options{TextOnly: inv.textOnly, OnShown: inv.onShown, OnHang: func() { os.Exit(exitcode.Canceled) }}
	scopePath, err := installpath.Find(installpath.Scope)
	if err != nil {
		return finalState, err
	}
	backend := services.New(config, scopePath)
	defer backend.Close()
	if inv.imagePath != nil {
		err := cli.ReadInput(ctx, func() (err error) {
			options.Image, err = imagefile.Load(*inv.imagePath, heif.Decoder{NewRunner: backend.Launcher.NewRunner})
			return err
		})
		if err != nil {
			return finalState, err
		}
	}
	s := backend.NewSession(ctx, session.Options{})
	defer s.Close()
	options.Deps = component.Deps{Session: s, Settings: &config, ScopePath: scopePath}
	finalState, err = ui.Run(ctx, options)
	return finalState, attachExitStatus(err)
}

// onShown notifies a standby client, and makes garbage collection more frequent. The heap
// is mostly pixels, which the collector does not scan.
func (inv *invocation) onShown() {
	inv.notifyShown()
	debug.SetGCPercent(25)
}

func attachExitStatus(err error) error {
	if _, ok := errors.AsType[ui.ScreenError](err); ok {
		return exitcode.Error{Status: exitcode.NotReady, Cause: err}
	}
	if _, ok := errors.AsType[ui.ShownError](err); ok {
		code, _ := exitcode.Classify(err)
		return exitcode.Error{Status: code}
	}
	return err
}
