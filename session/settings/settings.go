// Package settings reads $XDG_CONFIG_HOME/scope/config.toml, and writes to it
// only what the user has asked for.
//
// No setting is required, and none can weaken the sandbox. A key that Scope
// does not know is an error, so that a misspelt one is not silently ignored.
package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/adrg/xdg"
	"github.com/kballard/go-shellquote"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"scope/launcher"
)

const (
	maxFileBytes = 1 << 20
	maxTimeout   = 600 // seconds; equal to the TTL of temporary files
	// MaxPresets is the number of function keys that presets take.
	MaxPresets = 9

	noBreakSpace = "\u00a0" // invisible in text that is pasted from a web page
)

// Settings are the user's choices, with defaults filled in.
type Settings struct {
	Agent          string `toml:"agent"`
	CodexPath      string `toml:"codex_path"`
	Model          string `toml:"model"`
	Effort         string `toml:"reasoning_effort"`
	Language       string `toml:"language"`
	TimeoutSeconds int    `toml:"timeout"`
	Terminal       string `toml:"terminal"`
	AgentDirectory string `toml:"agent_directory"`
	SendOnRelease  bool   `toml:"send_on_release"`
	AllowCopy      bool   `toml:"allow_copy"`
	// Presets holds the built-in ones and then the user's. One of the user's
	// replaces a built-in one of the same name.
	Presets []Preset `toml:"presets"`
}

// A Preset is a question that one key asks.
type Preset struct {
	Name     string `toml:"name"`
	Question string `toml:"question"`
}

var (
	translatePreset = Preset{"Translate", "Translate this into my language."}
	builtInPresets  = []Preset{{"Explain", "Explain this."}, translatePreset, {"Find source", "Find where this comes from."}}
)

// TranslatesInline reports whether this is the built-in Translate, and not one of the user's own.
func (p Preset) TranslatesInline() bool { return p == translatePreset }

// reasoningEfforts are Codex's values for reasoning_effort. It passes any other to the service unchecked.
var reasoningEfforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "persistent"}

// Load reads the file, if there is one.
func Load() (Settings, error) {
	var content io.Reader = strings.NewReader("")
	if file, err := os.Open(Path()); err == nil {
		defer file.Close()
		content = file
	} else if !errors.Is(err, os.ErrNotExist) {
		return Settings{}, fmt.Errorf("cannot read the settings: %w", err)
	}
	s, err := parse(content)
	if err != nil {
		return Settings{}, fmt.Errorf("%s: %w", Path(), err)
	}
	return s, nil
}

func parse(content io.Reader) (Settings, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(content, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return Settings{}, err
	}
	if len(text) > maxFileBytes {
		return Settings{}, errors.New("the file is larger than the limit of 1 MiB")
	}
	text = bytes.ReplaceAll(text, []byte(noBreakSpace), []byte(" "))
	blankOverriddenAllowCopy(text)
	s := Settings{Agent: "codex", TimeoutSeconds: 120}
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&s); err != nil {
		return Settings{}, describeDecodeError(err)
	}
	s.Language = cmp.Or(s.Language, Locale())
	s.Agent = strings.ToLower(s.Agent)
	s.Model = strings.ToLower(s.Model)
	s.Effort = strings.ToLower(s.Effort)
	s.CodexPath = expandHome(s.CodexPath)
	s.AgentDirectory = expandHome(s.AgentDirectory)
	s.Presets = mergePresets(s.Presets)

	if key, reason := s.validate(); reason != "" {
		match := regexp.MustCompile(`(?m)^[ \t\["']*` + key + `\b`).FindIndex(text)
		if match == nil {
			return Settings{}, fmt.Errorf("%s %s", key, reason)
		}
		return Settings{}, fmt.Errorf("line %d: %s %s", 1+bytes.Count(text[:match[0]], []byte("\n")), key, reason)
	}
	return s, nil
}

func describeDecodeError(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("line %d: there is no setting %.60q; correct or remove it (`man scope` lists them)", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		reason := strings.TrimPrefix(malformed.Error(), "toml: ")
		if strings.Contains(reason, "already defined") {
			return fmt.Errorf("line %d: %s; remove one of the two lines", line, reason)
		}
		if strings.Contains(reason, "struct field") {
			reason = "the value is of the wrong kind"
		}
		return fmt.Errorf(`line %d: %s; write text in straight quotes, as in model = "name", and numbers, true and false without`, line, reason)
	}
	return err
}

func (s Settings) validate() (key, reason string) {
	isName := func(text string) bool {
		return strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_") == ""
	}
	_, terminalErr := shellquote.Split(s.Terminal)
	switch {
	case s.TimeoutSeconds < 1 || s.TimeoutSeconds > maxTimeout:
		return "timeout", fmt.Sprintf("must be from 1 to %d seconds", maxTimeout)
	case !isName(s.Model):
		return "model", "must be a model's name, with no spaces"
	case s.Effort != "" && !slices.Contains(reasoningEfforts, s.Effort):
		return "reasoning_effort", "must be one of " + strings.Join(reasoningEfforts, ", ")
	case len(s.Language) > 60 || strings.ContainsAny(s.Language, "\r\n"):
		return "language", `must be a short name, such as "de" or "Brazilian Portuguese"`
	case terminalErr != nil:
		return "terminal", "has a quote that is not closed"
	case s.CodexPath != "" && !filepath.IsAbs(s.CodexPath):
		return "codex_path", "must start with / or ~/"
	case s.AgentDirectory != "" && !filepath.IsAbs(s.AgentDirectory):
		return "agent_directory", "must start with / or ~/"
	case len(s.Presets) > MaxPresets:
		return "presets", fmt.Sprintf("can add at most %d to the built-in ones", MaxPresets-len(builtInPresets))
	case slices.ContainsFunc(s.Presets, func(p Preset) bool {
		return p.Name == "" || p.Question == "" || len(p.Question) > launcher.MaxQuestionBytes
	}):
		return "presets", "each need a name, and a question of at most 16 KiB"
	}
	return "", ""
}

func mergePresets(userPresets []Preset) []Preset {
	presets := slices.Clone(builtInPresets)
	for _, preset := range userPresets {
		if i := slices.IndexFunc(presets, func(p Preset) bool { return p.Name == preset.Name }); i >= 0 {
			presets[i] = preset
		} else {
			presets = append(presets, preset)
		}
	}
	return presets
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path+"/", "~/"); ok {
		return filepath.Join(xdg.Home, rest)
	}
	return path
}

// Locale returns the language of the user's desktop as a tag such as "de-CH", or "".
func Locale() string {
	name := cmp.Or(os.Getenv("LANGUAGE"), os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"))
	name = name[:strings.IndexAny(name+".", ".:@")]
	if name == "C" || name == "POSIX" || len(name) > 12 {
		return ""
	}
	return strings.ReplaceAll(name, "_", "-")
}
