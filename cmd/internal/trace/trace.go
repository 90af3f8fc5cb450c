// Package trace prints the debug records of log/slog on stderr if SCOPE_DEBUG is 1.
//
// A record's message must be a constant. An attribute is printed only if its
// value is a number, a boolean or a duration, so that a trace cannot hold pixels,
// questions, answers, tokens or paths.
package trace

import (
	"io"
	"log/slog"
	"os"
	"reflect"
)

// IsEnabled reports whether the user has requested a trace.
func IsEnabled() bool { return os.Getenv("SCOPE_DEBUG") == "1" }

// Start sets the default logger, if the trace is enabled.
func Start() {
	if IsEnabled() {
		slog.SetDefault(newLogger(os.Stderr))
	}
}

func newLogger(output io.Writer) *slog.Logger {
	return slog.New(slog.NewTextHandler(output, &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: filterAttribute}))
}

func filterAttribute(_ []string, attribute slog.Attr) slog.Attr {
	value := reflect.ValueOf(attribute.Value.Any())
	isBuiltIn := attribute.Key == slog.MessageKey || attribute.Key == slog.TimeKey
	if isBuiltIn || value.CanInt() || value.Kind() == reflect.Bool { // CanInt includes durations and enumerations
		return attribute
	}
	return slog.Attr{}
}
