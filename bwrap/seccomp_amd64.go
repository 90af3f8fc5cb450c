package bwrap

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

var archDeniedSyscalls = []uint32{unix.SYS_USELIB, unix.SYS_MODIFY_LDT}
