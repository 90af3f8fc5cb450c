package proxy

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"
)

// An environment is the process environment, overridden by Codex's .env file as it is for Codex.
type environment struct {
	dotenvPath   string
	dotenvValues map[string]string
}

// readEnvironment parses the .env file in codexHome one line at a time, so that a malformed
// line affects no other. joho/godotenv fails on such a line, and does not expand the process's
// variables.
func readEnvironment(codexHome string) environment {
	e := environment{filepath.Join(codexHome, ".env"), map[string]string{}}
	content, _ := os.ReadFile(e.dotenvPath) // Codex also ignores an unreadable file
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
		name, value, isAssignment := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if isAssignment {
			e.dotenvValues[strings.TrimSpace(name)] = e.expandValue(strings.TrimSpace(value))
		}
	}
	return e
}

// expandValue removes the quotes and any trailing comment from value, and expands its
// variables unless it is single-quoted.
func (e environment) expandValue(value string) string {
	tokens, err := shellquote.Split(value)
	switch {
	case err != nil:
		return value
	case len(tokens) == 0 || value[0] == '#':
		return ""
	case value[0] == '\'':
		return tokens[0]
	}
	return os.Expand(tokens[0], func(name string) string { return cmp.Or(e.dotenvValues[name], os.Getenv(name)) })
}

// lookup returns the value of name or else of its lower-case form, and a description of where it is set.
func (e environment) lookup(name string) (value, origin string) {
	for _, variant := range []string{name, strings.ToLower(name)} {
		value, inFile := e.dotenvValues[variant]
		origin := variant + " of " + e.dotenvPath
		if !inFile {
			value, origin = strings.TrimSpace(os.Getenv(variant)), variant
		}
		if value != "" {
			return value, origin
		}
	}
	return "", ""
}
