package hotkey

import (
	"context"
	"os/exec"
	"path"
	"strings"

	"github.com/kballard/go-shellquote"

	"scope/packaging/installpath"
)

// An XFCE property's name ends in the accelerator. Its value is a command, or an action of the window manager.
const (
	commandPrefix      = "/commands/custom/"
	windowActionPrefix = "/xfwm4/custom/"
)

type xfce struct{}

type xfceBinding struct{ property, action string }

func (b xfceBinding) key() Key { return parseAccelerator(path.Base(b.property)) }

// isScope reports whether the binding runs a program named scope, in any directory, with no arguments.
func (b xfceBinding) isScope() bool {
	args, _ := shellquote.Split(b.action)
	return len(args) == 1 && path.Base(args[0]) == installpath.Scope
}

func (x xfce) getKey(ctx context.Context) (Key, error) {
	bindings, err := x.listBindings(ctx)
	for _, binding := range bindings {
		if binding.isScope() {
			return binding.key(), nil
		}
	}
	return Key{}, err
}

func (x xfce) findConflict(ctx context.Context, key Key) (string, error) {
	bindings, err := x.listBindings(ctx)
	for _, binding := range bindings {
		if binding.key() == key && !binding.isScope() {
			return binding.action, nil
		}
	}
	return "", err
}

func (x xfce) bind(ctx context.Context, key Key, program string) error {
	if err := x.unbind(ctx); err != nil {
		return err
	}
	_, err := x.runQuery(ctx, "--property", commandPrefix+key.formatAccelerator(), "--create", "--type", "string", "--set", escapeShellArgument(program))
	return err
}

func (x xfce) unbind(ctx context.Context) error {
	bindings, err := x.listBindings(ctx)
	for _, binding := range bindings {
		if err == nil && binding.isScope() {
			_, err = x.runQuery(ctx, "--property", binding.property, "--reset", "--recursive")
		}
	}
	return err
}

func (x xfce) listBindings(ctx context.Context) (bindings []xfceBinding, err error) {
	listing, err := x.runQuery(ctx, "--list", "--verbose")
	for line := range strings.Lines(listing) {
		if strings.HasPrefix(line, commandPrefix) || strings.HasPrefix(line, windowActionPrefix) {
			property, action, _ := strings.Cut(line, " ")
			bindings = append(bindings, xfceBinding{property, strings.TrimSpace(action)})
		}
	}
	return bindings, err
}

func (xfce) runQuery(ctx context.Context, args ...string) (string, error) {
	return runTool(exec.CommandContext(ctx, "xfconf-query", append([]string{"--channel", "xfce4-keyboard-shortcuts"}, args...)...))
}
