package tesseract

import (
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"scope/session/ocr/text"
)

const verticalSuffix = "_vert"

// A ModelSet assigns the installed language models to their uses.
type ModelSet struct {
	Primary  []string // the user's languages and English, for every line
	Fallback []string // for a line that the primary models recognize with low confidence
	Vertical []string // for vertical text
}

// FallbackThreshold returns the confidence below which a line is retried with
// the fallback models. It is lower if there are many, because they are slow.
func (set ModelSet) FallbackThreshold() float64 {
	if len(set.Fallback) < maxModelCount {
		return text.HighConfidence
	}
	return 0.5
}

// getLocaleLanguages returns the locales that the environment names, in order of preference.
func getLocaleLanguages(getenv func(string) string) []string {
	names := strings.Split(getenv("LANGUAGE"), ":")
	for _, variable := range []string{"LC_ALL", "LC_MESSAGES", "LANG"} {
		names = append(names, getenv(variable))
	}
	return names
}

func selectModels(installed, languages []string) (set ModelSet) {
	var horizontal []string
	for _, model := range installed {
		if strings.HasSuffix(model, verticalSuffix) {
			set.Vertical = append(set.Vertical, model)
		} else {
			horizontal = append(horizontal, model)
		}
	}
	for _, name := range append(slices.Clone(languages), "eng") {
		for _, model := range matchModels(name, horizontal) {
			if !slices.Contains(set.Primary, model) {
				set.Primary = append(set.Primary, model)
			}
		}
	}
	if len(set.Primary) > maxModelCount { // keep English, since keys and commands are written in it
		englishIndex := slices.Index(set.Primary, "eng")
		set.Primary[maxModelCount-1] = set.Primary[max(englishIndex, maxModelCount-1)]
		set.Primary = set.Primary[:maxModelCount]
	}
	if len(set.Primary) == 0 && len(installed) > 0 {
		set.Primary = slices.Concat(horizontal, set.Vertical)[:1]
	}
	set.Fallback = selectFallbackModels(horizontal, set.Primary)
	set.Vertical = set.Vertical[:min(len(set.Vertical), maxModelCount)]
	return set
}

// selectFallbackModels returns the installed models that are not in primary, if
// they are so few that the user chose each. Otherwise it returns one for each major script.
func selectFallbackModels(installed, primary []string) []string {
	others := slices.DeleteFunc(slices.Clone(installed), func(model string) bool { return slices.Contains(primary, model) })
	if len(others) < maxModelCount {
		return others
	}
	majorScriptModels := []string{"ara", "chi_sim", "ell", "heb", "hin", "jpn", "kor", "rus", "tha"}
	return slices.DeleteFunc(others, func(model string) bool { return !slices.Contains(majorScriptModels, model) })
}

// matchModels returns the installed models for name, which is a model, a locale, a tag or a language's name.
func matchModels(name string, installed []string) []string {
	name = strings.TrimSpace(name)
	if slices.Contains(installed, name) {
		return []string{name}
	}
	locale, modifier, _ := strings.Cut(name, "@")
	locale, _, _ = strings.Cut(locale, ".")
	if locale == "" || locale == "C" || locale == "POSIX" {
		return nil
	}
	tag, err := language.Parse(locale)
	if err != nil {
		return matchModelsByName(name, installed)
	}
	base, _ := tag.Base()
	script, _ := tag.Script()
	variant := strings.ToLower(script.String())
	if modifier == "latin" {
		variant = "latn"
	}
	code := base.ISO3()
	switch code {
	case "nob", "nno":
		code = "nor"
	case "tgl":
		code = "fil"
	case "kur":
		code = "kmr"
	case "zho", "cmn", "yue":
		code = "chi"
		variant = map[string]string{"hans": "sim", "hant": "tra"}[variant]
	}
	for _, model := range []string{code + "_" + variant, code} {
		if slices.Contains(installed, model) {
			return []string{model}
		}
	}
	return nil
}

// matchModelsByName matches name against the English and the native name of each
// installed language, as in "Brazilian Portuguese" or "Deutsch".
func matchModelsByName(name string, installed []string) (models []string) {
	name = strings.ToLower(name)
	for _, model := range installed {
		code, variant, _ := strings.Cut(model, "_")
		if code == "chi" {
			code = "zh"
		}
		tag, err := language.Parse(code)
		if err != nil || (variant == "sim" && strings.Contains(name, "traditional")) || (variant == "tra" && strings.Contains(name, "simplified")) {
			continue
		}
		for _, languageName := range []string{display.English.Languages().Name(tag), display.Self.Name(tag)} {
			firstWord, _, _ := strings.Cut(strings.ToLower(languageName), " ")
			if firstWord != "" && strings.Contains(name, firstWord) {
				models = append(models, model)
				break
			}
		}
	}
	return models
}
