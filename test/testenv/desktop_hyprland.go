package testenv

import (
	"fmt"
	"image"
)

// hyprlandConfig is the stock configuration, without its warnings and the effects that are slow without a GPU.
const hyprlandConfig = `dofile("/usr/share/hypr/hyprland.lua")
hl.config({
	decoration = { blur = { enabled = false }, shadow = { enabled = false } },
	misc = { disable_hyprland_logo = true, disable_watchdog_warning = true, disable_hyprland_guiutils_check = true },
	ecosystem = { no_update_news = true, no_donation_nag = true },
	xwayland = { enabled = false },
})
hl.monitor({ output = "Virtual-1", disabled = true })
`

// StartHyprland starts Hyprland with config appended to its Lua configuration, and a monitor for each scale,
// side by side. It needs a seat and a graphics device, which test/vm provides.
func (env *Env) StartHyprland(config string, img *image.NRGBA, scales ...float64) *Desktop {
	env.Setenv("XDG_SESSION_TYPE=wayland", "XDG_CURRENT_DESKTOP=Hyprland")
	d := &Desktop{Env: env, Monitors: newMonitorRow(img, scales), accessibility: env.startAccessibility()}
	for i, m := range d.Monitors {
		config += fmt.Sprintf("hl.monitor({ output = %q, mode = '%dx%d@60', position = '%dx%d', scale = %g })\n",
			formatHeadlessName(i), img.Rect.Dx(), img.Rect.Dy(), m.Origin.X, m.Origin.Y, m.Scale)
	}
	d.Server = env.Command("Hyprland", "--config", env.WriteFile(".config/hypr/hyprland.lua", hyprlandConfig+config)).Launch()
	env.waitForWayland("wayland-1")
	for i := range scales {
		env.Run("hyprctl", "--instance", "0", "output", "create", "headless", formatHeadlessName(i))
	}
	env.Command("swaybg", "--image", env.SavePNG("wallpaper.png", img)).Launch()
	d.waitForWallpapers()
	d.input = newVirtualDevices(env, env.waitForWayland("wayland-1")) // a new connection lists only the headless outputs
	return d
}
