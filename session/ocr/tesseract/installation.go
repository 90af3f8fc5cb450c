package tesseract

import (
	"bufio"
	"context"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

const modelSuffix = ".traineddata"

// An Installation is the Tesseract executable and the models to use.
type Installation struct {
	Program string // the path of the executable, not of a wrapper script
	Models  ModelSet

	modelDirectory string
}

func findInstallation(ctx context.Context, languages []string) (*Installation, error) {
	command, err := exec.LookPath("tesseract")
	if err != nil {
		return nil, ErrNotInstalled
	}
	programPath, err := filepath.EvalSymlinks(command)
	if err != nil {
		return nil, ErrNotInstalled
	}
	found := &Installation{Program: programPath, modelDirectory: findModelDirectory(programPath)}
	if found.modelDirectory != "" && isELF(programPath) {
		found.Models = selectModels(listModels(found.modelDirectory), languages)
		return found, nil
	}

	// A wrapper script reveals its executable and models only when it is run. It
	// is the user's own program, and receives no image.
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	listing, err := exec.CommandContext(ctx, command, "--list-langs").Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrFailed, err)
	}
	if quoted := strings.Split(string(listing), `"`); len(quoted) > 2 { // Tesseract 4 does not name the directory
		found.modelDirectory = quoted[1]
	}
	models := listModels(found.modelDirectory)
	if len(models) == 0 {
		return nil, ErrNotInstalled
	}
	found.Models = selectModels(models, languages)
	found.Program, err = resolveWrapper(ctx, command, found.Models.Primary[0])
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrFailed, err)
	}
	return found, nil
}

// findModelDirectory searches the standard model directories of distributions. Asking Tesseract takes 50 ms.
func findModelDirectory(programPath string) string {
	shareDirectory := filepath.Join(programPath, "../../share")
	versions, _ := filepath.Glob(shareDirectory + "/tesseract-ocr/*/tessdata")
	slices.Reverse(versions)
	for _, dir := range slices.Concat([]string{os.Getenv("TESSDATA_PREFIX")}, versions, []string{shareDirectory + "/tesseract/tessdata", shareDirectory + "/tessdata"}) {
		if len(listModels(dir)) > 0 {
			dir, _ = filepath.Abs(dir)
			return dir
		}
	}
	return ""
}

func listModels(modelDirectory string) (models []string) {
	files, _ := os.ReadDir(modelDirectory)
	for _, file := range files {
		model, isModel := strings.CutSuffix(file.Name(), modelSuffix)
		if isModel && model != "osd" && model != "equ" { // these two are not language models
			models = append(models, model)
		}
	}
	return models
}

func isELF(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	file.Close()
	return true
}

// resolveWrapper starts command, and returns the path of the executable that finally waits for images.
func resolveWrapper(ctx context.Context, command, model string) (string, error) {
	cmd := exec.CommandContext(ctx, command, buildArgs([]string{model})...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return "", err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	defer func() {
		stdin.Close()
		_ = cmd.Wait() // the exit status is irrelevant once the path or an error is known
	}()
	if err := skipHeader(bufio.NewReader(stdout)); err != nil {
		return "", err
	}
	return os.Readlink("/proc/" + findLastDescendant(strconv.Itoa(cmd.Process.Pid)) + "/exe")
}

// findLastDescendant follows the most recent child of pid down to a process with no children.
func findLastDescendant(pid string) string {
	list, _ := os.ReadFile(filepath.Join("/proc", pid, "task", pid, "children"))
	children := strings.Fields(string(list))
	if len(children) == 0 {
		return pid
	}
	return findLastDescendant(children[len(children)-1])
}
