//go:build integration

package cli

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/godbus/dbus/v5"
	ss "github.com/zalando/go-keyring/secret_service"

	"scope/launcher/codex"
	"scope/launcher/keyring"
	"scope/launcher/mockapi"
	"scope/launcher/preflight"
	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

// When run under the name codex, this test binary is a fake of a compromised or
// broken Codex. The real one cannot be made to behave in those ways.

// A fakeCommand tells the fake Codex what to do. It is passed as the question, in JSON.
type fakeCommand struct {
	// Print is written to stdout, in an infinite loop if Endless is set.
	Print   string
	Endless bool
	// Hang ignores every signal that it can, and never exits.
	Hang bool
	// Probe makes the answer a probeResult for these canaries.
	Probe *canaries
}

// Values of the model setting that make the fake Codex fail or delay the audit.
const (
	modelWithoutSearch = "without-search"
	modelRejectsBase   = "rejects-base"
	modelSilent        = "silent"
	modelSlow          = "slow"       // takes longer than preflight.Timeout
	modelNovelItem     = "novel-item" // reports a call of the search tool with an unknown item type
)

// noRefreshCodexName is the executable name of a fake Codex that cannot refresh tokens.
const noRefreshCodexName = "codex-without-refresh"

func installFakeCodex(env *testenv.Env, path string) string {
	return env.WriteFile(path, readFile(testenv.Self))
}

// useFakeCodex makes the fake the only Codex in env, and returns env.
func useFakeCodex(env *testenv.Env) *testenv.Env {
	usePrivateCache(env)
	uninstallCodex(env)
	installFakeCodex(env, "bin/codex")
	return env
}

func encodeAnswerEvents(text string) string {
	return encodeJSON(fakeopenai.Object{"type": "item.completed", "item": fakeopenai.Object{"type": "agent_message", "text": text}}) +
		"\n" + `{"type":"turn.completed"}` + "\n"
}

func runFakeCodex() {
	if slices.Contains(os.Args, "debug") {
		return // the fake has no model catalog
	}
	if slices.Contains(os.Args, "app-server") {
		runFakeRefresh()
		return
	}
	var command fakeCommand
	if json.Unmarshal(testenv.Must(io.ReadAll(os.Stdin)), &command) != nil {
		runFakeAuditSearch()
		return
	}
	if command.Probe != nil {
		command.Print = encodeAnswerEvents(encodeJSON(command.Probe.probe()))
	}
	fmt.Print(command.Print)
	for command.Endless {
		fmt.Print(command.Print)
	}
	if command.Hang {
		signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		time.Sleep(time.Hour)
	}
}

func runFakeAuditSearch() {
	tools := `{"tools":[{"type":"web_search"}]}`
	switch isModel := func(name string) bool { return slices.Contains(os.Args, "--model="+name) }; {
	case isModel(modelWithoutSearch):
		tools = `{"tools":[]}`
	case isModel(modelRejectsBase) && slices.Contains(os.Args, "features.shell_tool=false"):
		fmt.Fprintln(os.Stderr, "unknown configuration field `features.shell_tool`")
		os.Exit(1)
	case isModel(modelSilent):
		time.Sleep(time.Hour)
	case isModel(modelSlow):
		time.Sleep(preflight.Timeout + time.Second) // tests a real timeout, which must not apply to the audit
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(readFile(os.Getenv("CODEX_CA_CERTIFICATE"))))
	client := http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots}}}
	response := testenv.Must(client.Post("https://"+codex.ModelHost+mockapi.ResponsesPath, "application/json", strings.NewReader(tools)))
	defer response.Body.Close()
	if bytes.Contains(testenv.Must(io.ReadAll(response.Body)), []byte("web_search_call")) && slices.Contains(os.Args, "--model="+modelNovelItem) {
		fmt.Println(`{"type":"item.completed","item":{"type":"novel"}}`)
	}
	fmt.Print(encodeAnswerEvents("audit"))
}

func runFakeRefresh() {
	if !strings.HasSuffix(os.Args[0], noRefreshCodexName) {
		_ = openLoginItem(testenv.Must(dbus.ConnectSessionBus())).write(keyring.NewFakeCredentials("audit", "next", time.Now())) // Scope kills the process during this call
	}
}

// A loginItem is the fake Codex's client for the first matching Secret Service item.
type loginItem struct {
	item    dbus.BusObject
	session dbus.ObjectPath
	key     cipher.Block
}

func openLoginItem(bus *dbus.Conn) loginItem {
	service := bus.Object(testenv.SecretsName, "/org/freedesktop/secrets")
	var serverPublicKey []byte // with a private key of 1, this is also the shared secret
	var session dbus.ObjectPath
	testenv.Check(service.Call(secretsInterfacePrefix+"Service.OpenSession", 0, "dh-ietf1024-sha256-aes128-cbc-pkcs7", dbus.MakeVariant([]byte{2})).Store(&serverPublicKey, &session))
	var items []dbus.ObjectPath
	testenv.Check(service.Call(secretsInterfacePrefix+"Service.SearchItems", 0, map[string]string{"service": "Codex Auth"}).Store(&items, new([]dbus.ObjectPath)))
	key := testenv.Must(hkdf.Key(sha256.New, new(big.Int).SetBytes(serverPublicKey).FillBytes(make([]byte, 128)), nil, "", 16))
	return loginItem{bus.Object(testenv.SecretsName, items[0]), session, testenv.Must(aes.NewCipher(key))}
}

func (l loginItem) read() string {
	var secret ss.Secret
	testenv.Check(l.item.Call(secretsInterfacePrefix+"Item.GetSecret", 0, l.session).Store(&secret))
	cipher.NewCBCDecrypter(l.key, secret.Parameters).CryptBlocks(secret.Value, secret.Value)
	return string(secret.Value)
}

func (l loginItem) write(login []byte) error {
	padding := aes.BlockSize - len(login)%aes.BlockSize
	secret := ss.Secret{Session: l.session, Parameters: make([]byte, aes.BlockSize), Value: append(login, bytes.Repeat([]byte{byte(padding)}, padding)...)}
	cipher.NewCBCEncrypter(l.key, secret.Parameters).CryptBlocks(secret.Value, secret.Value)
	return l.item.Call(secretsInterfacePrefix+"Item.SetSecret", 0, secret).Err
}
