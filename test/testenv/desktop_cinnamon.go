package testenv

import (
	"image"

	"github.com/jezek/xgb/xproto"
)

// StartCinnamon starts Cinnamon on X11, with img as the wallpaper.
func (env *Env) StartCinnamon(img *image.NRGBA) *Desktop {
	env.prepareDesktopSession("X-Cinnamon")
	env.StartService("ca.desrt.dconf", env.Command("/usr/libexec/dconf-service"))
	env.Run("gsettings", "set", "org.cinnamon", "startup-animation", "false")
	// The keyboard is frozen while Cinnamon runs a shortcut's command. If that takes longer than the
	// repeat delay, the X server queues a repeated press behind the key's release. The key then
	// stays logically down, and its next press is lost.
	env.Run("gsettings", "set", "org.cinnamon.desktop.peripherals.keyboard", "repeat", "false")
	d := env.StartX11With(img, "cinnamon", "--x11", "--sm-disable")
	cinnamon := env.ConnectBus().Object("org.Cinnamon", "/org/Cinnamon")
	env.WaitUntil("Cinnamon to start", func() bool {
		const running = 2
		var state int
		err := cinnamon.Call("org.Cinnamon.GetRunState", 0).Store(&state)
		return err == nil && state == running
	})
	x := env.ConnectX11()
	env.WaitUntil("key repeat to be disabled", func() bool {
		return Must(xproto.GetKeyboardControl(x.Conn).Reply()).GlobalAutoRepeat == xproto.AutoRepeatModeOff
	})
	d.isHotkeyGrabbed = func() bool { return isHotkeyGrabbedByCinnamon(cinnamon) }
	return d
}
