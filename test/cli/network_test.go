//go:build integration

package cli

import (
	"net"
	"os"
	"testing"

	"scope/test/testenv"
)

// setGNOMEProxyKeys sets keys under org.gnome.system.proxy, each as a sub-schema, a name and a value.
func setGNOMEProxyKeys(env *testenv.Env, keys ...[3]string) {
	env.Setenv("XDG_CURRENT_DESKTOP=ubuntu:GNOME", "GSETTINGS_BACKEND=keyfile")
	for _, key := range keys {
		env.Run("gsettings", "set", "org.gnome.system.proxy"+key[0], key[1], key[2])
	}
}

// The test environment's servers are reachable only through its proxy.
func TestProxy_UsedFromEverySource(t *testing.T) {
	for origin, setProxy := range map[string]func(env *testenv.Env, host, port string){
		"http_proxy": func(env *testenv.Env, host, port string) { env.Setenv("http_proxy=" + host + ":" + port + "/") },
		".codex/.env": func(env *testenv.Env, host, port string) {
			env.WriteFile(".codex/.env", `export https_proxy="http://`+host+":"+port+`" # at work`)
		},
		"GNOME's": func(env *testenv.Env, host, port string) {
			setGNOMEProxyKeys(env, [3]string{"", "mode", "manual"}, [3]string{".https", "host", "'" + host + "'"}, [3]string{".https", "port", port})
		},
		"KDE's": func(env *testenv.Env, host, port string) {
			env.Setenv("XDG_CURRENT_DESKTOP=KDE")
			env.WriteFile(".config/kioslaverc", "[Proxy Settings]\nProxyType=1\nhttpsProxy=http://"+host+" "+port+"\n")
		},
	} {
		t.Run(origin, func(t *testing.T) {
			env := testenv.NewSignedOut(t)
			env.StartGnomeKeyring()
			env.Setenv("HTTPS_PROXY")
			host, port, _ := net.SplitHostPort(env.OpenAI.Address)
			setProxy(env, host, port)
			env.Scope("login", "--device-auth").ExpectExit(0)
			env.Scope("preflight").ExpectExit(0, env.OpenAI.Address, origin)
			env.OpenAI.RevokeAccess()
			newSearchCommand(env).ExpectExit(0, scriptedAnswer)
		})
	}
}

func TestProxy_UnusableIsReported(t *testing.T) {
	env := testenv.New(t)
	env.Setenv("HTTPS_PROXY")
	setGNOMEProxyKeys(env, [3]string{"", "mode", "auto"})
	for _, command := range []*testenv.Process{newSearchCommand(env), env.Scope("login")} {
		command.ExpectExit(3, "will not go around it", "GNOME's network settings", "PAC")
	}
	env.Setenv("NO_PROXY=*")
	runPreflight(env)
}

// wrapWithSystemCAs returns command in a mount namespace whose only CA bundle is the
// test environment's, at path. If path is empty, there is none.
func wrapWithSystemCAs(env *testenv.Env, path string, command *testenv.Process) *testenv.Process {
	options := []string{"--dev-bind", "/", "/", "--tmpfs", "/etc", "--unsetenv", "CODEX_CA_CERTIFICATE"}
	for _, etcPath := range []string{"/etc/passwd", "/etc/ld.so.cache", "/etc/alternatives"} {
		if _, err := os.Stat(etcPath); err == nil {
			options = append(options, "--ro-bind", etcPath, etcPath)
		}
	}
	if path != "" {
		options = append(options, "--ro-bind", env.Getenv("CODEX_CA_CERTIFICATE"), path)
	}
	return env.Command("bwrap", append(options, command.Args...)...)
}

func TestSearch_SystemCertificates(t *testing.T) {
	env := testenv.New(t)
	wrapWithSystemCAs(env, "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", newSearchCommand(env)).ExpectExit(0, scriptedAnswer) // Fedora 44
	env.OpenAI.ResetTraffic()
	wrapWithSystemCAs(env, "", newSearchCommand(env)).ExpectExit(3, "no CA certificates", "ca-certificates")
	env.ExpectNoConnection()
}
