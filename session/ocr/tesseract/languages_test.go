package tesseract

import (
	"strings"
	"testing"
)

func TestSelectModels_PrimaryFollowsUserLanguages(t *testing.T) {
	installed := strings.Fields("afr chi_sim chi_tra deu eng fra jpn jpn_vert nor por rus srp srp_latn")
	for _, c := range []struct{ setting, language, lang, expected string }{
		{"", "", "C.UTF-8", "eng"},
		{"de-CH", "", "fr_FR.UTF-8", "deu fra eng"},
		{"Russian", "", "en_US.UTF-8", "rus eng"},
		{"Deutsch", "", "", "deu eng"},
		{"Brazilian Portuguese", "", "", "por eng"},
		{"Traditional Chinese", "", "", "chi_tra eng"},
		{"", "en_GB:ru", "", "eng rus"},
		{"", "", "nb_NO.UTF-8", "nor eng"},
		{"", "", "zh_TW.UTF-8", "chi_tra eng"},
		{"", "", "sr_RS@latin", "srp_latn eng"},
		{"Klingon", "", "fi_FI", "eng"},
		{"", "de:fr:ja:ru:pt", "", "deu fra jpn eng"},
	} {
		environment := map[string]string{"LANGUAGE": c.language, "LANG": c.lang}
		languages := append([]string{c.setting}, getLocaleLanguages(func(name string) string { return environment[name] })...)
		got := strings.Join(selectModels(installed, languages).Primary, " ")
		if got != c.expected {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
