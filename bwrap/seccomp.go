package bwrap

import (
	"encoding/binary"
	"slices"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// deniedSyscalls fail with EPERM.
var deniedSyscalls = append([]uint32{
	// The kernel's keyrings are not namespaced.
	unix.SYS_ADD_KEY, unix.SYS_KEYCTL, unix.SYS_REQUEST_KEY,
	// Calls that change namespaces or mounts.
	unix.SYS_UNSHARE, unix.SYS_SETNS, unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_CHROOT,
	// Calls that access other processes, or bypass the mount table.
	unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD, unix.SYS_OPEN_BY_HANDLE_AT,
	// Kernel subsystems with a large attack surface, which the programs do not use.
	unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_PERSONALITY,
	unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER,
	unix.SYS_SYSLOG, unix.SYS_ACCT, unix.SYS_QUOTACTL,
	unix.SYS_MBIND, unix.SYS_GET_MEMPOLICY, unix.SYS_SET_MEMPOLICY, unix.SYS_MIGRATE_PAGES, unix.SYS_MOVE_PAGES,
}, archDeniedSyscalls...)

// unimplementedSyscalls fail with ENOSYS, so that libc falls back to an older call. A seccomp
// filter cannot read the flags of clone3.
var unimplementedSyscalls = []uint32{
	unix.SYS_CLONE3, unix.SYS_OPEN_TREE, unix.SYS_MOVE_MOUNT, unix.SYS_FSOPEN,
	unix.SYS_FSCONFIG, unix.SYS_FSMOUNT, unix.SYS_FSPICK, unix.SYS_MOUNT_SETATTR,
}

// These instructions load fields of struct seccomp_data. Only the low 32 bits of an argument
// are loaded, because the kernel ignores the rest for these calls (CVE-2019-10063).
var (
	loadSyscall = bpf.LoadAbsolute{Off: 0, Size: 4}
	loadArch    = bpf.LoadAbsolute{Off: 4, Size: 4}
	loadArg0    = bpf.LoadAbsolute{Off: 16, Size: 4}
	loadArg1    = bpf.LoadAbsolute{Off: 24, Size: 4}
)

const x32SyscallBit = 0x40000000

type rules = []bpf.Instruction

func buildSeccompFilter() rules {
	allow, kill := bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}, bpf.RetConstant{Val: unix.SECCOMP_RET_KILL_PROCESS}
	returnErrno := func(errno unix.Errno) bpf.Instruction {
		return bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(errno)}
	}
	return slices.Concat(
		// Another ABI has different syscall numbers, and would match no rule.
		rules{loadArch}, buildBranch(bpf.JumpNotEqual, auditArch, kill),
		rules{loadSyscall}, buildBranch(bpf.JumpBitsSet, x32SyscallBit, returnErrno(unix.ENOSYS)),

		buildBranches(deniedSyscalls, returnErrno(unix.EPERM)),
		buildBranches(unimplementedSyscalls, returnErrno(unix.ENOSYS)),
		buildBranch(bpf.JumpEqual, unix.SYS_CLONE, slices.Concat(
			rules{loadArg0}, buildBranch(bpf.JumpBitsSet, unix.CLONE_NEWUSER, returnErrno(unix.EPERM)), rules{allow})...),
		buildBranch(bpf.JumpEqual, unix.SYS_IOCTL, slices.Concat(
			rules{loadArg1}, buildBranches([]uint32{unix.TIOCSTI, unix.TIOCLINUX}, returnErrno(unix.EPERM)), rules{allow})...),
		// Other address families, such as vsock, are not confined by a network namespace.
		buildBranch(bpf.JumpEqual, unix.SYS_SOCKET, slices.Concat(
			rules{loadArg0}, buildBranches([]uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}, allow),
			rules{returnErrno(unix.EAFNOSUPPORT)})...),
		rules{allow},
	)
}

// buildBranch returns instructions that run body if the accumulator and value satisfy
// condition. body must end in a return instruction.
func buildBranch(condition bpf.JumpTest, value uint32, body ...bpf.Instruction) rules {
	return append(rules{bpf.JumpIf{Cond: condition, Val: value, SkipFalse: uint8(len(body))}}, body...)
}

// buildBranches returns instructions that run action if the accumulator equals any of values.
func buildBranches(values []uint32, action bpf.Instruction) (branches rules) {
	for _, value := range values {
		branches = append(branches, buildBranch(bpf.JumpEqual, value, action)...)
	}
	return branches
}

// assembleSeccompFilter returns the filter in the format that `bwrap --seccomp` reads.
func assembleSeccompFilter() ([]byte, error) {
	instructions, err := bpf.Assemble(buildSeccompFilter())
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.NativeEndian, instructions)
}
