package imagefile

import (
	"math"
	"testing"
	"testing/fstest"
)

func TestGetCgroupAvailableBytes_LimitsAndSwap(t *testing.T) {
	const user, app = "sys/fs/cgroup/user/", "sys/fs/cgroup/user/app/"
	for name, c := range map[string]struct {
		files    map[string]string
		expected int
	}{
		"no limit":         {map[string]string{app + "memory.max": "max\n"}, math.MaxInt},
		"its own":          {map[string]string{app + "memory.max": "5000\n", app + "memory.stat": "anon 1000\nfile 3000\n"}, 4000},
		"a tighter parent": {map[string]string{app + "memory.max": "5000\n", user + "memory.max": "2000\n"}, 2000},
		"a container's":    {map[string]string{"sys/fs/cgroup/memory.max": "700\n"}, 700},
		"swap":             {map[string]string{app + "memory.max": "5000\n", "proc/meminfo": "SwapFree:   2 kB\n"}, 5000 + 2048},
		"swap forbidden":   {map[string]string{app + "memory.max": "5000\n", "proc/meminfo": "SwapFree:   2 kB\n", app + "memory.swap.max": "0\n"}, 5000},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte("0::/user/app\n")}}
		for path, content := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(content)}
		}
		if got := getCgroupAvailableBytes(root); got != c.expected {
			t.Errorf("%s: got %d, expected %d", name, got, c.expected)
		}
	}
}
