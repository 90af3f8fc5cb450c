//go:build integration

package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"
	ss "github.com/zalando/go-keyring/secret_service"

	"scope/test/testenv"
)

// When run under one of these names, this test binary is a fake of a keyring that cannot
// be installed in the test environment. Each follows its source code as of August 2026:
//
// oo7 (server/src/{item,collection}/mod.rs) writes its file only when an item is
// created or deleted, gives a replaced item a new path, finds nothing in a locked
// collection, and has a session collection that is always open.
//
// ksecretd (src/runtime/ksecretd/kwalletfreedesktop*.cpp) is activated under its own bus
// name, and reports a wallet as locked until an unlock prompt has run. The prompt
// shows no dialog if PAM has opened the wallet.
const (
	oo7      = "oo7-daemon"
	ksecretd = "ksecretd"
)

const (
	keyringFile        = "keyring.json"
	oo7ContentType     = "xdg:content-type"
	dialogShownMessage = "a dialog asks for the password"

	secretsPath       = dbus.ObjectPath("/org/freedesktop/secrets")
	loginCollection   = secretsPath + "/collection/login"
	sessionCollection = secretsPath + "/collection/session"
	promptPath        = secretsPath + "/prompt/1"
)

type storedItem struct {
	Attributes map[string]string
	Secret     []byte
}

func (i storedItem) matches(expected map[string]string) bool {
	for name, value := range expected {
		if i.Attributes[name] != value {
			return false
		}
	}
	return true
}

type fakeKeyring struct {
	bus   *dbus.Conn
	isOO7 bool

	mu           sync.Mutex
	locked       bool
	fileItems    []storedItem
	items        map[dbus.ObjectPath]storedItem
	createdCount int
}

func runFakeKeyring(name string) {
	k := &fakeKeyring{bus: testenv.Must(dbus.ConnectSessionBus()), isOO7: name == oo7, items: map[dbus.ObjectPath]storedItem{}}
	k.locked = !k.isOO7 || slices.Contains(os.Args, "--locked")
	testenv.Check(json.Unmarshal([]byte(readFile(filepath.Join(os.Getenv("HOME"), keyringFile))), &k.fileItems))
	for _, item := range k.fileItems {
		k.addItem(item)
	}
	for _, kind := range []string{"Service", "Collection", "Item", "Session", "Prompt"} {
		testenv.Check(k.bus.ExportSubtree(k, secretsPath, secretsInterfacePrefix+kind))
	}
	testenv.Check(k.bus.ExportSubtree(k, secretsPath, "org.freedesktop.DBus.Properties"))
	if !k.isOO7 {
		testenv.Must(k.bus.RequestName(kwalletName, 0))
	}
	testenv.Must(k.bus.RequestName(testenv.SecretsName, 0))
	<-k.bus.Context().Done()
}

func (k *fakeKeyring) addItem(item storedItem) dbus.ObjectPath {
	k.createdCount++
	path := dbus.ObjectPath(fmt.Sprint(loginCollection, "/", k.createdCount))
	k.items[path] = item
	return path
}

// deleteFromFile removes every item with the attributes from the file.
func (k *fakeKeyring) deleteFromFile(attributes map[string]string) {
	k.fileItems = slices.DeleteFunc(k.fileItems, func(item storedItem) bool { return item.matches(attributes) })
}

func (k *fakeKeyring) saveFile() {
	testenv.Check(os.WriteFile(filepath.Join(os.Getenv("HOME"), keyringFile), []byte(encodeJSON(k.fileItems)), 0o600))
}

func (k *fakeKeyring) lock() (unlock func()) {
	k.mu.Lock()
	return k.mu.Unlock
}

func getObjectPath(call dbus.Message) dbus.ObjectPath {
	return call.Headers[dbus.FieldPath].Value().(dbus.ObjectPath)
}

