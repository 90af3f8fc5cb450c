//go:build integration

package cli

import (
	"image"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"scope/launcher/auth"
	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

const kwalletName = "org.kde.secretservicecompat"

// installFakeKeyring installs a fake keyring that stores the user's login, and returns its path.
func installFakeKeyring(env *testenv.Env, name string, login []byte, extraAttributes map[string]string) string {
	attributes := testenv.CodexAttributes(env.UserCodexHome())
	maps.Copy(attributes, extraAttributes)
	env.WriteFile(keyringFile, encodeJSON([]storedItem{{attributes, login}}))
	createSymlink(testenv.Self, env.Path(name))
	return env.Path(name)
}

func TestRefresh_PersistsInOO7(t *testing.T) {
	for name, attributes := range map[string]map[string]string{"its own item": {oo7ContentType: "text/plain"}, "one from gnome-keyring": nil} {
		t.Run(name, func(t *testing.T) {
			env := testenv.NewSignedOut(t)
			env.StartService(testenv.SecretsName, env.Command(installFakeKeyring(env, oo7, env.OpenAI.IssueLogin(-time.Minute), attributes)))
			newSearchCommand(env).ExpectExit(0, scriptedAnswer)
			items := decodeJSON[[]storedItem](env, readFile(env.Path(keyringFile)))
			if len(items) != 1 || !strings.Contains(string(items[0].Secret), env.OpenAI.RefreshToken()) || items[0].Attributes["target"] != "default" {
				t.Errorf("after a restart the keyring would hold %s", items)
			}
			newSearchCommand(env).ExpectExit(0, scriptedAnswer)
			expectOneRefresh(env)
		})
	}
}

func TestRefresh_SurvivesLockedOO7Collection(t *testing.T) {
	env := testenv.NewSignedOut(t)
	env.StartService(testenv.SecretsName, env.Command(installFakeKeyring(env, oo7, env.OpenAI.IssueLogin(-time.Minute), nil), "--other-default"))
	callMethod := func(path, method, argument string) {
		env.Run("dbus-send", "--print-reply", "--dest="+testenv.SecretsName, path, secretsInterfacePrefix+method, argument)
	}
	unblock := make(chan struct{})
	env.OpenAI.SetScript(func(s *fakeopenai.Script) { s.HoldRefresh = unblock })
	searchProcess := newSearchCommand(env).Launch()
	env.WaitUntil("the refresh request", func() bool { return env.OpenAI.Traffic().RefreshCount == 1 })
	callMethod(string(secretsPath), "Service.Lock", "array:objpath:"+string(loginCollection))
	close(unblock)
	searchProcess.ExpectExit(0, scriptedAnswer, auth.UnsavedLoginNote)

	callMethod(string(promptPath), "Prompt.Prompt", "string:")
	newSearchCommand(env).ExpectExit(0, scriptedAnswer)
	expectOneRefresh(env)
}

func TestLogin_UnlocksOO7(t *testing.T) {
	env := testenv.NewSignedOut(t)
	env.StartService(testenv.SecretsName, env.Command(installFakeKeyring(env, oo7, env.OpenAI.IssueLogin(time.Hour), nil), "--locked"))
	newSearchCommand(env).ExpectExit(3, "keyring is locked")
	env.Scope("login").ExpectExit(0, "holds a login")
	newSearchCommand(env).ExpectExit(0, scriptedAnswer)
}

func TestLogin_ActivatesKWalletByBusName(t *testing.T) {
	env := testenv.NewSignedOut(t)
	env.RegisterActivatable(kwalletName, installFakeKeyring(env, ksecretd, env.OpenAI.IssueLogin(time.Hour), nil))
	newSearchCommand(env).ExpectExit(3, "installed but not running")
	env.Scope("login").ExpectExit(0, "holds a login")
	newSearchCommand(env).ExpectExit(0, scriptedAnswer)
}

func TestSearch_KWalletLockedUnlessOpenedByPAM(t *testing.T) {
	for flag, status := range map[string]int{"--pam-login": 0, "--locked": 3} {
		t.Run(flag, func(t *testing.T) {
			env := testenv.NewSignedOut(t)
			wallet := env.StartService(testenv.SecretsName, env.Command(installFakeKeyring(env, ksecretd, env.OpenAI.IssueLogin(time.Hour), nil), flag))
			newSearchCommand(env).ExpectExit(status)
			if strings.Contains(wallet.Out.String(), dialogShownMessage) {
				t.Error("the search opened a password dialog")
			}
		})
	}
}

// startEmptyKeyring starts gnome-keyring with no collection, as for a user whose desktop login created none.
func startEmptyKeyring(env *testenv.Env) {
	env.StartService(testenv.SecretsName, env.Command("gnome-keyring-daemon", "--foreground", "--components=secrets"))
}

func TestLogin_FailsEarlyWithoutDefaultCollection(t *testing.T) {
	env := testenv.NewSignedOut(t)
	startEmptyKeyring(env) // with no display, it cannot show its dialog
	env.Scope("login", "--device-auth").ExpectExit(3, "no default collection")
	env.ExpectNoConnection()
}

func TestLogin_CreatesDefaultCollection(t *testing.T) {
	img := testenv.NewPatternImage(image.Pt(800, 600))
	d := testenv.NewSignedOut(t).StartX11(img)
	prompter := "/usr/libexec/gcr-prompter"
	if _, err := os.Stat(prompter); err != nil {
		prompter = "/usr/lib/gcr-prompter" // Arch
	}
	d.RegisterActivatable("org.gnome.keyring.SystemPrompter", prompter)
	startEmptyKeyring(d.Env)
	login := d.Scope("login", "--device-auth").Launch()

	d.WatchedApp = "gcr-prompter"
	d.WaitForFocus("password text") // the prompter reports focus before its window is mapped
	d.WaitUntil("the prompt on screen", func() bool { return d.Screenshot().At(400, 300) != img.At(400, 300) })
	d.ExpectNoConnection()
	d.Type(testenv.KeyringPassword)
	d.Press("tab")
	d.Type(testenv.KeyringPassword)
	d.Press("enter")
	login.ExpectExit(0, "ABCD-1234")
	newSearchCommand(d.Env).ExpectExit(0, scriptedAnswer)
}
