// Package clipboard puts text or an image on the clipboard, until something
// else is copied.
//
// A clipboard on Linux stores no data: it refers to an owner process, which sends
// the data at each paste. So [Copy] starts a server process, which outlives Scope:
//
//	Copy ── content, through a pipe ──▶ scope __clipboard ◀── each paste
//	     ◀── "" or an error message ───    (RunServer)
//
// The server has the content and the environment variables of the display, and
// nothing else of the session. It exits when something else is copied, or the
// display closes. It needs no window and no focus, never reads the clipboard, and
// never accesses the primary selection.
//
//	X11                     owns CLIPBOARD, as the ICCCM describes
//	wlroots, KDE and others ext-data-control, or wlr-data-control
//	GNOME                   the clipboard of Mutter's remote desktop interface
//
// The caller must check that the user allows copying.
package clipboard

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"scope/launcher/sanitize"
)

// copyTimeout bounds the wait for the server to become the clipboard's owner.
const copyTimeout = 5 * time.Second

// Content is what can be pasted: text, an image, or both.
type Content struct {
	Text string
	PNG  []byte
	// Secret asks clipboard managers to keep the content out of their history.
	Secret bool
}

// Copy returns once content can be pasted. scopePath is the executable that runs
// [RunServer]. ctx bounds only this call, not the server's lifetime.
// content.Text is sanitized with [sanitize.Verbatim].
func Copy(ctx context.Context, scopePath string, content Content) error {
	content.Text = sanitize.Verbatim(content.Text)
	if content.Text == "" && len(content.PNG) == 0 {
		return errors.New("there is nothing to copy")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, copyTimeout, errors.New("the desktop did not answer"))
	defer cancel()
	if err := startServer(ctx, scopePath, content); err != nil {
		return fmt.Errorf("cannot copy: %w", err)
	}
	return nil
}

func startServer(ctx context.Context, scopePath string, content Content) error {
	server := exec.Command(scopePath, ServerCommand)
	server.Dir = "/"
	server.Env = getDisplayEnvironment()
	server.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	request, errRequest := server.StdinPipe()
	reply, errReply := server.StdoutPipe()
	if err := errors.Join(errRequest, errReply, server.Start()); err != nil {
		return err
	}
	defer func() {
		reply.Close()
		go func() { _ = server.Wait() }()
	}()

	stopKillOnCancel := context.AfterFunc(ctx, func() { _ = server.Process.Kill() })
	err := sendContent(content, request, reply)
	if !stopKillOnCancel() {
		return context.Cause(ctx)
	}
	return err
}

// sendContent writes content to request, and returns the error that the server writes to reply, if any.
func sendContent(content Content, request io.WriteCloser, reply io.Reader) error {
	errSend := writeContent(request, content)
	request.Close()
	var errorMessage string
	if err := errors.Join(errSend, json.NewDecoder(reply).Decode(&errorMessage)); err != nil {
		return errors.New("the clipboard server exited during startup")
	}
	if errorMessage != "" {
		return errors.New(errorMessage)
	}
	return nil
}

// A contentHeader is sent as JSON. The raw PNG bytes follow it, since they would be slow to encode as JSON.
type contentHeader struct {
	Text     string
	Secret   bool
	PNGBytes uint32
}

func writeContent(w io.Writer, content Content) error {
	encoded, err := json.Marshal(contentHeader{content.Text, content.Secret, uint32(len(content.PNG))})
	if err != nil {
		return err
	}
	_, err = io.Copy(w, io.MultiReader(bytes.NewReader(encoded), bytes.NewReader(content.PNG)))
	return err
}

func readContent(r io.Reader) (Content, error) {
	var header contentHeader
	decoder := json.NewDecoder(r)
	if err := decoder.Decode(&header); err != nil {
		return Content{}, err
	}
	content := Content{Text: header.Text, Secret: header.Secret, PNG: make([]byte, header.PNGBytes)}
	_, err := io.ReadFull(io.MultiReader(decoder.Buffered(), r), content.PNG)
	return content, err
}

// getDisplayEnvironment returns only the variables that are needed to connect to the display.
func getDisplayEnvironment() []string {
	// The default XAUTHORITY is explicit, so that the server needs no HOME. A later entry overrides it.
	env := []string{"XAUTHORITY=" + filepath.Join(os.Getenv("HOME"), ".Xauthority")}
	for _, name := range []string{"DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"} {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}
