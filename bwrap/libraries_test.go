package bwrap

import (
	"context"
	"debug/elf"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// writeProgram writes an ELF file whose dynamic loader is the shell script loaderScript.
func writeProgram(t *testing.T, loaderScript string) (program, loader string) {
	t.Helper()
	dir := t.TempDir()
	program, loader = filepath.Join(dir, "program"), filepath.Join(dir, "loader")
	headerSize, segmentSize := binary.Size(elf.Header64{}), binary.Size(elf.Prog64{})
	content, err := binary.Append(nil, binary.LittleEndian, struct {
		elf.Header64
		elf.Prog64
	}{
		elf.Header64{
			Ident:   [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
			Version: uint32(elf.EV_CURRENT), Phoff: uint64(headerSize), Phentsize: uint16(segmentSize), Phnum: 1,
		},
		elf.Prog64{Type: uint32(elf.PT_INTERP), Off: uint64(headerSize + segmentSize), Filesz: uint64(len(loader))},
	})
	err = errors.Join(err,
		os.WriteFile(program, append(content, loader...), 0o600),
		os.WriteFile(loader, []byte("#!/bin/sh\n"+loaderScript), 0o700))
	if err != nil {
		t.Fatal(err)
	}
	return program, loader
}

func TestListLinkedLibraries_ParsesLoaderOutput(t *testing.T) {
	program, loader := writeProgram(t, `echo "linux-vdso.so.1 (0x1)"; echo "libc.so.6 => /lib/../lib/libc.so.6 (0x2)"`)
	actual, err := listLinkedLibraries(t.Context(), program)
	if expected := []string{loader, "/lib/libc.so.6"}; err != nil || !slices.Equal(actual, expected) {
		t.Errorf("got %q and %v, expected %q", actual, err, expected)
	}
}

func TestListLinkedLibraries_KillsLoaderAtDeadline(t *testing.T) {
	program, _ := writeProgram(t, "exec sleep 30")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := listLinkedLibraries(ctx, program); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, expected %v", err, context.DeadlineExceeded)
	}
}
