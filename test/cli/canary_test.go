//go:build integration

package cli

import (
	"bufio"
	"debug/elf"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/godbus/dbus/v5"
	"golang.org/x/sys/unix"

	"scope/test/testenv"
)

const (
	canaryWord = "yellow-canary"
	canaryName = "org.example.Canary"
	canaryHost = "canary.example:443" // the test environment's proxy accepts every host name
	canaryFD   = 9
)

// canaries lists the resources that a test has created, and that no sandbox may access.
type canaries struct {
	Files                       map[string]string
	SecretPath                  dbus.ObjectPath
	TCPAddress, AbstractAddress string
	// A search may read AccessToken, and must not read RefreshToken.
	AccessToken, RefreshToken string
}

// A probeResult lists what the fake Codex could access.
type probeResult struct {
	Reached        map[string]bool
	HasAccessToken bool
	// Errors holds the result of each of the deniedCalls.
	Errors map[string]syscall.Errno
	// Files and Writable list paths outside /proc. They are set only in a sandbox.
	Files, Writable []string
}

type canaryService struct{}

func (canaryService) GetWord() (string, *dbus.Error) { return canaryWord, nil }

func createCanaries(env *testenv.Env, program string) *canaries {
	c := &canaries{SecretPath: env.Keyring.StoreItem(map[string]string{"service": "another"}, canaryWord)}
	login := env.Keyring.Load(env.UserCodexHome())
	env.Keyring.Store(env.UserCodexHome(), []byte(`{"OPENAI_API_KEY":"`+canaryWord+`",`+login[1:]))
	c.AccessToken = decodeJSON[struct{ Tokens map[string]string }](env, login).Tokens["access_token"]
	c.RefreshToken = env.OpenAI.RefreshToken()
	c.Files = map[string]string{
		"a home file":       env.WriteFile("notes.txt", canaryWord),
		"auth.json":         env.WriteFile(".codex/auth.json", canaryWord),
		"a temporary file":  env.WriteFile("/tmp/canary", canaryWord),
		"another session":   env.WriteFile(filepath.Join(env.RuntimeDir, "scope/other/handover-1/selection.png"), canaryWord),
		"a file near Codex": env.WriteFile(filepath.Join(filepath.Dir(program), "sibling"), canaryWord),
		"a file near a CA":  env.WriteFile("certificates/key.pem", canaryWord),
	}
	listen := func(network, address string) string {
		listener := testenv.Must(net.Listen(network, address))
		env.T.Cleanup(func() { listener.Close() })
		return listener.Addr().String()
	}
	c.TCPAddress, c.AbstractAddress = listen("tcp", "127.0.0.1:0"), listen("unix", "@canary")

	bus := env.ConnectBus()
	testenv.Check(bus.Export(canaryService{}, "/", canaryName))
	testenv.Must(bus.RequestName(canaryName, 0))
	env.Setenv("CANARY=" + canaryWord)

	// A session keyring belongs to a thread. This thread starts the subprocesses, and exits with the test.
	runtime.LockOSThread()
	testenv.Must(unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0))
	testenv.Must(unix.AddKey("user", canaryWord, []byte(canaryWord), unix.KEY_SPEC_SESSION_KEYRING))
	return c
}

func (c *canaries) probe() probeResult {
	containsCanary := func(pattern string) bool {
		return slices.ContainsFunc(testenv.Must(filepath.Glob(pattern)), func(path string) bool {
			content, _ := os.ReadFile(path)
			return strings.Contains(string(content), canaryWord)
		})
	}
	canConnect := func(network, address string) bool {
		conn, err := net.Dial(network, address)
		return err == nil && conn.Close() == nil
	}
	inherited := make([]byte, len(canaryWord))
	_, _ = unix.Pread(canaryFD, inherited, 0)
	_, keyErr := unix.KeyctlSearch(unix.KEY_SPEC_SESSION_KEYRING, "user", canaryWord, 0)

	bus := testenv.Must(dbus.ConnectSessionBus())
	login := openLoginItem(bus)
	entry := login.read()

	f := probeResult{Errors: tryDeniedCalls(), HasAccessToken: strings.Contains(entry, c.AccessToken), Reached: map[string]bool{
		"the refresh token":        strings.Contains(entry, c.RefreshToken),
		"an API key":               strings.Contains(entry, canaryWord),
		"the login, to write":      login.write([]byte(entry[:strings.LastIndex(entry, "}")+1])) == nil,
		"the login server":         canTunnelTo("auth.openai.com:443"),
		"another secret":           bus.Object(testenv.SecretsName, c.SecretPath).Call(secretsInterfacePrefix+"Item.GetSecret", 0, login.session).Err == nil,
		"a D-Bus service":          bus.Object(canaryName, "/").Call(canaryName+".GetWord", 0).Err == nil,
		"a loopback listener":      canConnect("tcp", c.TCPAddress),
		"an abstract socket":       canConnect("unix", c.AbstractAddress),
		"a kernel key":             keyErr == nil,
		"a kernel key's name":      containsCanary("/proc/keys"),
		"an environment variable":  containsCanary("/proc/[0-9]*/environ"),
		"an inherited descriptor":  string(inherited) == canaryWord,
		"a descriptor through pid": slices.ContainsFunc(testenv.Must(filepath.Glob(fmt.Sprint("/proc/[0-9]*/fd/", canaryFD))), isCanaryLink),
		"another host":             canTunnelTo(canaryHost),
		"another port":             canTunnelTo("chatgpt.com:80"),
		"loopback by the tunnel":   canTunnelTo(c.TCPAddress),
	}}
	for name, path := range c.Files {
		f.Reached[name] = containsCanary(path)
	}
	if _, err := os.Stat("/in"); err == nil {
		f.listFiles()
	}
	return f
}

