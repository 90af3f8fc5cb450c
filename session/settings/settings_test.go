package settings

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/adrg/xdg"
)

func TestParse_FilesFromOtherEditors(t *testing.T) {
	for name, content := range map[string]string{
		"plain":           "timeout = 7",
		"a BOM and CRLF":  "\ufeff# Comment\r\ntimeout = 7\r\n",
		"no-break spaces": "timeout\u00a0=\u00a07",
		"UTF-16 with BOM": "\xff\xfe" + strings.Join(strings.Split("timeout = 7", ""), "\x00") + "\x00",
	} {
		if s, err := parse(strings.NewReader(content)); err != nil || s.TimeoutSeconds != 7 || s.Agent != "codex" || s.AllowCopy || s.SendOnRelease {
			t.Errorf("%s: got %+v and %v", name, s, err)
		}
	}
}

func TestParse_ErrorNamesLine(t *testing.T) {
	for invalid, expected := range map[string]string{
		"timout = 7":                `no setting "timout"`,
		"[sandbox]\nnetwork = true": `no setting "sandbox"`,
		`timeout = "7"`:             "wrong kind",
		"timeout = 601":             "from 1 to 600",
		"model = “name”":            "straight quotes",
		`model = "a b"`:             "no spaces",
		`reasoning_effort = "hihg"`: "low, medium, high, xhigh",
		`codex_path = "bin/codex"`:  "must start with /",
		`terminal = "foot 'a"`:      "not closed",
		"[[presets]]\nname = 'A'":   "each need a name",
	} {
		_, err := parse(strings.NewReader("# Comment\r\n\r\n" + invalid))
		if err == nil || !strings.HasPrefix(err.Error(), "line 3: ") || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected line 3 and %q", invalid, err, expected)
		}
	}
}

func TestParse_PresetsReplaceAndExtend(t *testing.T) {
	s, err := parse(strings.NewReader(`presets = [{name = "Price", question = "How much?"}, {name = "Explain", question = "Why?"}]`))
	if err != nil || len(s.Presets) != len(builtInPresets)+1 || s.Presets[0].Question != "Why?" || s.Presets[len(builtInPresets)].Name != "Price" {
		t.Errorf("got %v and %v", s.Presets, err)
	}
}

func TestTranslatesInline_OnlyBuiltInPreset(t *testing.T) {
	for content, expected := range map[string]int{"": 1, `presets = [{name = "Translate", question = "Into Welsh."}]`: -1} {
		s, err := parse(strings.NewReader(content))
		if got := slices.IndexFunc(s.Presets, Preset.TranslatesInline); err != nil || got != expected {
			t.Errorf("%q: got preset %d and %v, expected %d", content, got, err, expected)
		}
	}
}

func TestParse_ValuesIgnoreCase(t *testing.T) {
	s, err := parse(strings.NewReader("agent = 'Codex'\nreasoning_effort = 'XHigh'\nmodel = 'GPT-5.5'"))
	if err != nil || s.Agent != "codex" || s.Effort != "xhigh" || s.Model != "gpt-5.5" {
		t.Errorf("got %+v and %v", s, err)
	}
}

// The example in the manual of 0.1.0, under the keys that only its table shows.
func TestParse_FormatVersion1(t *testing.T) {
	got, err := parse(strings.NewReader(`agent = "codex"
codex_path = "/opt/codex"
model = "gpt-5.5"
reasoning_effort = "medium"
send_on_release = true

language = "de"
timeout = 60
allow_copy = true
terminal = "kitty --"
agent_directory = "~/src"

[[presets]]
name = "Price"
question = "Where can I buy this, and for how much?"
`))
	expected := Settings{

		Agent: "codex", CodexPath: "/opt/codex", Model: "gpt-5.5", Effort: "medium",
		Language: "de", TimeoutSeconds: 60, Terminal: "kitty --", AgentDirectory: xdg.Home + "/src",
		SendOnRelease: true,
		AllowCopy:     true,
		Presets:       append(slices.Clone(builtInPresets), Preset{"Price", "Where can I buy this, and for how much?"}),
	}
	if err != nil || !reflect.DeepEqual(got, expected) {
		t.Errorf("got %+v and %v, expected %+v", got, err, expected)
	}
}
