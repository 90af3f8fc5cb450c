package usererror

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestFrom_UnwrapsOrQuotes(t *testing.T) {
	expected := &Error{Cause: "Cause.", Fix: "Fix."}
	if got := From(fmt.Errorf("wrapped: %w", expected)); got != expected {
		t.Errorf("got %v, expected %v", got, expected)
	}
	if got := From(errors.New("two\nlines")); !strings.HasSuffix(got.Cause, ": two lines") || got.Fix == "" {
		t.Errorf("got %+v, expected one quoted line and a fix", *got)
	}
}
