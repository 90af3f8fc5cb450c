//go:build integration

package cli

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"scope/launcher/auth"
	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

const ownHome = ".local/share/scope/codex"

// Codex refreshes a token that has less than a few minutes left.
const shortValidity = time.Minute

func TestLoginAndLogout_LeaveAuthFileUnchanged(t *testing.T) {
	env := testenv.NewSignedOut(t)
	env.StartGnomeKeyring()
	userLogin := string(env.OpenAI.IssueLogin(time.Hour))
	authFile := env.WriteFile(".codex/auth.json", userLogin)

	env.Scope("login", "--device-auth").ExpectExit(0, "ABCD-1234")
	expectValidLogin(env, env.Path(ownHome))
	newSearchCommand(env).ExpectExit(0, scriptedAnswer)
	env.Scope("logout").ExpectExit(0)
	newSearchCommand(env).ExpectExit(3, "only in auth.json")
	if readFile(authFile) != userLogin {
		t.Error("auth.json changed")
	}
	if files := env.Run("find", env.Path(ownHome), "-name", "auth.json"); files != "" {
		t.Errorf("the login was written to %s", files)
	}
}

func TestLogin_InBrowser(t *testing.T) {
	env := testenv.NewSignedOut(t)
	env.StartGnomeKeyring()
	env.Setenv("BROWSER=/bin/true")
	startLogin := func() (*testenv.Process, url.Values) {
		login := env.Scope("login").Launch()
		var page []string
		env.WaitUntil("the sign-in page", func() bool {
			page = regexp.MustCompile(`authorize\?(\S+)\s`).FindStringSubmatch(login.Out.String())
			return page != nil
		})
		return login, testenv.Must(url.ParseQuery(page[1]))
	}
	interrupted, _ := startLogin()
	testenv.Check(interrupted.Process.Signal(syscall.SIGINT))
	interrupted.ExpectExit(130)
	env.ExpectNothingLeft()

	login, page := startLogin()
	testenv.Must(http.Get(page.Get("redirect_uri") + "?code=code&state=" + page.Get("state"))).Body.Close()
	login.ExpectExit(0)
	expectValidLogin(env, env.Path(ownHome))
}

func TestLogin_StartsKeyring(t *testing.T) {
	env := testenv.New(t)
	env.Keyring.Daemon.Stop()
	startLogin := "#!/bin/sh\nprintf " + testenv.KeyringPassword + " | gnome-keyring-daemon --foreground --unlock --components=secrets\n"
	env.RegisterActivatable(testenv.SecretsName, env.WriteFile("start-keyring", startLogin))
	env.Scope("login", "--device-auth").ExpectExit(0, "holds a login")
	env.ExpectNoConnection()
	newSearchCommand(env).ExpectExit(0, scriptedAnswer)
}

func TestSearch_PrefersOwnKeyringEntry(t *testing.T) {
	env := testenv.New(t)
	userLogin := env.Keyring.Load(env.UserCodexHome())
	env.Keyring.Store(env.Path(ownHome), env.OpenAI.IssueLogin(shortValidity))
	newSearchCommand(env).ExpectExit(0, scriptedAnswer)
	expectValidLogin(env, env.Path(ownHome))
	expectOneRefresh(env)

	env.Scope("logout").ExpectExit(0, "Your own Codex still has a login")
	if env.Keyring.Load(env.Path(ownHome)) != "" || env.Keyring.Load(env.UserCodexHome()) != userLogin {
		t.Error("logout kept Scope's entry, or changed the user's")
	}
}

func expectValidLogin(env *testenv.Env, home string) {
	env.T.Helper()
	if !strings.Contains(env.Keyring.Load(home), env.OpenAI.RefreshToken()) {
		env.T.Errorf("the keyring lacks the valid refresh token, %s", env.OpenAI.RefreshToken())
	}
}

func expectOneRefresh(env *testenv.Env) {
	env.T.Helper()
	if traffic := env.OpenAI.Traffic(); traffic.RefreshCount != 1 || traffic.TokenReuseCount != 0 {
		env.T.Errorf("%d refreshes, %d of them with a used token; expected one", traffic.RefreshCount, traffic.TokenReuseCount)
	}
}

var keyringStarters = map[string]func(*testenv.Env){
	"gnome-keyring": (*testenv.Env).StartGnomeKeyring,
	"another collection": func(env *testenv.Env) {
		env.StartGnomeKeyring()
		env.Keyring.UseNewCollection("work")
	},
	"KeePassXC": (*testenv.Env).StartKeePassXC,
}

func TestRefresh_OnceForConcurrentSearches(t *testing.T) {
	for name, startKeyring := range keyringStarters {
		t.Run(name, func(t *testing.T) {
			env := testenv.NewSignedOut(t)
			startKeyring(env)
			for _, revoked := range []bool{false, true} {
				if revoked {
					env.OpenAI.RevokeAccess()
				} else {
					env.Keyring.Store(env.UserCodexHome(), env.OpenAI.IssueLogin(shortValidity))
					runPreflight(env) // caches the audit, so that the searches do not each run it
				}
				env.OpenAI.ResetTraffic()
				searches := []*testenv.Process{newSearchCommand(env), newSearchCommand(env), newSearchCommand(env), newSearchCommand(env)}
				for _, s := range searches {
					s.Launch()
				}
				for _, s := range searches {
					s.ExpectExit(0, scriptedAnswer)
				}
				expectOneRefresh(env)
				expectValidLogin(env, env.UserCodexHome())
			}
			env.Keyring.Lock()
			newSearchCommand(env).ExpectExit(3, "keyring is locked")
			env.ExpectNothingLeft()
		})
	}
}

