//go:build integration

package cli

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// invalidArg is not a valid descriptor, address, PID or set of flags, so a call
// that passes the seccomp filter fails for another reason and changes nothing.
const invalidArg = ^uintptr(0)

type deniedCall struct {
	number, arg0, arg1 uintptr
	expected           syscall.Errno
	// isPrivileged marks a call that the kernel may deny with the same errno without
	// the filter. For those, the control is the filter's test in package bwrap.
	isPrivileged bool
}

func newEPERMCall(number uintptr) deniedCall {
	return deniedCall{number, invalidArg, invalidArg, unix.EPERM, false}
}
func newENOSYSCall(number uintptr) deniedCall {
	return deniedCall{number, invalidArg, invalidArg, unix.ENOSYS, false}
}
func newPrivilegedCall(number uintptr) deniedCall {
	return deniedCall{number, invalidArg, invalidArg, unix.EPERM, true}
}

var deniedCalls = map[string]deniedCall{
	"add_key":           newEPERMCall(unix.SYS_ADD_KEY),
	"keyctl":            newEPERMCall(unix.SYS_KEYCTL),
	"request_key":       newEPERMCall(unix.SYS_REQUEST_KEY),
	"unshare":           newEPERMCall(unix.SYS_UNSHARE),
	"setns":             newEPERMCall(unix.SYS_SETNS),
	"mount":             newEPERMCall(unix.SYS_MOUNT),
	"umount2":           newEPERMCall(unix.SYS_UMOUNT2),
	"chroot":            newEPERMCall(unix.SYS_CHROOT),
	"ptrace":            newEPERMCall(unix.SYS_PTRACE),
	"process_vm_readv":  newEPERMCall(unix.SYS_PROCESS_VM_READV),
	"process_vm_writev": newEPERMCall(unix.SYS_PROCESS_VM_WRITEV),
	"pidfd_getfd":       newEPERMCall(unix.SYS_PIDFD_GETFD),
	"personality":       newEPERMCall(unix.SYS_PERSONALITY),
	"perf_event_open":   newEPERMCall(unix.SYS_PERF_EVENT_OPEN),
	"io_uring_enter":    newEPERMCall(unix.SYS_IO_URING_ENTER),
	"io_uring_register": newEPERMCall(unix.SYS_IO_URING_REGISTER),
	"quotactl":          newEPERMCall(unix.SYS_QUOTACTL),
	"mbind":             newEPERMCall(unix.SYS_MBIND),
	"get_mempolicy":     newEPERMCall(unix.SYS_GET_MEMPOLICY),
	"set_mempolicy":     newEPERMCall(unix.SYS_SET_MEMPOLICY),
	"migrate_pages":     newEPERMCall(unix.SYS_MIGRATE_PAGES),
	"move_pages":        newEPERMCall(unix.SYS_MOVE_PAGES),

	"pivot_root":        newPrivilegedCall(unix.SYS_PIVOT_ROOT),
	"open_by_handle_at": newPrivilegedCall(unix.SYS_OPEN_BY_HANDLE_AT),
	"bpf":               newPrivilegedCall(unix.SYS_BPF),
	"userfaultfd":       newPrivilegedCall(unix.SYS_USERFAULTFD),
	"io_uring_setup":    newPrivilegedCall(unix.SYS_IO_URING_SETUP),
	"syslog":            newPrivilegedCall(unix.SYS_SYSLOG),
	"acct":              newPrivilegedCall(unix.SYS_ACCT),

	"clone3":        newENOSYSCall(unix.SYS_CLONE3),
	"open_tree":     newENOSYSCall(unix.SYS_OPEN_TREE),
	"move_mount":    newENOSYSCall(unix.SYS_MOVE_MOUNT),
	"fsopen":        newENOSYSCall(unix.SYS_FSOPEN),
	"fsconfig":      newENOSYSCall(unix.SYS_FSCONFIG),
	"fsmount":       newENOSYSCall(unix.SYS_FSMOUNT),
	"fspick":        newENOSYSCall(unix.SYS_FSPICK),
	"mount_setattr": newENOSYSCall(unix.SYS_MOUNT_SETATTR),

	"clone, with a user namespace": {number: unix.SYS_CLONE, arg0: unix.CLONE_NEWUSER | unix.CLONE_FS, expected: unix.EPERM},
	"TIOCSTI":                      {number: unix.SYS_IOCTL, arg0: invalidArg, arg1: unix.TIOCSTI, expected: unix.EPERM},
	"TIOCSTI, with high bits":      {number: unix.SYS_IOCTL, arg0: invalidArg, arg1: 1<<32 | unix.TIOCSTI, expected: unix.EPERM},
	"TIOCLINUX":                    {number: unix.SYS_IOCTL, arg0: invalidArg, arg1: unix.TIOCLINUX, expected: unix.EPERM},
	"socket, of another family":    {number: unix.SYS_SOCKET, arg0: unix.AF_PACKET, arg1: invalidArg, expected: unix.EAFNOSUPPORT},
}

func tryDeniedCalls() map[string]syscall.Errno {
	results := map[string]syscall.Errno{}
	for name, call := range deniedCalls {
		_, _, results[name] = unix.Syscall6(call.number, call.arg0, call.arg1, invalidArg, invalidArg, invalidArg, invalidArg)
	}
	return results
}
