package testenv

import (
	"fmt"
	"image"
)

// StartLabwc starts labwc with a monitor for each scale, side by side.
func (env *Env) StartLabwc(img *image.NRGBA, scales ...float64) *Desktop {
	env.Setenv("XDG_SESSION_TYPE=wayland", "XDG_CURRENT_DESKTOP=labwc:wlroots")
	d := &Desktop{Env: env, Monitors: newMonitorRow(img, scales), accessibility: env.startAccessibility()}
	d.Server = env.Command("labwc")
	d.Server.Env = append(d.Server.Env, buildHeadlessEnv(len(scales))...)
	d.Server.Env = append(d.Server.Env, "WLR_XWAYLAND=/bin/false")
	d.Server.Launch()
	conn := env.waitForWayland("wayland-0")

	var layout []string
	for i, m := range d.Monitors {
		layout = append(layout, "--output", formatHeadlessName(i), "--custom-mode", fmt.Sprintf("%dx%d", img.Rect.Dx(), img.Rect.Dy()),
			"--scale", fmt.Sprint(m.Scale), "--pos", fmt.Sprintf("%d,%d", m.Origin.X, m.Origin.Y))
	}
	env.Run("wlr-randr", layout...)
	env.Command("swaybg", "--image", env.SavePNG("wallpaper.png", img)).Launch()
	d.waitForWallpapers()
	d.input = newVirtualDevices(env, conn)
	return d
}