// startBlockedRefresh starts a search whose token has expired. The refresh response is blocked until unblock is closed.
func startBlockedRefresh(env *testenv.Env) (searchProcess *testenv.Process, unblock chan struct{}) {
	env.Keyring.Store(env.UserCodexHome(), env.OpenAI.IssueLogin(-time.Minute))
	unblock = make(chan struct{})
	env.OpenAI.SetScript(func(s *fakeopenai.Script) { s.HoldRefresh = unblock })
	searchProcess = newSearchCommand(env).Launch()
	env.WaitUntil("the refresh request", func() bool { return env.OpenAI.Traffic().RefreshCount == 1 })
	return searchProcess, unblock
}

func TestRefresh_FinishesAfterCancel(t *testing.T) {
	env := testenv.New(t)
	canceled, unblock := startBlockedRefresh(env)

	testenv.Check(canceled.Process.Signal(syscall.SIGINT))
	env.WaitUntil("the prestarted Codex to exit", func() bool { return len(testenv.FindProcesses("codex")) == 1 })
	close(unblock)
	canceled.ExpectExit(130)
	expectValidLogin(env, env.UserCodexHome())
	if len(env.OpenAI.Traffic().Requests) > 0 {
		t.Error("the image was sent after the cancellation")
	}
	env.ExpectNothingLeft()
}

func TestRefresh_AbortedAtExitIfHung(t *testing.T) {
	env := testenv.New(t)
	canceled, _ := startBlockedRefresh(env)
	testenv.Check(canceled.Process.Signal(syscall.SIGTERM))
	canceled.ExpectExit(130)
	env.ExpectNothingLeft()
}

func TestRefresh_MayExceedCloseTimeout(t *testing.T) {
	env := testenv.New(t)
	searchProcess, unblock := startBlockedRefresh(env)
	// This tests a real timeout: auth.CloseTimeout applies only at exit, and must not abort a running search's refresh.
	time.Sleep(auth.CloseTimeout + time.Second)
	close(unblock)
	searchProcess.ExpectExit(0, scriptedAnswer)
	expectValidLogin(env, env.UserCodexHome())
}

func TestRefresh_SurvivesKeyringLock(t *testing.T) {
	env := testenv.New(t)
	searchProcess, unblock := startBlockedRefresh(env)
	env.Keyring.Lock()
	close(unblock)
	searchProcess.ExpectExit(0, scriptedAnswer, auth.UnsavedLoginNote)

	env.Keyring.Unlock()
	if output := newSearchCommand(env).ExpectExit(0, scriptedAnswer); strings.Contains(output, auth.UnsavedLoginNote) {
		t.Error("the note is still shown after the keyring was unlocked")
	}
	expectOneRefresh(env)
	expectValidLogin(env, env.UserCodexHome())
	env.ExpectNothingLeft()
}

func TestRefresh_FailureIgnoredWhileTokenIsValid(t *testing.T) {
	env := testenv.New(t)
	env.Keyring.Store(env.UserCodexHome(), env.OpenAI.IssueLogin(4*time.Minute))
	newReplyFault(fakeopenai.TokenPath, http.StatusServiceUnavailable, "")(env)
	newSearchCommand(env).ExpectExit(0, scriptedAnswer)

	unblock := make(chan struct{})
	env.OpenAI.SetScript(func(s *fakeopenai.Script) { s.HoldRefresh = unblock })
	slow := newSearchCommand(env).Launch()
	waitForOutput(env, slow, scriptedAnswer)
	close(unblock)
	slow.ExpectExit(0)
	expectValidLogin(env, env.UserCodexHome())
}

// Scope 0.1.0 wrote the entry back in this form, with all that Codex had put there.
func TestSearch_AcceptsFirstReleaseKeyringEntry(t *testing.T) {
	env := testenv.New(t)
	tokens := decodeJSON[struct{ Tokens map[string]string }](env, string(env.OpenAI.IssueLogin(time.Hour))).Tokens
	entry := `{"OPENAI_API_KEY":"made-up","auth_mode":"chatgpt","last_refresh":"2026-12-01T10:00:00.123456789Z","tokens":{` +
		`"access_token":"` + tokens["access_token"] + `","account_id":"account-1","id_token":"` + tokens["id_token"] +
		`","login_owner_id":"owner","refresh_token":"` + tokens["refresh_token"] + `"}}`
	env.Keyring.Store(env.Path(ownHome), []byte(entry))
	newSearchCommand(env).ExpectExit(0, scriptedAnswer)
	if env.Keyring.Load(env.Path(ownHome)) != entry {
		t.Error("a search changed the entry")
	}
	env.OpenAI.RevokeAccess()
	newSearchCommand(env).ExpectExit(0, scriptedAnswer)
	expectValidLogin(env, env.Path(ownHome))
	if refreshed := env.Keyring.Load(env.Path(ownHome)); !strings.Contains(refreshed, `"made-up"`) || !strings.Contains(refreshed, `"login_owner_id":"owner"`) {
		t.Errorf("the refresh lost a field: %s", refreshed)
	}
}
