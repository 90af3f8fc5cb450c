package imagefile

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	// Smaller allocations are not checked.
	minCheckedBytes = 4 << 20
	// Go maps its heap in arenas of 64 MiB, and maps another 64 MiB to align one.
	heapOverheadBytes = 128 << 20
)

// checkMemory returns an error if this process cannot allocate requiredBytes more. Go
// cannot recover from a failed allocation, and a cgroup's OOM killer prints no message.
func checkMemory(requiredBytes int) error {
	if requiredBytes < minCheckedBytes || (canMap(requiredBytes+heapOverheadBytes) && requiredBytes <= getCgroupAvailableBytes(os.DirFS("/"))) {
		return nil
	}
	return fmt.Errorf("there is not enough memory for the picture, which needs about %d MiB more; "+
		"scale it down, crop it first or raise the memory limit", requiredBytes>>20)
}

// canMap reports whether `ulimit -v`, `ulimit -d` and the kernel's overcommit policy allow
// a mapping of length bytes. It touches no page.
func canMap(length int) bool {
	mapping, err := unix.Mmap(-1, 0, length, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return false
	}
	_ = unix.Munmap(mapping)
	return true
}

// getCgroupAvailableBytes returns how many more bytes this process may use under the
// strictest limit of its cgroup (version 2) and that cgroup's ancestors. The page cache is
// not counted, as the kernel can reclaim it.
func getCgroupAvailableBytes(root fs.FS) int {
	available := math.MaxInt
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	_, ownGroup, _ := strings.Cut(string(groups), "0::")
	for group := path.Join("/", strings.TrimSpace(ownGroup)); ; group = path.Dir(group) {
		dir := path.Join("sys/fs/cgroup", group)
		if limit, ok := readNumber(root, dir+"/memory.max", ""); ok {
			used, _ := readNumber(root, dir+"/memory.stat", "anon ")
			available = min(available, limit-used+getSwapAvailableBytes(root, dir))
		}
		if group == "/" {
			return available
		}
	}
}

func getSwapAvailableBytes(root fs.FS, dir string) int {
	freeKiB, _ := readNumber(root, "proc/meminfo", "SwapFree:")
	if limit, ok := readNumber(root, dir+"/memory.swap.max", ""); ok {
		return min(limit, freeKiB<<10)
	}
	return freeKiB << 10
}

// readNumber returns the number after the first occurrence of label in the file name. ok
// is false if there is none, as for "max".
func readNumber(root fs.FS, name, label string) (number int, ok bool) {
	content, _ := fs.ReadFile(root, name)
	_, rest, _ := strings.Cut(string(content), label)
	_, err := fmt.Sscan(rest, &number)
	return number, err == nil
}
