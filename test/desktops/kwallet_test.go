//go:build integration

package desktops

import (
	"image"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scope/test/testenv"
)

const kwalletName = "org.kde.secretservicecompat"

// startKWalletDesktop starts a desktop with no Secret Service, so that KWallet can provide it.
func startKWalletDesktop(t *testing.T) *testenv.Desktop {
	d := testenv.NewSignedOut(t).StartLabwc(pattern, 1)
	d.Setenv("QT_QPA_PLATFORM=wayland")
	return d
}

func newSearchCommand(d *testenv.Desktop) *testenv.Process {
	return d.Scope("search", "--allow-secrets", d.SavePNG("image.png", pattern))
}

// startKWalletViaPAM starts KWallet as pam_kwallet does: with the password's hash on a
// pipe, and a socket on which the session then sends its environment.
func startKWalletViaPAM(d *testenv.Desktop) *testenv.Process {
	const hashSize = 56
	hash := testenv.Must(os.Open(d.WriteFile("hash", strings.Repeat("h", hashSize))))
	defer hash.Close()
	listener := testenv.Must(net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(d.RuntimeDir, "kwallet5.socket")}))
	defer listener.Close()
	socket := testenv.Must(listener.File())
	defer socket.Close()
	testenv.Must(net.Dial("unix", listener.Addr().String())).Close() // sends nothing: ksecretd inherits the environment

	wallet := d.Command("ksecretd", "--pam-login", "3", "4")
	wallet.Env = append(wallet.Env, "PAM_KWALLET5_LOGIN="+listener.Addr().String())
	wallet.ExtraFiles = []*os.File{hash, socket}
	return d.StartService(testenv.SecretsName, wallet)
}

func TestKWallet_UnlockedByPAM(t *testing.T) {
	testenv.InTestingRoot(t, func() {
		d := startKWalletDesktop(t)
		readLeakedKeys := d.OpenBackgroundWindow()
		before := d.Screenshot()
		wallet := startKWalletViaPAM(d)
		d.Scope("login", "--device-auth").ExpectExit(0, "ABCD-1234")
		newSearchCommand(d).ExpectExit(0, "scripted")

		t.Log("the next login")
		waitForWalletSaved(d)
		wallet.Stop()
		startKWalletViaPAM(d)
		newSearchCommand(d).ExpectExit(0, "scripted")
		if dialog := testenv.DiffBounds(before, d.Screenshot()); !dialog.Empty() {
			t.Errorf("KWallet shows something at %v", dialog)
		}
		ExpectNoKey(d, readLeakedKeys)
	})
}

// waitForWalletSaved waits for KWallet, which writes a few seconds after a change.
func waitForWalletSaved(d *testenv.Desktop) {
	d.WaitUntil("the wallet to be saved", func() bool {
		const minSizeWithLogin = 1000
		wallet, err := os.Stat(d.Path(".local/share/kwalletd/kdewallet.kwl"))
		return err == nil && wallet.Size() > minSizeWithLogin
	})
}

// waitForDialog waits for a dialog whose bounds differ from previousBounds, and returns its bounds.
func waitForDialog(d *testenv.Desktop, previousBounds image.Rectangle) (bounds image.Rectangle) {
	d.T.Helper()
	center := pattern.SubImage(pattern.Rect.Inset(50)).(*image.NRGBA) // excludes the pointer
	d.WaitUntil("KWallet's dialog", func() bool {
		bounds = testenv.DiffBounds(center, d.Screenshot())
		return !bounds.Empty() && bounds != previousBounds
	})
	return bounds
}

func TestKWallet_CreatesWalletBeforeLogin(t *testing.T) {
	testenv.InTestingRoot(t, func() {
		d := startKWalletDesktop(t)
		d.RegisterActivatable(kwalletName, "/usr/bin/ksecretd")
		newSearchCommand(d).ExpectExit(3, "installed but not running")

		login := d.Scope("login", "--device-auth").Launch()
		wizard := waitForDialog(d, image.Rectangle{})
		d.ExpectNoConnection()
		d.Drag(wizard.Min.Add(image.Pt(180, 168))) // selects a password wallet instead of a GPG wallet
		d.Press("alt+f")
		waitForDialog(d, wizard)
		d.Type(testenv.KeyringPassword)
		d.Press("tab")
		d.Type(testenv.KeyringPassword)
		d.Press("enter")
		login.ExpectExit(0, "ABCD-1234")
		newSearchCommand(d).ExpectExit(0, "scripted")
	})
}