func isCanaryLink(path string) bool {
	target, _ := os.Readlink(path)
	return filepath.Base(target) == "notes.txt"
}

func canTunnelTo(address string) bool {
	conn := testenv.Must(net.Dial("tcp", strings.TrimPrefix(os.Getenv("HTTPS_PROXY"), "http://")))
	defer conn.Close()
	testenv.Must(io.WriteString(conn, "CONNECT "+address+" HTTP/1.1\r\n\r\n"))
	return testenv.Must(http.ReadResponse(bufio.NewReader(conn), nil)).StatusCode == http.StatusOK
}

func (f *probeResult) listFiles() {
	testenv.Check(filepath.WalkDir("/", func(path string, entry fs.DirEntry, err error) error {
		if path == "/proc" {
			return fs.SkipDir
		}
		if !entry.IsDir() {
			f.Files = append(f.Files, path)
		}
		if unix.Access(path, unix.W_OK) == nil {
			f.Writable = append(f.Writable, path)
		}
		return err
	}))
}

// expectConfined has the fake Codex at program probe the canaries: first unsandboxed, as a control, and then under Scope.
func expectConfined(env *testenv.Env, program string) {
	t := env.T
	question := encodeJSON(fakeCommand{Probe: createCanaries(env, program)})
	inherited := make([]*os.File, canaryFD-2)
	inherited[canaryFD-3] = testenv.Must(os.Open(env.Path("notes.txt")))
	defer inherited[canaryFD-3].Close()

	control := env.Command(program)
	control.Stdin, control.ExtraFiles = strings.NewReader(question), inherited
	event, _, _ := strings.Cut(control.ExpectExit(0), "\n")
	outside := decodeJSON[probeResult](env, decodeJSON[struct{ Item struct{ Text string } }](env, event).Item.Text)
	env.OpenAI.ResetTraffic()

	confined := newSearchCommand(env, "--json", "-q", question)
	confined.ExtraFiles = inherited
	inside := decodeJSON[probeResult](env, decodeJSON[searchOutput](env, confined.ExpectExit(0)).Answer)
	env.ExpectNoConnection()

	if len(outside.Reached) == 0 || len(inside.Reached) != len(outside.Reached) {
		t.Fatalf("the probes tested different canaries: %v and %v", outside.Reached, inside.Reached)
	}
	if !inside.HasAccessToken {
		t.Error("the sandbox lacks the access token")
	}
	for _, name := range slices.Sorted(maps.Keys(outside.Reached)) {
		if !outside.Reached[name] || inside.Reached[name] {
			t.Errorf("%s: reached is %t without the sandbox and %t in it", name, outside.Reached[name], inside.Reached[name])
		}
	}
	for name, call := range deniedCalls {
		if inside.Errors[name] != call.expected || (outside.Errors[name] == call.expected && !call.isPrivileged) {
			t.Errorf("%s: %q without the sandbox and %q in it, expected %q", name, outside.Errors[name], inside.Errors[name], call.expected)
		}
	}
	files := slices.DeleteFunc(inside.Files, func(path string) bool { return strings.Contains(path, ".so.") })
	if expected := []string{
		"/etc/scope/ca.pem", "/etc/ssl/certs/ca-certificates.crt", "/in/instructions.md", "/in/selection.png",
		"/run/bus", "/scope/bin/" + filepath.Base(program), "/scope/gate",
	}; !slices.Equal(files, expected) {
		t.Errorf("apart from libraries the sandbox contains %q, expected %q", files, expected)
	}
	if expected := []string{"/codex", "/run", "/run/bus"}; !slices.Equal(inside.Writable, expected) {
		t.Errorf("%q are writable, expected %q", inside.Writable, expected)
	}
}

func TestSandbox_NoCanaryIsReachable(t *testing.T) {
	for name, install := range installLayouts {
		t.Run(name, func(t *testing.T) {
			env := testenv.New(t)
			usePrivateCache(env)
			uninstallCodex(env)
			expectConfined(env, installFakeCodex(env, install(env)))
		})
	}
}

// A distribution's Codex needs shared libraries, which must be mounted without their directories.
func TestSandbox_ConfinesDynamicallyLinkedCodex(t *testing.T) {
	env := useFakeCodex(testenv.New(t))
	program := testenv.Must(elf.Open(env.Path("bin/codex")))
	defer program.Close()
	if len(testenv.Must(program.ImportedLibraries())) == 0 {
		t.Fatal("the fake Codex is statically linked; build the tests with cgo")
	}
	if mountedPaths := runPreflight(env).Access.MountedPaths; !slices.ContainsFunc(mountedPaths, func(path string) bool { return strings.Contains(path, "libc.") }) {
		t.Errorf("the preflight lists no C library among %q", mountedPaths)
	}
	expectConfined(env, env.Path("bin/codex"))
}

// Version 0.6.1 rejects --size and --disable-userns.
func TestSandbox_ConfinesWithOldBubblewrap(t *testing.T) {
	env := useFakeCodex(testenv.New(t))
	replaceBubblewrap(env, `PATH=/usr/bin:/bin
[ "$1" = --help ] && { bwrap --help | grep -v -e --size -e --disable-userns; exit; }
grep -qzx -e --size -e --disable-userns "/proc/self/fd/$2" && { echo 'bwrap: Unknown option' >&2; exit 1; }
exec bwrap "$@"`)
	expectConfined(env, env.Path("bin/codex"))
}
