package capture

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"strings"
	"sync"
	"testing"
)

var protocols = map[string][]string{"wlr": {wlrScreencopyManager}, "ext": {extCaptureManager, extSourceManager}}

func parseFourCC(name string) uint32 { return binary.LittleEndian.Uint32([]byte(name)) }

func captureImage(t *testing.T, c *fakeCompositor) *image.NRGBA {
	t.Helper()
	c.start(t)
	desktop, err := TakeScreenshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer desktop.Release()
	if expected := image.Pt(-480, -1200); desktop[0].Bounds.Min != expected {
		t.Errorf("the monitor is at %v, expected %v", desktop[0].Bounds.Min, expected)
	}
	canvas := desktop.JoinFrames()[0]
	img, _ := canvas.Copy(canvas.Bounds())
	return img
}

func TestCapture_PixelFormats(t *testing.T) {
	pack10Bit := func(high, middle, low uint32) []byte {
		return binary.LittleEndian.AppendUint32(nil, high<<20|middle<<10|low)
	}
	orange := color.NRGBA{R: 0xff, G: 0x82, B: 0x08, A: 0xff}
	for name, stored := range map[string][]byte{
		"\x01\x00\x00\x00": {0x08, 0x82, 0xff, 0},
		"XB24":             {0xff, 0x82, 0x08, 0},
		"RA24":             {0, 0x08, 0x82, 0xff},
		"BX24":             {0, 0xff, 0x82, 0x08},
		"RG24":             {0x08, 0x82, 0xff},
		"BG24":             {0xff, 0x82, 0x08},
		"XR30":             pack10Bit(1023, 522, 32),
		"XB30":             pack10Bit(32, 522, 1023),
		"XB48":             {0xff, 0xff, 0x82, 0x82, 0x08, 0x08, 0, 0},
		"RG16":             {0x01, 0xfc},
	} {
		for protocol, globals := range protocols {
			t.Run(fmt.Sprintf("%s %q", protocol, name), func(t *testing.T) {
				c := &fakeCompositor{globals: globals, formats: []uint32{parseFourCC(name)}, size: image.Pt(7, 5), padding: 11, getPixel: func(x, y int) []byte {
					if x == y {
						return make([]byte, len(stored))
					}
					return stored
				}}
				if protocol == "ext" {
					c.formats = append([]uint32{parseFourCC("NV12")}, c.formats...)
				}
				img := captureImage(t, c)
				for i := range 35 {
					x, y, expected := i%7, i/7, orange
					if x == y {
						expected = color.NRGBA{A: 0xff}
					}
					if img.NRGBAAt(x, y) != expected {
						t.Fatalf("pixel %d,%d is %v, expected %v", x, y, img.At(x, y), expected)
					}
				}
			})
		}
	}
}

// Neither compositor is in the test environment. niri's src/protocols/screencopy.rs rejects a
// buffer or pool that is not of the exact size. COSMIC has only ext-image-copy-capture, with no XRGB.
func TestCapture_NiriAndCOSMICConstraints(t *testing.T) {
	size := image.Pt(7, 5)
	redFirst := func(int, int) []byte { return []byte{0xff, 0, 0, 0xff} }
	niri := &fakeCompositor{globals: protocols["wlr"], formats: []uint32{1}, size: size, getPixel: redFirst, requiresExactSize: true}
	if actual := captureImage(t, niri).NRGBAAt(6, 4); actual != (color.NRGBA{B: 0xff, A: 0xff}) {
		t.Errorf("niri's blue pixel is %v", actual)
	}
	cosmic := &fakeCompositor{globals: protocols["ext"], formats: []uint32{parseFourCC("AB24"), parseFourCC("XB24"), parseFourCC("AB30")}, size: size, getPixel: redFirst}
	if actual := captureImage(t, cosmic).NRGBAAt(6, 4); actual != (color.NRGBA{R: 0xff, A: 0xff}) {
		t.Errorf("COSMIC's red pixel is %v", actual)
	}
}

