package proxy

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/adrg/xdg"

	"scope/launcher/desktopenv"
)

const (
	direct   = "direct"
	unusable = "unusable"

	gnomeManual     = "org.gnome.system.proxy mode 'manual'\norg.gnome.system.proxy.https host ''\norg.gnome.system.proxy.https port 0\n"
	gnomeHTTP       = gnomeManual + "org.gnome.system.proxy.http host 'g.example'\norg.gnome.system.proxy.http port 8080\n"
	kdeManualConfig = "[Proxy Settings]\nProxyType=1\nhttpsProxy=http://k.example 3128\n"
)

var findCases = map[string]struct{ env, dotenv, gnome, kde, expected string }{
	"none":               {expected: direct},
	"no scheme":          {env: "https_proxy=p.example:1", expected: "http://p.example:1"},
	"upper case":         {env: "HTTPS_PROXY=HTTP://p.example:1/", expected: "http://p.example:1/"},
	"empty variable":     {env: "HTTPS_PROXY= all_proxy=socks://p.example:1", expected: "socks5h://p.example:1"},
	"HTTP alone":         {env: "HTTP_PROXY=p.example:1", expected: "http://p.example:1"},
	"exempt":             {env: "HTTPS_PROXY=p.example:1 no_proxy=a.example,chatgpt.com", expected: direct},
	"SOCKS 4":            {env: "ALL_PROXY=socks4://p.example:1", expected: unusable},
	"unescaped password": {env: "HTTPS_PROXY=http://name:pass/word@p.example:1", expected: unusable},

	".env wins":       {env: "HTTPS_PROXY=p.example:1", dotenv: "# x\r\nHOST=e.example\r\nexport HTTPS_PROXY = \"http://${HOST}:2\" # y\r\n", expected: "http://e.example:2"},
	".env, quoted":    {dotenv: "https_proxy='http://n:a$b@e.example:2'", expected: "http://n:a$b@e.example:2"},
	".env, malformed": {dotenv: "not an assignment!\nOTHER=\"unclosed\nHTTPS_PROXY=e.example:2", expected: "http://e.example:2"},
	".env, disabled":  {dotenv: "#HTTPS_PROXY=e.example:2\nALL_PROXY= # none", expected: direct},

	"GNOME, off":    {gnome: strings.Replace(gnomeHTTP, "manual", "none", 1), expected: direct},
	"GNOME, empty":  {gnome: gnomeManual, expected: direct},
	"GNOME, exempt": {gnome: gnomeHTTP + "org.gnome.system.proxy ignore-hosts ['localhost', 'chatgpt.com']\n", expected: direct},
	"GNOME, a password": {
		gnome: gnomeHTTP + "org.gnome.system.proxy.http use-authentication true\n" +
			"org.gnome.system.proxy.http authentication-user 'n'\norg.gnome.system.proxy.http authentication-password \"a b'@\"\n",
		expected: "http://n:a%20b%27%40@g.example:8080",
	},
	"GNOME, SOCKS":  {gnome: gnomeManual + "org.gnome.system.proxy.socks host '::1'\norg.gnome.system.proxy.socks port 9\n", expected: "socks5h://[::1]:9"},
	"GNOME, PAC":    {gnome: "org.gnome.system.proxy mode 'auto'\n", expected: unusable},
	"GNOME, second": {env: "HTTPS_PROXY=p.example:1", gnome: "org.gnome.system.proxy mode 'auto'\n", expected: "http://p.example:1"},

	"KDE":              {kde: kdeManualConfig + "[Other]\nProxyType=0\n", expected: "http://k.example:3128"},
	"KDE, off":         {kde: kdeManualConfig + "ProxyType[$i]=0\n", expected: direct},
	"KDE, exempt":      {kde: kdeManualConfig + "NoProxyFor=chatgpt.com\n", expected: direct},
	"KDE, others only": {kde: kdeManualConfig + "NoProxyFor=a.example\nReversedException=true\n", expected: direct},
	"KDE, SOCKS":       {kde: "[Proxy Settings]\nProxyType=1\nsocksProxy=k.example 9\n", expected: "socks5h://k.example:9"},
	"KDE, a variable":  {env: "WORK=v.example:4", kde: "[Proxy Settings]\nProxyType=4\nhttpsProxy=WORK\n", expected: "http://v.example:4"},
	"KDE, WPAD":        {kde: "[Proxy Settings]\nProxyType=3\n", expected: unusable},
}

func fakeGSettings(t *testing.T, script, argument string) {
	newGSettingsCommand = func(ctx context.Context, _ ...string) *exec.Cmd {
		return exec.CommandContext(ctx, "sh", "-c", script, argument)
	}
	t.Cleanup(func() { newGSettingsCommand = desktopenv.NewGSettingsCommand })
}

func TestReadGNOMESetting_ReadFailureIsUnusable(t *testing.T) {
	for stderr, isUnusable := range map[string]bool{"No such schema “org.gnome.system.proxy”": false, "Segmentation fault": true} {
		fakeGSettings(t, `echo "$0" >&2; exit 1`, stderr)
		if _, err := readGNOMESetting(t.Context()).GetProxyURL("chatgpt.com"); (err != nil) != isUnusable {
			t.Errorf("stderr %q: got error %v", stderr, err)
		}
	}
}

func TestFind(t *testing.T) {
	t.Cleanup(xdg.Reload)
	for name, c := range findCases {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for file, content := range map[string]string{".env": c.dotenv, "kioslaverc": c.kde} {
				if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			for _, variable := range []string{"HTTPS_PROXY", "ALL_PROXY", "HTTP_PROXY", "NO_PROXY"} {
				t.Setenv(variable, "")
				t.Setenv(strings.ToLower(variable), "")
			}
			t.Setenv("XDG_CURRENT_DESKTOP", map[bool]string{true: "GNOME", false: "KDE"}[c.gnome != ""])
			t.Setenv("XDG_CONFIG_HOME", dir)
			t.Setenv("XDG_CONFIG_DIRS", dir)
			fakeGSettings(t, `printf %s "$0"`, c.gnome)
			for _, variable := range strings.Fields(c.env) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			xdg.Reload()

			actual := direct
			proxyURL, err := Find(t.Context(), dir).GetProxyURL("chatgpt.com")
			if _, ok := errors.AsType[UnusableError](err); ok && !strings.Contains(err.Error(), "word") {
				actual = unusable
			} else if proxyURL != nil {
				actual = proxyURL.String()
			}
			if actual != c.expected {
				t.Errorf("got %s and %v, expected %s", actual, err, c.expected)
			}
		})
	}
}
