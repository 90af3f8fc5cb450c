package bwrap

import (
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

// The RLIMIT_DATA of a sandboxed process is baseMemoryBytes plus memoryBytesPerCore for each
// CPU, since thread stacks and allocator arenas count even when they are not resident.
const (
	baseMemoryBytes    = 4 << 30
	memoryBytesPerCore = 64 << 20
)

// applyResourceLimits lowers this process's soft and hard limits, so that the program inherits
// them and cannot raise them.
func applyResourceLimits() error {
	// RLIMIT_AS would also count reserved address space, of which V8 reserves terabytes.
	if err := lowerLimit(unix.RLIMIT_DATA, baseMemoryBytes+memoryBytesPerCore*uint64(runtime.NumCPU())); err != nil {
		return err
	}
	return lowerLimit(unix.RLIMIT_CORE, 1) // package coredump explains why 1 and not 0
}

func lowerLimit(resource int, value uint64) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(resource, &limit); err != nil {
		return os.NewSyscallError("getrlimit", err)
	}
	value = min(value, limit.Cur)
	return os.NewSyscallError("setrlimit", unix.Setrlimit(resource, &unix.Rlimit{Cur: value, Max: value}))
}

// setNice locks the goroutine to its thread and sets the thread's nice value, if nice is
// positive. The kernel rejects a value below the current one, and that error is ignored.
func setNice(nice int) {
	if nice <= 0 {
		return
	}
	runtime.LockOSThread()
	_ = unix.Setpriority(unix.PRIO_PROCESS, 0, nice)
	// With autogroups, a nice value applies only within a session, and the sandbox has its own. See sched(7).
	_ = os.WriteFile("/proc/self/autogroup", []byte(strconv.Itoa(nice)), 0)
}
