// Package coredump prevents a crash from writing Scope's memory, which holds the screenshot
// and credentials, to disk or to a crash reporter.
//
// Every child process inherits the setting, except one started by [StartExempt].
// PR_SET_DUMPABLE is cleared only during that call: exec resets it, and clearing it hides
// /proc/PID/exe and /proc/PID/root, which KWin, the portals and some keyrings read to identify
// a caller.
package coredump

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// originalSettingsVariable names the environment variable that passes the user's original core
// dump settings from one Scope process to the next.
const originalSettingsVariable = "SCOPE_USER_COREDUMP"

const filterPath = "/proc/self/coredump_filter"

// settings are the per-process core dump settings of core(5).
type settings struct {
	limit  uint64 // the soft RLIMIT_CORE
	filter uint64 // the coredump_filter bit mask of memory mapping types
}

// disabledSettings prevent a core dump. A limit of 0 does not stop a dump that is piped to a
// handler such as apport, but the kernel treats a limit of exactly 1 as "no dump", and no core
// file fits in 1 byte. The filter of 0 omits all memory where the limit has no effect: under a
// hard limit of 0, and for a handler on a socket (Linux 6.16).
var disabledSettings = settings{limit: 1, filter: 0}

// original holds the settings that Scope was started with.
var original struct {
	sync.Mutex
	settings *settings // nil until Disable is called
}

// Disable disables core dumps for this process and its children.
func Disable() {
	current := readSettings()
	if current.filter == disabledSettings.filter {
		// A parent Scope process has disabled dumps, or, if the variable is unset, the user has.
		_, _ = fmt.Sscan(os.Getenv(originalSettingsVariable), &current.limit, &current.filter)
	}
	original.settings = &current
	_ = os.Setenv(originalSettingsVariable, fmt.Sprint(current.limit, current.filter))
	disabledSettings.apply()
}

// StartExempt starts cmd with the core dump settings that Scope was started with. It is for
// the user's own applications.
func StartExempt(cmd *exec.Cmd) error {
	original.Lock()
	defer original.Unlock()
	if original.settings == nil {
		return cmd.Start()
	}
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, originalSettingsVariable+"=")
	})
	// Go runs no code between fork and exec, so the child must inherit the settings. The filter is
	// written first, because a non-dumpable process cannot open filterPath.
	writeFilter(original.settings.filter)
	setDumpable(0)
	setLimit(original.settings.limit)
	defer func() {
		setLimit(disabledSettings.limit)
		setDumpable(1)
		writeFilter(disabledSettings.filter)
	}()
	return cmd.Start()
}

func readSettings() settings {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_CORE, &limit) // fails only for a bad argument
	s := settings{limit: limit.Cur}
	filter, _ := os.ReadFile(filterPath) // the file is missing if the kernel has no core dump support
	_, _ = fmt.Sscanf(string(filter), "%x", &s.filter)
	return s
}

func (s settings) apply() {
	setLimit(s.limit)
	writeFilter(s.filter)
}

func setLimit(soft uint64) {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_CORE, &limit)
	limit.Cur = min(soft, limit.Max)
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &limit) // any value up to the hard limit is allowed
}

func writeFilter(filter uint64) {
	_ = os.WriteFile(filterPath, fmt.Appendf(nil, "%#x", filter), 0)
}

func setDumpable(value uintptr) { _ = unix.Prctl(unix.PR_SET_DUMPABLE, value, 0, 0, 0) }
