package testenv

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"scope/ui/wayland"
)

// StartKDE starts KWin with img as the wallpaper. KWin allows capture only to programs with a desktop file, so
// one is written for each executable in overlays.
func (env *Env) StartKDE(img *image.NRGBA, overlays ...string) *Desktop {
	env.TrustInKWin(overlays...)
	return env.StartScaledKDE(img, 1)
}

// TrustInKWin allows programs to capture the screen in the next KWin that is started.
func (env *Env) TrustInKWin(programs ...string) {
	for i, program := range programs {
		env.writeKWinEntry(fmt.Sprint("overlay", i), program, "")
	}
}

// StartScaledKDE starts KWin with a monitor for each scale, side by side. Several monitors need KWin 6, which
// needs a graphics device, as in test/vm.
func (env *Env) StartScaledKDE(img *image.NRGBA, scales ...float64) *Desktop {
	d := env.StartKWinWithoutWallpaper(img, scales...)
	if len(scales) > 1 {
		var layout []string
		for i, m := range d.Monitors {
			output := fmt.Sprint("output.Virtual-", i)
			layout = append(layout, fmt.Sprint(output, ".scale.", m.Scale), fmt.Sprintf("%s.position.%d,%d", output, m.Origin.X, m.Origin.Y))
		}
		env.Run("kscreen-doctor", layout...)
	}
	env.Command("swaybg", "--image", env.SavePNG("wallpaper.png", img)).Launch()
	env.WaitUntil("the wallpaper", func() bool { // not compared with img: an old swaybg resamples it at a fractional scale
		screenshot := d.Screenshot()
		return screenshot.Rect.Size() == img.Rect.Size() && DiffBounds(screenshot, NewUniformImage(screenshot)).Dx() > img.Rect.Dx()/2
	})
	d.WaitForKWinAnimations("scale|fade|fading")
	return d
}

// StartKDEOnX11 starts KWin as X11's window manager and compositor.
func (env *Env) StartKDEOnX11(img *image.NRGBA) *Desktop {
	env.prepareKDE("5")
	env.Setenv("KWIN_COMPOSE=O2") // OpenGL, with software rendering
	env.Run("kbuildsycoca5")
	d := env.StartX11With(img, "kwin_x11")
	env.StartService("org.kde.kglobalaccel", env.Command("kglobalaccel5"))
	effects := env.ConnectBus().Object("org.kde.KWin", "/Effects")
	env.WaitUntil("KWin's effects", func() bool {
		loaded, _ := effects.GetProperty("org.kde.kwin.Effects.loadedEffects") // it fails until KWin composites
		names := fmt.Sprint(loaded.Value())
		return strings.Contains(names, "fadingpopups") && strings.Contains(names, "scale")
	})
	env.ConnectX11().showBackgroundWindow(img.Rect.Size())
	env.WaitUntil("the wallpaper", func() bool { return DiffBounds(img, d.Screenshot()).Empty() })
	return d
}

// ListActiveKWinEffects returns the names of the KWin effects that are currently running.
func (d *Desktop) ListActiveKWinEffects() []string {
	effects := d.accessibility.bus.Object("org.kde.KWin", "/Effects")
	names, _ := Must(effects.GetProperty("org.kde.kwin.Effects.activeEffects")).Value().([]string)
	return names
}

// WaitForKWinAnimations waits until KWin has no active effect whose name matches the regular expression pattern.
func (d *Desktop) WaitForKWinAnimations(pattern string) {
	d.T.Helper()
	animationPattern := regexp.MustCompile(pattern)
	d.WaitUntil("KWin's effects "+pattern+" to end", func() bool { return !slices.ContainsFunc(d.ListActiveKWinEffects(), animationPattern.MatchString) })
}

// StartKWinWithoutWallpaper starts KWin and takes no screenshot, so it works where KWin cannot capture.
func (env *Env) StartKWinWithoutWallpaper(img *image.NRGBA, scales ...float64) *Desktop {
	version := "5"
	if isInTestingRoot() {
		version = "6"
	}
	env.prepareKDE(version)
	env.StartPipeWire()
	// Only the test binary requests fake input, because it makes KWin slow to accept each of that program's
	// connections.
	env.writeKWinEntry("testenv", Self, "org_kde_kwin_fake_input")
	env.Run("kbuildsycoca" + version)
	accessibility := env.startAccessibility()

	// The installed binary has a file capability that the namespace cannot grant. A copy has none.
	kwin := env.WriteFile(filepath.Join(env.Dir, "kwin_wayland"), string(Must(os.ReadFile("/usr/bin/kwin_wayland"))))
	monitors := newMonitorRow(img, scales)
	size := monitors[0].Bounds().Size()
	server := env.StartService("org.kde.KWin.ScreenShot2", env.Command(kwin, "--virtual", "--no-lockscreen", "--socket", "wayland-0",
		"--output-count", fmt.Sprint(len(scales)), "--scale", fmt.Sprint(scales[0]), "--width", fmt.Sprint(size.X), "--height", fmt.Sprint(size.Y)))
	conn := env.waitForWayland("wayland-0")
	input := fakeInput{conn, conn.BindInterface("org_kde_kwin_fake_input", 4)}
	const authenticate = 0
	input.send(authenticate, "testenv", "input")
	return &Desktop{Env: env, Server: server, Monitors: monitors, input: input, accessibility: accessibility}
}

func (env *Env) prepareKDE(version string) {
	env.prepareDesktopSession("KDE")
	env.Setenv("KDE_SESSION_VERSION="+version, "KWIN_EFFECTS_FORCE_ANIMATIONS=1")
}

// writeKWinEntry writes a desktop file that allows program to capture the screen and to use the restricted
// Wayland protocol.
func (env *Env) writeKWinEntry(name, program, protocol string) {
	env.WriteFile(".local/share/applications/"+name+".desktop", "[Desktop Entry]\nType=Application\nName=Testenv\nExec="+program+
		"\nX-KDE-DBUS-Restricted-Interfaces=org.kde.KWin.ScreenShot2\nX-KDE-Wayland-Interfaces="+protocol+"\n")
}

type fakeInput struct {
	conn   *wayland.Conn
	object wayland.Object
}

func (f fakeInput) send(opcode uint16, args ...any) {
	f.conn.Send(f.object, opcode, args...)
	Check(f.conn.Sync())
}

const fakeButton, fakeAxis, fakeMotion, fakeKey = 2, 3, 9, 10

func (f fakeInput) move(to image.Point)             { f.send(fakeMotion, to.X<<8, to.Y<<8) }
func (f fakeInput) button(b MouseButton, down bool) { f.send(fakeButton, int(b), boolToInt(down)) }
func (f fakeInput) scroll(notches int)              { f.send(fakeAxis, verticalAxis, notches*degreesPerNotch<<8) }
func (f fakeInput) key(code int, down bool)         { f.send(fakeKey, code, boolToInt(down)) }