// As wl_output.transform specifies, the buffer holds the screen flipped horizontally
// (for values 4 to 7), and then rotated counterclockwise.
func TestCapture_OutputTransforms(t *testing.T) {
	displayedSize := image.Pt(5, 3)
	for protocol, globals := range protocols {
		for i := range map[string]int{"wlr": 16, "ext": 8}[protocol] {
			transform, bottomUp := i%8, i >= 8
			origin, size := map[image.Point]image.Point{}, displayedSize
			for j := range displayedSize.X * displayedSize.Y {
				from := image.Pt(j%displayedSize.X, j/displayedSize.X)
				p := from
				size = displayedSize
				if transform >= 4 {
					p.X = size.X - 1 - p.X
				}
				for range transform % 4 {
					p, size = image.Pt(p.Y, size.X-1-p.X), image.Pt(size.Y, size.X)
				}
				if bottomUp {
					p.Y = size.Y - 1 - p.Y
				}
				origin[p] = from
			}
			img := captureImage(t, &fakeCompositor{globals: globals, formats: []uint32{1}, size: size, transform: transform, bottomUp: bottomUp,
				getPixel: func(x, y int) []byte { p := origin[image.Pt(x, y)]; return []byte{0, byte(p.Y), byte(p.X), 0} }})
			for _, p := range origin {
				if actual := img.NRGBAAt(p.X, p.Y); actual != (color.NRGBA{R: byte(p.X), G: byte(p.Y), A: 0xff}) {
					t.Fatalf("%s, transform %d, bottom up %t: %v holds %v", protocol, transform, bottomUp, p, actual)
				}
			}
		}
	}
}

func TestCapture_FailsOnInvalidFrame(t *testing.T) {
	for _, globals := range protocols {
		for expected, c := range map[string]*fakeCompositor{
			`"NV12", is unknown`: {formats: []uint32{parseFourCC("NV12")}, size: image.Pt(4, 4)},
			"refused to copy":    {formats: []uint32{1}, size: image.Pt(4, 4), failsCopy: true},
			"impossible frame":   {formats: []uint32{1}, size: image.Pt(1<<20, 4)},
		} {
			c.globals, c.getPixel = globals, func(int, int) []byte { return make([]byte, 4) }
			c.start(t)
			if desktop, err := TakeScreenshot(t.Context()); desktop != nil || err == nil || !strings.Contains(err.Error(), expected) {
				t.Errorf("got %v, expected an error with %q", err, expected)
			}
		}
	}
}

func TestCapture_TimesOutWithoutIndicator(t *testing.T) {
	c := &fakeCompositor{globals: protocols["ext"], formats: []uint32{1}, size: image.Pt(4, 4), neverResponds: true}
	c.start(t)
	if desktop, err := TakeScreenshot(t.Context()); desktop != nil || !errors.Is(err, errTimeout) {
		t.Errorf("got %v, expected %v", err, errTimeout)
	}
}

func TestCanvasCopy_ConcurrentRelease(t *testing.T) {
	white := []byte{0xff, 0xff, 0xff, 0}
	c := &fakeCompositor{globals: protocols["wlr"], formats: []uint32{1}, size: image.Pt(300, 200), getPixel: func(int, int) []byte { return white }}
	c.start(t)
	desktop, err := TakeScreenshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	canvas := desktop.JoinFrames()[0]
	copying := make(chan struct{})
	started := sync.OnceFunc(func() { close(copying) })
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for {
				img, err := canvas.Copy(canvas.Bounds())
				started()
				if errors.Is(err, ErrReleased) {
					return
				}
				if err != nil || img.NRGBAAt(299, 199).R != 0xff {
					t.Errorf("Copy returned wrong pixels or an unexpected error: %v", err)
					return
				}
			}
		})
	}
	<-copying
	desktop.Release()
	readers.Wait()
}
