//go:build integration

package gui

import (
	"image"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"scope/test/testenv"
)

func TestOverlay_RetriesGrab(t *testing.T) {
	d := startX11(testenv.New(t), patternImage)
	other := d.ConnectX11()
	testenv.Must(xproto.GrabKeyboard(other.Conn, false, other.Root, 0, xproto.GrabModeAsync, xproto.GrabModeAsync).Reply())
	scope := d.Scope().Launch()
	d.WaitForWidget("Another program holds")
	testenv.Check(xproto.UngrabKeyboardChecked(other.Conn, 0).Check())
	d.WaitForWidget("Draw around")
	escapeAndExpect(d, scope, 130)
}

func TestDelay_CapturesOpenMenu(t *testing.T) {
	d := startX11(testenv.New(t), patternImage)
	scope := d.Scope("--delay", "3").Launch()
	d.Move(image.Pt(220, 220))
	d.Click(testenv.RightButton) // Openbox's own menu, which grabs the pointer and the keyboard
	withMenu := patternImage
	d.WaitUntil("the whole menu", func() bool {
		time.Sleep(100 * time.Millisecond)
		before := withMenu
		withMenu = d.Screenshot()
		return !testenv.DiffBounds(patternImage, withMenu).Empty() && testenv.DiffBounds(before, withMenu).Empty()
	})
	d.WaitForWidget("Another program holds")
	click(d, image.Pt(900, 600))
	d.WaitForWidget("Draw around")
	d.Select(ringPoints...)
	d.Press("enter")
	d.ExpectMasked(d.WaitForRequest(1).Image(), withMenu, testenv.NewPath(ringPoints, image.Point{}, 1))
	waitForAnswer(d)
	escapeAndExpect(d, scope, 0)
}
