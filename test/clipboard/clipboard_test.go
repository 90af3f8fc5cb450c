//go:build integration

// Package clipboard tests copying on real desktops, with the tools that users paste with.
package clipboard

import (
	"context"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"image"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jezek/xgb/xproto"

	"scope/test/testenv"
	"scope/ui/clipboard"
)

// With copyCommand as its argument, the test binary copies the Content on its stdin and exits, as Scope does.
const copyCommand = "copy"

const secretHint = "x-kde-passwordManagerHint"

func TestMain(m *testing.M) {
	if !slices.Equal(os.Args[1:], []string{copyCommand}) {
		testenv.Main(m)
		return
	}
	var content clipboard.Content
	testenv.Check(gob.NewDecoder(os.Stdin).Decode(&content))
	if err := clipboard.Copy(context.Background(), testenv.Bin+"/scope", content); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func newCopyProcess(env *testenv.Env, content clipboard.Content) *testenv.Process {
	var input strings.Builder
	testenv.Check(gob.NewEncoder(&input).Encode(content))
	p := env.Command(testenv.Self, copyCommand)
	p.Stdin = strings.NewReader(input.String())
	return p
}

// clipboardTools holds the command lines of the clipboard tools for one display protocol.
type clipboardTools struct {
	paste, pastePrimary, formats, copy, copyPrimary []string
}

var (
	xclip = clipboardTools{
		paste: []string{"xclip", "-selection", "clipboard", "-o"}, pastePrimary: []string{"xclip", "-o"},
		copy: []string{"xclip", "-selection", "clipboard"}, copyPrimary: []string{"xclip"},
		formats: []string{"xclip", "-selection", "clipboard", "-o", "-t", "TARGETS"},
	}
	wlClipboard = clipboardTools{
		paste: []string{"wl-paste", "-n"}, pastePrimary: []string{"wl-paste", "-n", "--primary"},
		copy: []string{"wl-copy"}, copyPrimary: []string{"wl-copy", "--primary"},
		formats: []string{"wl-paste", "--list-types"},
	}
)

type fixture struct {
	*testenv.Desktop
	clipboardTools
}

func (f fixture) newProcess(args []string, extraArgs ...string) *testenv.Process {
	return f.Command(args[0], slices.Concat(args[1:], extraArgs)...)
}

func (f fixture) expectPaste(expected string, options ...string) {
	f.T.Helper()
	if actual := f.newProcess(f.paste, options...).ExpectExit(0); actual != expected {
		f.T.Errorf("pasting %v gave %d bytes, %.40q; expected %d, %.40q", options, len(actual), actual, len(expected), expected)
	}
}

func (f fixture) listFormats() []string { return strings.Fields(f.newProcess(f.formats).ExpectExit(0)) }

// copyWithTool copies text with copyArgs, and waits until pasteArgs returns it.
func (f fixture) copyWithTool(copyArgs, pasteArgs []string, text string) {
	other := f.newProcess(copyArgs)
	other.Stdin = strings.NewReader(text)
	other.ExpectExit(0) // before any paste, which on GNOME would take the focus that wl-copy needs
	f.Env.WaitUntil("the other program's copy", func() bool {
		paste := f.newProcess(pasteArgs)
		return paste.WaitForExit() == 0 && paste.Out.String() == text
	})
}

func waitForServerCount(env *testenv.Env, count int) {
	env.T.Helper()
	env.WaitUntil(fmt.Sprint(count, " clipboard servers"), func() bool { return len(testenv.FindProcesses("scope")) == count })
}

func generateRandomBytes(length int) []byte {
	data := make([]byte, length)
	testenv.Must(rand.NewChaCha8([32]byte{}).Read(data))
	return data
}

func (f fixture) checkCopyAndPaste() {
	t := f.T
	if f.copyPrimary != nil {
		f.copyWithTool(f.copyPrimary, f.pastePrimary, "highlighted")
	}

	const text = "Grüße, 世界\n\tsecond line 👩\u200d💻"
	newCopyProcess(f.Env, clipboard.Content{Text: "\n\u200b\x1b" + text + "\u2060\n"}).ExpectExit(0)
	f.expectPaste(text)
	for _, format := range []string{"text/plain;charset=utf-8", "text/plain", "UTF8_STRING"} {
		f.expectPaste(text, "-t", format)
	}
	if formats := f.listFormats(); slices.Contains(formats, secretHint) || slices.Contains(formats, "image/png") {
		t.Errorf("plain text is offered as %v", formats)
	}

	newCopyProcess(f.Env, clipboard.Content{Text: "hunter2", Secret: true}).ExpectExit(0)
	f.expectPaste("hunter2")
	f.expectPaste("secret", "-t", secretHint)
	if formats := f.listFormats(); !slices.Contains(formats, secretHint) {
		t.Errorf("a secret is offered as %v", formats)
	}
	waitForServerCount(f.Env, 1)

	img := generateRandomBytes(20 << 20)
	newCopyProcess(f.Env, clipboard.Content{PNG: img}).ExpectExit(0)
	f.abortPaste()
	f.expectPaste(string(img), "-t", "image/png")
	if formats := f.listFormats(); slices.Contains(formats, "text/plain") {
		t.Errorf("an image is offered as %v", formats)
	}

	if f.copyPrimary != nil {
		f.newProcess(f.pastePrimary).ExpectExit(0, "highlighted")
	}
	f.copyWithTool(f.copy, f.paste, "something else")
	waitForServerCount(f.Env, 0)

	newCopyProcess(f.Env, clipboard.Content{Text: text}).ExpectExit(0)
	waitForServerCount(f.Env, 1)
	f.stopDisplay()
	waitForServerCount(f.Env, 0)
}

// abortPaste reads the first byte of the image, and closes the pipe.
func (f fixture) abortPaste() {
	f.Run("sh", slices.Concat([]string{"-c", `"$@" | head -c 1`, "sh"}, f.paste, []string{"-t", "image/png"})...)
}

func (f fixture) stopDisplay() {
	testenv.Check(f.Server.Process.Signal(os.Interrupt))
	f.Server.WaitForExit()
}

func newWallpaper() *image.NRGBA { return testenv.NewPatternImage(image.Pt(800, 600)) }

func TestCopy_X11(t *testing.T) {
	fixture{testenv.NewSignedOut(t).StartX11(newWallpaper()), xclip}.checkCopyAndPaste()
}

func TestCopy_Sway(t *testing.T) {
	fixture{testenv.NewSignedOut(t).StartSway("", testenv.Monitor{Image: newWallpaper()}), wlClipboard}.checkCopyAndPaste()
}

func TestDesktopGNOME(t *testing.T) {
	fixture{testenv.NewSignedOut(t).StartGNOME(newWallpaper(), 1), wlClipboard}.checkCopyAndPaste()
}

// The sway of Debian testing has ext-data-control, which is preferred to wlr-data-control.
func TestDesktopCurrentSway(t *testing.T) { testenv.InTestingRoot(t, func() { TestCopy_Sway(t) }) }

func TestDesktopCurrentGNOME(t *testing.T) { testenv.InTestingRoot(t, func() { TestDesktopGNOME(t) }) }

func TestDesktopKDE(t *testing.T) {
	f := fixture{testenv.NewSignedOut(t).StartKDE(newWallpaper()), wlClipboard}
	f.copyPrimary = nil // wl-copy 2.1 cannot set it on KWin 5.27
	f.checkCopyAndPaste()
}

func TestCopy_X11ChunkBoundariesAndLegacyTargets(t *testing.T) {
	f := fixture{testenv.NewSignedOut(t).StartX11(newWallpaper()), xclip}
	for _, length := range []int{1, 128 << 10, 128<<10 + 1, 256 << 10} {
		text := strings.Repeat("x", length)
		newCopyProcess(f.Env, clipboard.Content{Text: text}).ExpectExit(0)
		f.expectPaste(text)
	}
	newCopyProcess(f.Env, clipboard.Content{Text: "é世"}).ExpectExit(0)
	f.expectPaste("\xe9?", "-t", "STRING")
	f.expectPaste("é世", "-t", "TEXT")
	f.newProcess(f.paste, "-t", "image/png").ExpectExit(1, "not available")
}

// No common tool asks for MULTIPLE, but clipboard managers do.
func TestCopy_X11MultipleTargets(t *testing.T) {
	env := testenv.NewSignedOut(t)
	env.StartX11(newWallpaper())
	newCopyProcess(env, clipboard.Content{Text: "word"}).ExpectExit(0)

	x := env.ConnectX11()
	internAtom := func(name string) xproto.Atom {
		return testenv.Must(xproto.InternAtom(x.Conn, false, uint16(len(name)), name).Reply()).Atom
	}
	encodeAtoms := func(atoms ...xproto.Atom) []byte { return testenv.Must(binary.Append(nil, binary.LittleEndian, atoms)) }
	window := testenv.Must(xproto.NewWindowId(x.Conn))
	xproto.CreateWindow(x.Conn, 0, window, x.Root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0, 0, nil)
	xproto.ChangeProperty(x.Conn, xproto.PropModeReplace, window, internAtom("LIST"), internAtom("ATOM_PAIR"), 32, 4,
		encodeAtoms(internAtom("UTF8_STRING"), internAtom("FIRST"), internAtom("image/png"), internAtom("SECOND")))
	xproto.ConvertSelection(x.Conn, window, internAtom("CLIPBOARD"), internAtom("MULTIPLE"), internAtom("LIST"), xproto.TimeCurrentTime)
	env.WaitUntil("SelectionNotify", func() bool {
		event, _ := x.PollForEvent()
		_, answered := event.(xproto.SelectionNotifyEvent)
		return answered
	})
	for name, expected := range map[string]string{
		"FIRST": "word",
		"LIST":  string(encodeAtoms(internAtom("UTF8_STRING"), internAtom("FIRST"), internAtom("image/png"), xproto.AtomNone)),
	} {
		actual := testenv.Must(xproto.GetProperty(x.Conn, false, window, internAtom(name), xproto.GetPropertyTypeAny, 0, 16).Reply()).Value
		if string(actual) != expected {
			t.Errorf("%s holds %q, expected %q", name, actual, expected)
		}
	}
}

func TestRunServer_InheritsNoSessionState(t *testing.T) {
	env := testenv.NewSignedOut(t)
	env.StartX11(newWallpaper())
	env.Setenv("PRIVATE_NOTE=canary")
	reader, writer, err := os.Pipe()
	testenv.Check(err)
	defer reader.Close()
	scope := newCopyProcess(env, clipboard.Content{Text: "canary"})
	scope.Stdout, scope.Stderr, scope.ExtraFiles = writer, writer, []*os.File{writer}
	scope.ExpectExit(0)
	writer.Close()
	testenv.Must(io.ReadAll(reader)) // returns only if the server has no copy of the pipe

	waitForServerCount(env, 1)
	procDirectory := fmt.Sprint("/proc/", testenv.FindProcesses("scope")[0])
	for _, name := range []string{"/environ", "/cmdline"} {
		if actual := string(testenv.Must(os.ReadFile(procDirectory + name))); strings.Contains(actual, "canary") || strings.Contains(actual, "HOME=") {
			t.Errorf("the server's %s is %q", name, actual)
		}
	}
	if dir := testenv.Must(os.Readlink(procDirectory + "/cwd")); dir != "/" {
		t.Errorf("the server's working directory is %s, expected /", dir)
	}
	if files := env.ListTempFiles(); len(files) > 0 {
		t.Errorf("unexpected temporary files: %v", files)
	}
}

func TestCopy_FailureLeavesNoServer(t *testing.T) {
	env := testenv.NewSignedOut(t)
	newCopyProcess(env, clipboard.Content{}).ExpectExit(1, "nothing to copy")
	newCopyProcess(env, clipboard.Content{Text: "a"}).ExpectExit(1, "there is no display")
	env.Setenv("WAYLAND_DISPLAY=gone")
	newCopyProcess(env, clipboard.Content{Text: "a"}).ExpectExit(1, "the compositor is out of reach")
	env.ExpectNothingLeft()
}

func BenchmarkCopy(b *testing.B) {
	d := testenv.NewSignedOut(b).StartX11(newWallpaper())
	d.ApplyToProcess()
	for b.Loop() {
		testenv.Check(clipboard.Copy(b.Context(), testenv.Bin+"/scope", clipboard.Content{Text: "word"}))
	}
}