func (k *fakeKeyring) Get(call dbus.Message, _, name string) (dbus.Variant, *dbus.Error) {
	defer k.lock()()
	collections := []dbus.ObjectPath{loginCollection}
	if k.isOO7 {
		collections = append(collections, sessionCollection)
	}
	return dbus.MakeVariant(map[string]any{
		"Collections": collections,
		"Locked":      k.locked && strings.HasPrefix(string(getObjectPath(call)), string(loginCollection)),
		"Label":       "login",
		"Attributes":  k.items[getObjectPath(call)].Attributes,
	}[name]), nil
}

func (*fakeKeyring) ReadAlias(string) (dbus.ObjectPath, *dbus.Error) {
	if slices.Contains(os.Args, "--other-default") {
		return sessionCollection, nil
	}
	return loginCollection, nil
}

func (k *fakeKeyring) Lock(objects []dbus.ObjectPath) ([]dbus.ObjectPath, dbus.ObjectPath, *dbus.Error) {
	defer k.lock()()
	k.locked = true
	return objects, "/", nil
}

func (*fakeKeyring) OpenSession(string, dbus.Variant) (dbus.Variant, dbus.ObjectPath, *dbus.Error) {
	return dbus.MakeVariant(""), secretsPath + "/session/1", nil
}

func (k *fakeKeyring) SearchItems(expected map[string]string) (unlocked, locked []dbus.ObjectPath, _ *dbus.Error) {
	defer k.lock()()
	for path, item := range k.items {
		switch {
		case !item.matches(expected):
		case !k.locked:
			unlocked = append(unlocked, path)
		case !k.isOO7:
			locked = append(locked, path)
		}
	}
	return unlocked, locked, nil
}

func (*fakeKeyring) Unlock(objects []dbus.ObjectPath) ([]dbus.ObjectPath, dbus.ObjectPath, *dbus.Error) {
	if objects[0] != loginCollection { // oo7 does not resolve an alias
		return nil, "/", nil
	}
	return nil, promptPath, nil
}

func (k *fakeKeyring) Prompt(string) *dbus.Error {
	defer k.lock()()
	if !slices.Contains(os.Args, "--pam-login") {
		fmt.Println(dialogShownMessage)
	}
	k.locked = false
	testenv.Check(k.bus.Emit(promptPath, secretsInterfacePrefix+"Prompt.Completed", false, dbus.MakeVariant([]dbus.ObjectPath{loginCollection})))
	return nil
}

func (k *fakeKeyring) GetSecret(call dbus.Message, session dbus.ObjectPath) (ss.Secret, *dbus.Error) {
	defer k.lock()()
	return ss.NewSecret(session, string(k.items[getObjectPath(call)].Secret)), nil
}

func (k *fakeKeyring) SetSecret(call dbus.Message, secret ss.Secret) *dbus.Error {
	defer k.lock()()
	k.items[getObjectPath(call)] = storedItem{k.items[getObjectPath(call)].Attributes, secret.Value}
	return nil
}

func (k *fakeKeyring) Delete(call dbus.Message) (dbus.ObjectPath, *dbus.Error) {
	defer k.lock()()
	k.deleteFromFile(k.items[getObjectPath(call)].Attributes)
	k.saveFile()
	delete(k.items, getObjectPath(call))
	return "/", nil
}

func (k *fakeKeyring) CreateItem(properties map[string]dbus.Variant, secret ss.Secret, replace bool) (item, prompt dbus.ObjectPath, _ *dbus.Error) {
	defer k.lock()()
	attributes := map[string]string{oo7ContentType: secret.ContentType}
	maps.Copy(attributes, properties[secretsInterfacePrefix+"Item.Attributes"].Value().(map[string]string))
	if replace {
		k.deleteFromFile(attributes)
		maps.DeleteFunc(k.items, func(_ dbus.ObjectPath, old storedItem) bool { return old.matches(attributes) })
	}
	k.fileItems = append(k.fileItems, storedItem{attributes, secret.Value})
	k.saveFile()
	return k.addItem(storedItem{attributes, secret.Value}), "/", nil
}
