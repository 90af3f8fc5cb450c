package testenv

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"

	"scope/ui/capture"
	"scope/ui/wayland"
)

// StartSway starts sway with the given outputs. config is added to its configuration.
func (env *Env) StartSway(config string, outputs ...Monitor) *Desktop {
	config += "\nxwayland disable\ndefault_border none\n"
	config += "for_window [app_id=" + backgroundWindowID + "] floating enable, border none, move position 85 ppt 90 ppt\n"
	for i, o := range outputs {
		mode := o.Image.Rect.Size()
		if strings.HasSuffix(o.Transform, "90") || strings.HasSuffix(o.Transform, "270") {
			mode.X, mode.Y = mode.Y, mode.X
		}
		config += fmt.Sprintf("output HEADLESS-%d mode %dx%d pos %d %d scale %g transform %s bg %s stretch\n", i+1, mode.X, mode.Y,
			o.Origin.X, o.Origin.Y, max(o.Scale, 1), cmp.Or(o.Transform, "normal"), env.SavePNG(fmt.Sprint("wallpaper", i, ".png"), o.Image))
	}
	env.Setenv("XDG_SESSION_TYPE=wayland", "XDG_CURRENT_DESKTOP=sway", "SWAYSOCK="+filepath.Join(env.RuntimeDir, "sway.sock"))
	accessibility := env.startAccessibility()
	server := env.Command("sway", "-c", env.WriteFile("sway.conf", config))
	server.Env = append(server.Env, buildHeadlessEnv(len(outputs))...)
	server.Launch()
	env.T.Cleanup(func() { env.Command("swaymsg", "exit").WaitForExit() }) // swaybg is in a session of its own

	conn := env.waitForWayland("wayland-1")
	d := &Desktop{Env: env, Server: server, Monitors: outputs, accessibility: accessibility}
	d.waitForWallpapers()
	d.input = newVirtualDevices(env, conn)
	return d
}

// buildHeadlessEnv returns the variables that give a wlroots compositor the given number of headless monitors.
func buildHeadlessEnv(monitors int) []string {
	return []string{"WLR_BACKENDS=headless", "WLR_RENDERER=pixman", "WLR_LIBINPUT_NO_DEVICES=1", fmt.Sprint("WLR_HEADLESS_OUTPUTS=", monitors)}
}

func formatHeadlessName(index int) string { return fmt.Sprint("HEADLESS-", index+1) }

func (d *Desktop) waitForWallpapers() {
	for i, m := range d.Monitors {
		capture := d.CaptureWithGrim
		if slices.ContainsFunc(d.Monitors, func(other Monitor) bool { return other != m && other.Bounds().Overlaps(m.Bounds()) }) {
			capture = d.CaptureOutput
		}
		d.Env.WaitUntil("the wallpaper", func() bool {
			screenshot := capture(i)
			return screenshot != nil && screenshot.Rect.Size() == m.Image.Rect.Size() && !DiffBounds(screenshot, NewUniformImage(screenshot)).Empty()
		})
	}
}

// NewUniformImage returns an image with the bounds of img, filled with the color of its first pixel.
func NewUniformImage(img *image.NRGBA) *image.NRGBA {
	return &image.NRGBA{Pix: []byte(strings.Repeat(string(img.Pix[:4]), len(img.Pix)/4)), Stride: img.Stride, Rect: img.Rect}
}

// CaptureWithGrim captures the headless output with the given index by running grim, which shares no code with Scope. It
// returns nil if there is no such output.
func (d *Desktop) CaptureWithGrim(output int) *image.NRGBA {
	grim := d.Command("grim", "-t", "ppm", "-o", formatHeadlessName(output), "-")
	if grim.WaitForExit() != 0 {
		return nil
	}
	var size image.Point
	ppm := grim.Out.String()
	Must(fmt.Sscanf(ppm, "P6\n%d %d", &size.X, &size.Y))
	m := image.NewNRGBA(image.Rectangle{Max: size})
	for i, rgb := 0, ppm[len(ppm)-3*size.X*size.Y:]; rgb != ""; i, rgb = i+4, rgb[3:] {
		m.Pix[i], m.Pix[i+1], m.Pix[i+2], m.Pix[i+3] = rgb[0], rgb[1], rgb[2], 0xff
	}
	return m
}

// CaptureOutput captures only the output with the given index. grim would draw overlapping outputs on top of
// it.
func (d *Desktop) CaptureOutput(index int) *image.NRGBA {
	d.ApplyToProcess()
	frames := Must(capture.TakeScreenshot(context.Background()))
	defer frames.Release()
	canvas := frames[index : index+1].JoinFrames()[0]
	return Must(canvas.Copy(canvas.Bounds()))
}

func (env *Env) waitForWayland(name string) (conn *wayland.Conn) {
	env.Setenv("WAYLAND_DISPLAY=" + name)
	env.WaitUntil("the compositor", func() bool {
		conn, _ = wayland.Dial(context.Background(), filepath.Join(env.RuntimeDir, name))
		return conn != nil
	})
	env.T.Cleanup(conn.Close)
	return conn
}
