package bwrap

import (
	"encoding/binary"
	"slices"
	"testing"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

const allowAction = unix.SECCOMP_RET_ALLOW

func newErrnoAction(errno unix.Errno) uint32 { return unix.SECCOMP_RET_ERRNO | uint32(errno) }

// runFilter returns the action of the assembled filter for one system call.
func runFilter(t *testing.T, arch, syscallNumber uint32, arg0, arg1 uint64) uint32 {
	t.Helper()
	program, err := assembleSeccompFilter()
	if err != nil {
		t.Fatal(err)
	}
	raw := make([]bpf.RawInstruction, len(program)/8)
	if _, err := binary.Decode(program, binary.NativeEndian, raw); err != nil {
		t.Fatal(err)
	}
	instructions, _ := bpf.Disassemble(raw)
	vm, err := bpf.NewVM(instructions)
	if err != nil {
		t.Fatal(err)
	}
	// The layout is that of struct seccomp_data, but the VM loads each 32-bit word as big-endian.
	data, _ := binary.Append(nil, binary.BigEndian, [16]uint32{syscallNumber, arch, 0, 0, uint32(arg0), uint32(arg0 >> 32), uint32(arg1), uint32(arg1 >> 32)})
	result, err := vm.Run(data)
	if err != nil {
		t.Fatal(err)
	}
	return uint32(result)
}

func TestSeccompFilter_SyscallNumbers(t *testing.T) {
	for syscallNumber := range uint32(1024) {
		var expected uint32 = allowAction
		if slices.Contains(deniedSyscalls, syscallNumber) {
			expected = newErrnoAction(unix.EPERM)
		} else if slices.Contains(unimplementedSyscalls, syscallNumber) {
			expected = newErrnoAction(unix.ENOSYS)
		}
		if actual := runFilter(t, auditArch, syscallNumber, unix.AF_UNIX, 0); actual != expected {
			t.Errorf("call %d: got %#x, expected %#x", syscallNumber, actual, expected)
		}
		if actual := runFilter(t, auditArch, syscallNumber|x32SyscallBit, 0, 0); actual != newErrnoAction(unix.ENOSYS) {
			t.Errorf("x32 call %d: got %#x", syscallNumber, actual)
		}
		for _, arch := range []uint32{unix.AUDIT_ARCH_I386, unix.AUDIT_ARCH_ARM} {
			if actual := runFilter(t, arch, syscallNumber, 0, 0); actual != unix.SECCOMP_RET_KILL_PROCESS {
				t.Errorf("call %d of ABI %#x: got %#x", syscallNumber, arch, actual)
			}
		}
	}
}

func TestSeccompFilter_Arguments(t *testing.T) {
	for name, c := range map[string]struct {
		syscallNumber uint32
		arg0, arg1    uint64
		expected      uint32
	}{
		"a thread":                      {unix.SYS_CLONE, unix.CLONE_VM | unix.CLONE_THREAD, 0, allowAction},
		"a user namespace":              {unix.SYS_CLONE, unix.CLONE_NEWUSER | unix.CLONE_NEWNS, 0, newErrnoAction(unix.EPERM)},
		"an ordinary ioctl":             {unix.SYS_IOCTL, 0, unix.TCGETS, allowAction},
		"an ioctl numbered like keyctl": {unix.SYS_IOCTL, 0, unix.SYS_KEYCTL, allowAction},
		"TIOCSTI":                       {unix.SYS_IOCTL, 0, unix.TIOCSTI, newErrnoAction(unix.EPERM)},
		"TIOCSTI with high bits":        {unix.SYS_IOCTL, 0, 1<<32 | unix.TIOCSTI, newErrnoAction(unix.EPERM)},
		"TIOCLINUX":                     {unix.SYS_IOCTL, 0, unix.TIOCLINUX, newErrnoAction(unix.EPERM)},
		"IPv4":                          {unix.SYS_SOCKET, unix.AF_INET, 0, allowAction},
		"IPv6":                          {unix.SYS_SOCKET, unix.AF_INET6, 0, allowAction},
		"netlink":                       {unix.SYS_SOCKET, unix.AF_NETLINK, 0, allowAction},
		"vsock":                         {unix.SYS_SOCKET, unix.AF_VSOCK, 0, newErrnoAction(unix.EAFNOSUPPORT)},
		"vsock with high bits":          {unix.SYS_SOCKET, unix.AF_UNIX<<32 | unix.AF_VSOCK, 0, newErrnoAction(unix.EAFNOSUPPORT)},
	} {
		if actual := runFilter(t, auditArch, c.syscallNumber, c.arg0, c.arg1); actual != c.expected {
			t.Errorf("%s: got %#x, expected %#x", name, actual, c.expected)
		}
	}
}
