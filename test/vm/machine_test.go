//go:build integration

// Package vm runs the desktop scenario on compositors that need a graphics device, in a QEMU virtual machine.
// Run it with `make test-vm`. It needs no KVM, and the guest has no network.
package vm

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/kballard/go-shellquote"

	"scope/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	guestEnvVariable = "INSIDE_EMULATED_MACHINE"
	// clockSlowdown is the factor by which the guest's clock runs slow, so that Scope's timeouts do not expire
	// under emulation.
	clockSlowdown = 10
)

// runInVM runs body in a virtual machine that has loaded the graphics driver. t must be a top-level test.
func runInVM(t *testing.T, driver string, body func()) {
	if os.Getenv(guestEnvVariable) != "" {
		body()
		return
	}
	testenv.InTestingRoot(t, func() {
		kernel := slices.Max(testenv.Must(filepath.Glob("/boot/vmlinuz-*")))
		command := slices.Concat([]string{"env", "-i", guestEnvVariable + "=1"}, os.Environ(), []string{testenv.Self, "-test.v", "-test.run=^" + t.Name() + "$"})
		args := []string{
			"-accel", "tcg", "-cpu", "Nehalem", "-smp", "2", "-m", "4G", "-nic", "none", "-no-reboot",
			"-vga", "none", "-display", "none", "-monitor", "none", "-serial", "stdio",
			"-kernel", kernel, "-initrd", buildInitramfs(t, strings.TrimPrefix(kernel, "/boot/vmlinuz-"), command),
			"-append", fmt.Sprintf("console=ttyS0 quiet panic=-1 mitigations=off tsc=reliable clocksource=tsc tsc_early_khz=%d driver=%s", clockSlowdown*readClockRateKHz(), driver),
			"-virtfs", formatVirtfsOption("system", testenv.TestingRoot), "-virtfs", formatVirtfsOption("testenv", filepath.Dir(testenv.Self)), "-virtfs", formatVirtfsOption("out", testenv.Output),
		}
		if driver == "virtio-gpu" {
			args = append(args, "-device", "virtio-gpu-pci")
		}
		var console testenv.Buffer
		qemu := exec.Command("qemu-system-x86_64", args...)
		qemu.Stdout, qemu.Stderr = io.MultiWriter(os.Stdout, &console), os.Stderr
		qemu.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		testenv.Check(qemu.Run())
		if !strings.Contains(console.String(), "the test ended with status 0") {
			t.Error("the test failed in the virtual machine")
		}
	})
}

func formatVirtfsOption(tag, dir string) string {
	return "local,security_model=none,multidevs=remap,mount_tag=" + tag + ",path=" + dir
}

// readClockRateKHz returns the host CPU's clock rate, which is also the guest's.
func readClockRateKHz() int {
	megahertz := regexp.MustCompile(`cpu MHz\s*: (\d+)`).FindSubmatch(testenv.Must(os.ReadFile("/proc/cpuinfo")))[1]
	return 1000 * testenv.Must(strconv.Atoi(string(megahertz)))
}

// buildInitramfs returns the path of an initramfs that mounts the shared directories and runs command.
func buildInitramfs(t *testing.T, kernelVersion string, command []string) string {
	const packScript = `
		mkdir -p files/modules && cd files
		cp /usr/bin/busybox "$1/test/vm/init" .
		printf '%s\n' "$3" > command
		modprobe --set-version "$2" --show-depends --all 9pnet_virtio 9p | awk '$1 == "insmod" && !seen[$2]++ { print ++n, $2 }' |
			while read -r order module; do busybox xzcat "$module" > "modules/$order.ko"; done
		find . | busybox cpio -o -H newc -R 0:0 > ../initramfs`
	cmd := exec.Command("sh", "-ec", packScript, "sh", testenv.Source, kernelVersion, shellquote.Join(command...))
	cmd.Dir, cmd.Stderr = t.TempDir(), os.Stderr
	testenv.Check(cmd.Run())
	return filepath.Join(cmd.Dir, "initramfs")
}
