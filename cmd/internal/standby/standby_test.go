package standby

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"scope/cmd/internal/exitcode"
)

// TestMain runs the test binary as a fake overlay if it is started as one. The
// server needs its own process, which the protocol signals and kills.
func TestMain(m *testing.M) {
	if slices.Contains(os.Args, overlayFlag) {
		os.Exit(exitcode.Report(runFakeOverlay()))
	}
	os.Exit(m.Run())
}

// runFakeOverlay serves one request, whose first argument selects its behavior.
func runFakeOverlay() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	request, err := Accept(ctx)
	if request == nil {
		return err
	}
	var clientEnv []string
	if err := request.Start(func(env []string) { clientEnv = env }); err != nil {
		return err
	}
	switch request.Args[0] {
	case "echo":
		output := fmt.Sprintf("%q %t %#o", request.Args, slices.Contains(clientEnv, "CLIENT_ONLY=1"), syscall.Umask(0))
		request.Finish(Result{Status: exitcode.Blocked, Output: output, Message: "message"})
	case "large output":
		request.Finish(Result{Output: strings.Repeat("x", largeOutputBytes)})
	case "exit after shown":
		request.NotifyShown()
	case "wait for SIGTERM":
		fmt.Println("started")
		<-ctx.Done()
		request.Finish(Result{Status: exitcode.Canceled, Message: "terminated"})
	}
	return nil
}

// largeOutputBytes exceeds the size of a socket's buffer.
const largeOutputBytes = 4 << 20

type fakeOverlay struct {
	*exec.Cmd
	stdin  io.Closer
	stdout *bufio.Reader
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// setUpRuntimeDir avoids t.TempDir, whose path can be too long for a socket.
func setUpRuntimeDir(t *testing.T) {
	dir := must(os.MkdirTemp("", "standby"))
	t.Cleanup(func() { os.RemoveAll(dir) })
	t.Setenv("XDG_RUNTIME_DIR", dir)
}

// startFakeOverlay returns once the fake overlay is listening.
func startFakeOverlay(t *testing.T) fakeOverlay {
	t.Helper()
	setUpRuntimeDir(t)
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), overlayFlag)
	cmd.Stderr = os.Stderr
	overlay := fakeOverlay{cmd, must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))}
	must(0, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	for deadline := time.Now().Add(20 * time.Second); !isListening(must(getSocketPath())); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the fake overlay is not listening")
		}
	}
	return overlay
}

// isListening does not connect, since the overlay accepts only one connection.
func isListening(socketPath string) bool {
	const listeningFlag = " 00010000 "
	for line := range strings.Lines(string(must(os.ReadFile("/proc/net/unix")))) {
		if strings.Contains(line, listeningFlag) && strings.HasSuffix(line, socketPath+"\n") {
			return true
		}
	}
	return false
}

func (o fakeOverlay) waitUntilStarted() {
	for {
		if line, err := o.stdout.ReadString('\n'); err != nil || line == "started\n" {
			return
		}
	}
}

func TestDispatch_PassesStateAndReturnsResult(t *testing.T) {
	overlay := startFakeOverlay(t)
	t.Setenv("CLIENT_ONLY", "1")
	defer syscall.Umask(syscall.Umask(0o027))
	result, handled := Dispatch(t.Context(), overlay.Path, []string{"echo", "a b"})
	expected := Result{Status: exitcode.Blocked, Output: `["echo" "a b"] true 027`, Message: "message"}
	if !handled || result != expected {
		t.Errorf("got %+v, handled %t; expected %+v", result, handled, expected)
	}
	if output := must(io.ReadAll(overlay.stdout)); len(output) != 1 {
		t.Errorf("the overlay wrote %q for its supervisor, expected one byte", output)
	}
}

func TestDispatch_OutputLargerThanSocketBuffer(t *testing.T) {
	result, handled := Dispatch(t.Context(), startFakeOverlay(t).Path, []string{"large output"})
	if !handled || len(result.Output) != largeOutputBytes {
		t.Errorf("got %d bytes, handled %t; expected %d", len(result.Output), handled, largeOutputBytes)
	}
}

func TestDispatch_FallsBackToColdStart(t *testing.T) {
	for name, setUp := range map[string]func(*testing.T) (overlayPath string){
		"no overlay": func(t *testing.T) string {
			setUpRuntimeDir(t)
			return must(os.Executable())
		},
		"unresponsive overlay": func(t *testing.T) string {
			setUpRuntimeDir(t)
			listener := must(net.Listen("unix", must(getSocketPath())))
			t.Cleanup(func() { listener.Close() })
			return must(os.Executable())
		},
		"different executable": func(t *testing.T) string {
			startFakeOverlay(t)
			path := filepath.Join(t.TempDir(), "scope-overlay")
			must(0, os.WriteFile(path, nil, 0o600))
			return path
		},
		"different startup variable": func(t *testing.T) string {
			t.Setenv("GDK_SCALE", "1")
			overlay := startFakeOverlay(t)
			t.Setenv("GDK_SCALE", "2")
			return overlay.Path
		},
	} {
		t.Run(name, func(t *testing.T) {
			if result, handled := Dispatch(t.Context(), setUp(t), []string{"echo"}); handled {
				t.Errorf("the request was handled, with %+v", result)
			}
		})
	}
}

func TestDispatch_OverlayExitsWithoutResult(t *testing.T) {
	for behavior, expectedHandled := range map[string]bool{"exit before shown": false, "exit after shown": true} {
		t.Run(behavior, func(t *testing.T) {
			result, handled := Dispatch(t.Context(), startFakeOverlay(t).Path, []string{behavior})
			if handled != expectedHandled || result.Status != exitcode.Failed {
				t.Errorf("got %+v, handled %t; expected a failure, handled %t", result, handled, expectedHandled)
			}
		})
	}
}

func TestDispatch_CancelTerminatesOverlay(t *testing.T) {
	overlay := startFakeOverlay(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		overlay.waitUntilStarted()
		cancel()
	}()
	result, handled := Dispatch(ctx, overlay.Path, []string{"wait for SIGTERM"})
	if expected := (Result{Status: exitcode.Canceled, Message: "terminated"}); !handled || result != expected {
		t.Errorf("got %+v, handled %t; expected %+v", result, handled, expected)
	}
}

func TestRequestStart_DisconnectKillsOverlay(t *testing.T) {
	overlay := startFakeOverlay(t)
	conn := must(net.Dial("unix", must(getSocketPath())))
	must(0, json.NewEncoder(conn).Encode(requestMessage{Overlay: getFileID(overlay.Path), Args: []string{"wait for SIGTERM"}, Env: os.Environ()}))
	must(0, json.NewDecoder(conn).Decode(new(replyMessage)))
	conn.Close()
	defer time.AfterFunc(20*time.Second, func() { _ = overlay.Process.Signal(syscall.SIGTERM) }).Stop()
	_ = overlay.Wait()
	if status := overlay.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGKILL {
		t.Errorf("the overlay ended with %v, expected SIGKILL", overlay.ProcessState)
	}
}

func TestAccept_ReturnsAtEOFOnStdin(t *testing.T) {
	overlay := startFakeOverlay(t)
	overlay.stdin.Close()
	output := must(io.ReadAll(overlay.stdout))
	if err := overlay.Wait(); err != nil || len(output) != 0 {
		t.Errorf("the overlay ended with %v and wrote %q, expected success and no output", err, output)
	}
}
