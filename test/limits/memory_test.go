//go:build integration

package limits

import (
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"scope/test/testenv"
)

func TestMask_SucceedsOrReportsMemoryLimit(t *testing.T) {
	env := testenv.NewSignedOut(t)
	path := env.Path("large.png")
	file := testenv.Must(os.Create(path))
	testenv.Check((&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(file, image.NewGray(image.Rect(0, 0, 9000, 9000))))
	testenv.Check(file.Close())

	// The Go runtime reserves address space before any code of Scope's runs, so --as starts higher.
	for limit, mebibytes := range map[string][]int{"data": {150, 300, 500, 1200}, "as": {1400, 1600, 1800, 2600}} {
		var statuses []int
		for _, size := range mebibytes {
			scope := env.Command("prlimit", fmt.Sprintf("--%s=%d", limit, size<<20), testenv.Bin+"/scope", "mask", path, "-o", "out.png")
			statuses = append(statuses, scope.WaitForExit())
			stderr := scope.Err.String()
			if scope.WaitForExit() != 0 && (!strings.Contains(stderr, "not enough memory for the picture") || strings.Count(stderr, "\n") != 1) {
				t.Errorf("with --%s of %d MiB, stderr is %.300q", limit, size, stderr)
			}
		}
		if statuses[0] != 2 || statuses[len(statuses)-1] != 0 {
			t.Errorf("with --%s of %v MiB the statuses are %v, expected 2 first and 0 last", limit, mebibytes, statuses)
		}
	}
}
