package trace

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestLogger_PrintsOnlyNumbersBooleansAndDurations(t *testing.T) {
	var output strings.Builder
	newLogger(&output).Debug("search ended", "duration", time.Second, "count", 3, "failed", true,
		"question", "private", "error", errors.New("private"), "png", []byte("private"), "none", nil)
	if actual := output.String(); strings.Contains(actual, "private") || !strings.HasSuffix(actual, `msg="search ended" duration=1s count=3 failed=true`+"\n") {
		t.Errorf("output = %q", actual)
	}
}
