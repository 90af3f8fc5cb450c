// Package codex builds the command lines of the Codex CLI and parses its output. It starts no
// process and opens no file; package install locates the binary.
//
// It relies on the flags, events and trace log of `codex exec`, on `codex debug models` and on
// one method of `codex app-server`, as they behave in install.TestedVersion. Everything that
// Codex prints is untrusted.
package codex

import (
	"cmp"
	_ "embed" // for the instructions
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The hosts that Codex needs: ModelHost for the model and web searches, LoginHost for a token refresh.
const (
	ModelHost = "chatgpt.com"
	LoginHost = "auth.openai.com"
)

// KeyringStoreSetting is the -c setting that makes Codex store credentials only in the keyring.
const KeyringStoreSetting = `cli_auth_credentials_store="keyring"`

// baseFlags and baseSettings are mandatory. A Codex that rejects one is not used.
var (
	baseFlags = []string{
		"exec", "--strict-config", "--json", "--ephemeral", "--sandbox", "read-only",
		"--ignore-user-config", "--ignore-rules", "--skip-git-repo-check",
	}
	baseSettings = []string{KeyringStoreSetting, "features.shell_tool=false", "features.view_image=false"}
)

// optionalSettings disable further tools, telemetry and prompt text. A setting that a release
// rejects can be omitted, because the audit checks the resulting tools.
var optionalSettings = []string{
	"features.apps=false",
	"features.plugins=false",
	"features.image_generation=false",
	"features.goals=false",
	"features.sleep_tool=false",
	"features.hooks=false",
	"features.tool_suggest=false",
	"features.shell_snapshot=false",
	"features.unbounded_connection_retries=false",
	"features.statsig_gates=false",
	"analytics.enabled=false",
	`approval_policy="never"`,
	"tools.experimental_request_user_input.enabled=false",
	"skills.include_instructions=false",
	"skills.bundled.enabled=false",
	"include_environment_context=false",
	"include_permissions_instructions=false",
	"project_doc_max_bytes=0",
	`features.code_mode.direct_only_tool_namespaces=["web"]`,
	`features.code_mode.excluded_tool_namespaces=["functions","clock"]`,
}

// The input files of a search, inside the sandbox. Codex sends the image's path to the model,
// so InputDir must not depend on the user.
const (
	InputDir         = "/in"
	ImageName        = "selection.png"
	InstructionsName = "instructions.md"
	CatalogName      = "catalogue.json"
	SchemaName       = "schema.json"
)

// A Command is the command line of one search. The question is written to stdin, and Codex
// reads the image and the schema only after stdin is closed.
type Command struct {
	// Model and Effort are empty for Codex's defaults.
	Model, Effort string
	// UseLocalCatalog reads the model catalog from the file CatalogName instead of the service.
	UseLocalCatalog bool
	// UseSchema requests a reply that conforms to the JSON schema in the file SchemaName.
	UseSchema bool
	// OmittedSettings lists the optional settings that the release rejects.
	OmittedSettings []string
	// UnsupportedFlags lists the flags that the release rejects. Each is replaced by its -c setting.
	UnsupportedFlags []string
}

// A flagSetting is one option as a flag, and as the -c setting that newer releases deprecate.
type flagSetting struct{ flag, setting string }

const noSubagentsSetting = "agents.enabled=false" // optional, like optionalSettings

func (c Command) listFlagSettings() []flagSetting {
	options := []flagSetting{{"--web-search=live", `web_search="live"`}, {"--no-subagents", noSubagentsSetting}}
	if c.Effort != "" {
		options = append(options, flagSetting{"--effort=" + c.Effort, "model_reasoning_effort=" + strconv.Quote(c.Effort)})
	}
	return options
}

// BuildArgs returns the arguments that follow the program name.
func (c Command) BuildArgs() []string {
	getInputPath := func(name string) string { return path.Join(InputDir, name) }
	settings := slices.Concat(baseSettings, optionalSettings, []string{"model_instructions_file=" + strconv.Quote(getInputPath(InstructionsName))})
	if c.UseLocalCatalog {
		settings = append(settings, "model_catalog_json="+strconv.Quote(getInputPath(CatalogName)))
	}
	args := slices.Clone(baseFlags)
	for _, option := range c.listFlagSettings() {
		if slices.Contains(c.UnsupportedFlags, option.flag) {
			settings = append(settings, option.setting)
		} else {
			args = append(args, option.flag)
		}
	}
	for _, setting := range settings {
		if !slices.Contains(c.OmittedSettings, setting) {
			args = append(args, "-c", setting)
		}
	}
	if c.Model != "" {
		args = append(args, "--model="+c.Model)
	}
	if c.UseSchema {
		args = append(args, "--output-schema="+getInputPath(SchemaName))
	}
	return append(args, "-i", getInputPath(ImageName), "--", "-") // -i takes every argument up to "--"
}

// RemoveRejected removes the flag or the optional settings that errorMessage, from Codex,
// rejects. It reports whether the command changed.
func (c *Command) RemoveRejected(errorMessage string) bool {
	for _, option := range c.listFlagSettings() {
		name, _, _ := strings.Cut(option.flag, "=")
		if strings.Contains(errorMessage, "unexpected argument '"+name+"'") && !slices.Contains(c.UnsupportedFlags, option.flag) {
			c.UnsupportedFlags = append(c.UnsupportedFlags, option.flag)
			return true
		}
	}
	_, rest, _ := strings.Cut(errorMessage, "unknown configuration field `")
	field, _, _ := strings.Cut(rest, "`") // may name a whole table
	omittedCount := len(c.OmittedSettings)
	for _, setting := range slices.Concat(optionalSettings, []string{noSubagentsSetting}) {
		isRejected := strings.HasPrefix(setting, field+"=") || strings.HasPrefix(setting, field+".")
		if isRejected && !slices.Contains(c.OmittedSettings, setting) {
			c.OmittedSettings = append(c.OmittedSettings, setting)
		}
	}
	return len(c.OmittedSettings) > omittedCount
}

var (
	//go:embed instructions.md
	searchInstructions string
	//go:embed instructions_schema.md
	schemaInstructions string
)

// BuildInstructions returns the system prompt that replaces Codex's own. If language is empty,
// the model answers in the language of the question.
func (c Command) BuildInstructions(language string, today time.Time) string {
	instructions := searchInstructions
	if c.UseSchema {
		instructions = schemaInstructions
	}
	placeholders := strings.NewReplacer("{language}", cmp.Or(language, "that of their question"), "{date}", today.Format("Monday, 2 January 2006"))
	return placeholders.Replace(instructions)
}
