package testenv

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/godbus/dbus/v5"
	ss "github.com/zalando/go-keyring/secret_service"
)

// D-Bus names of the Secret Service, and the test keyring's password.
const (
	SecretsName     = "org.freedesktop.secrets"
	KeyringPassword = "made-up"

	secretsPath = "/org/freedesktop/secrets"
	secretsAPI  = "org.freedesktop.Secret."
)

// A Keyring is the test's own client of the Secret Service.
type Keyring struct {
	Daemon *Process
	// Collection is where Store puts items.
	Collection dbus.ObjectPath

	env     *Env
	conn    *dbus.Conn
	session dbus.ObjectPath
}

// StartGnomeKeyring starts gnome-keyring with an unlocked login collection.
func (env *Env) StartGnomeKeyring() {
	daemon := env.Command("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	daemon.Stdin = strings.NewReader(KeyringPassword)
	env.UseKeyring(daemon)
}

// keePassDatabase exposes its root group to the Secret Service.
const keePassDatabase = `<KeePassFile><Meta><DatabaseName>Passwords</DatabaseName><CustomData><Item>
<Key>FDO_SECRETS_EXPOSED_GROUP</Key><Value>{01010101-0101-0101-0101-010101010101}</Value>
</Item></CustomData></Meta><Root><Group><UUID>AQEBAQEBAQEBAQEBAQEBAQ==</UUID><Name>Root</Name></Group></Root></KeePassFile>`

// StartKeePassXC starts KeePassXC with an unlocked database and access confirmation disabled.
func (env *Env) StartKeePassXC() {
	database := env.Path("Passwords.kdbx")
	create := env.Command("keepassxc-cli", "import", "--set-password", "--decryption-time", "100", env.WriteFile("Passwords.xml", keePassDatabase), database)
	create.Stdin = strings.NewReader(strings.Repeat(KeyringPassword+"\n", 2))
	create.ExpectExit(0)
	config := env.WriteFile("keepassxc.ini", "[General]\nSingleInstance=false\n[FdoSecrets]\nEnabled=true\nConfirmAccessItem=false\nShowNotification=false\n")
	daemon := env.Command("keepassxc", "-platform", "offscreen", "--config", config, "--pw-stdin", database)
	daemon.Stdin, daemon.Env = strings.NewReader(KeyringPassword+"\n"), append(daemon.Env, "TMPDIR="+env.Dir)
	env.UseKeyring(daemon)
}

// UseKeyring starts a Secret Service and waits for its default collection.
func (env *Env) UseKeyring(daemon *Process) {
	k := &Keyring{Daemon: env.StartService(SecretsName, daemon), env: env, conn: env.ConnectBus()}
	env.WaitUntil("the default collection", func() bool {
		return k.Call(secretsPath, secretsAPI+"Service.ReadAlias", "default").Store(&k.Collection) == nil && k.Collection != "/" && !k.isLocked()
	})
	Check(k.Call(secretsPath, secretsAPI+"Service.OpenSession", "plain", dbus.MakeVariant("")).Store(new(dbus.Variant), &k.session))
	env.Keyring = k
}

// Call calls a method of the Secret Service.
func (k *Keyring) Call(path dbus.ObjectPath, method string, args ...any) *dbus.Call {
	return k.conn.Object(SecretsName, path).Call(method, 0, args...)
}

// CodexAttributes returns the attributes of the item in which Codex stores the login for codexHome.
func CodexAttributes(codexHome string) map[string]string {
	user := fmt.Sprintf("cli|%.8x", sha256.Sum256([]byte(codexHome)))
	return map[string]string{"service": "Codex Auth", "username": user, "target": "default", "application": "rust-keyring"}
}

// Store saves login as Codex does for codexHome.
func (k *Keyring) Store(codexHome string, login []byte) {
	k.StoreItem(CodexAttributes(codexHome), string(login))
}

// StoreItem saves secret with the given attributes, and returns the item's path.
func (k *Keyring) StoreItem(attributes map[string]string, secret string) (item dbus.ObjectPath) {
	properties := map[string]dbus.Variant{
		secretsAPI + "Item.Label": dbus.MakeVariant("test"), secretsAPI + "Item.Attributes": dbus.MakeVariant(attributes),
	}
	var prompt dbus.ObjectPath
	Check(k.Call(k.Collection, secretsAPI+"Collection.CreateItem", properties, ss.NewSecret(k.session, secret), true).Store(&item, &prompt))
	if prompt != "/" {
		item, _ = k.completePrompt(prompt).(dbus.ObjectPath)
	}
	return item
}

// completePrompt runs prompt and returns its result. KeePassXC returns a prompt even when it needs no user
// input.
func (k *Keyring) completePrompt(prompt dbus.ObjectPath) any {
	completed := make(chan *dbus.Signal, 8)
	Check(k.conn.AddMatchSignal(dbus.WithMatchObjectPath(prompt)))
	k.conn.Signal(completed)
	defer k.conn.RemoveSignal(completed)
	Check(k.Call(prompt, secretsAPI+"Prompt.Prompt", "").Err)
	return (<-completed).Body[1].(dbus.Variant).Value()
}

// Load returns the login stored for codexHome, or "" if there is no unlocked item.
func (k *Keyring) Load(codexHome string) string {
	var unlocked, locked []dbus.ObjectPath
	Check(k.Call(secretsPath, secretsAPI+"Service.SearchItems", CodexAttributes(codexHome)).Store(&unlocked, &locked))
	if len(unlocked) == 0 {
		return ""
	}
	var secret ss.Secret
	Check(k.Call(unlocked[0], secretsAPI+"Item.GetSecret", k.session).Store(&secret))
	return string(secret.Value)
}

// Lock locks the collection.
func (k *Keyring) Lock() {
	k.env.WaitUntil("the keyring to lock", func() bool { // KeePassXC ignores the request while it saves
		var prompt dbus.ObjectPath
		Check(k.Call(secretsPath, secretsAPI+"Service.Lock", []dbus.ObjectPath{k.Collection}).Store(new([]dbus.ObjectPath), &prompt))
		if prompt != "/" {
			k.completePrompt(prompt)
		}
		return k.isLocked()
	})
}

func (k *Keyring) isLocked() (locked bool) {
	return k.Call(k.Collection, "org.freedesktop.DBus.Properties.Get", secretsAPI+"Collection", "Locked").Store(&locked) != nil || locked
}

// UseNewCollection creates a gnome-keyring collection and makes it the one that Store uses.
func (k *Keyring) UseNewCollection(label string) {
	Check(k.Call(secretsPath, "org.gnome.keyring.InternalUnsupportedGuiltRiddenInterface.CreateWithMasterPassword",
		map[string]dbus.Variant{secretsAPI + "Collection.Label": dbus.MakeVariant(label)},
		ss.NewSecret(k.session, KeyringPassword)).Store(&k.Collection))
}

// Unlock unlocks the gnome-keyring collection without showing its dialog.
func (k *Keyring) Unlock() {
	Check(k.Call(secretsPath, "org.gnome.keyring.InternalUnsupportedGuiltRiddenInterface.UnlockWithMasterPassword",
		k.Collection, ss.NewSecret(k.session, KeyringPassword)).Err)
}
