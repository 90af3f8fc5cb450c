//go:build integration

// Package golden pins the output and the exit status of each command, with one
// testscript file in testdata for each. After an intended change, `make golden`
// rewrites the expected output.
package golden

import (
	"errors"
	"flag"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/fogleman/gg"
	"github.com/rogpeppe/go-internal/testscript"

	"scope/test/fixtures"
	"scope/test/testenv"
)

var update = flag.Bool("update", false, "write the scripts, with the actual output, to build/out/golden")

func TestMain(m *testing.M) { testenv.Main(m) }

func TestCommands_GoldenOutput(t *testing.T) {
	directory := testenv.Source + "/test/golden/testdata"
	if *update { // the checkout is read-only
		writable := testenv.Output + "/golden"
		testenv.Check(os.CopyFS(writable, os.DirFS(directory)))
		directory = writable
	}
	testscript.Run(t, testscript.Params{
		Dir:           directory,
		UpdateScripts: *update,
		Setup:         setUpScript,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": expectExitStatus},
	})
}

// setUpScript gives a script a signed-in user, and input images in its working directory.
func setUpScript(script *testscript.Env) error {
	env := testenv.New(script.T().(testing.TB))
	script.Vars = append(script.Vars, env.Command("true").Env...)
	script.Setenv("PATH", testenv.Bin+":"+env.Getenv("PATH"))
	for name, img := range map[string]image.Image{
		"gradient.png": testenv.NewPatternImage(image.Pt(64, 48)),
		"terminal.png": fixtures.NewTerminalScreen("starting the server", "    listening on port 8080").Image,
		"secret.png":   fixtures.NewTerminalScreen("DB_PASSWORD=" + fixtures.ExpandTemplate("{base32:20}")).Image,
		"qr.png":       fixtures.NewQRCode("https://example.org/menu", 4),
	} {
		if err := gg.SavePNG(filepath.Join(script.WorkDir, name), img); err != nil {
			return err
		}
	}
	return nil
}

// expectExitStatus implements `exits STATUS PROGRAM ARG...`. The built-in exec tells only success from failure.
func expectExitStatus(script *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := script.Exec(args[1], args[2:]...)
	if exitError, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exitError.ExitCode()
	} else {
		script.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status = %d, expected %s", status, args[0])
	}
}
