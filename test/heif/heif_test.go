//go:build integration

// Package heif tests the image formats that are decoded in a sandbox.
package heif

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/disintegration/imaging"

	"scope/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// readFixture reads a file of testdata. Each was made from quarters.png; its README has the commands.
func readFixture(name string) []byte {
	return testenv.Must(os.ReadFile(filepath.Join(testenv.Source, "test/heif/testdata", name)))
}

func decodePNG(data []byte) *image.NRGBA {
	return imaging.Clone(testenv.Must(png.Decode(bytes.NewReader(data))))
}

func newMaskProcess(env *testenv.Env, file []byte) *testenv.Process {
	scope := env.Scope("mask", "-", "-o", "-")
	scope.Stdin = bytes.NewReader(file)
	return scope
}

// expectQuarters compares the center pixel of each quarter, where a lossy codec's error is smallest.
func expectQuarters(t *testing.T, got, expected *image.NRGBA) {
	t.Helper()
	if got.Rect != expected.Rect {
		t.Fatalf("the image is %v, expected %v", got.Rect, expected.Rect)
	}
	for _, quarter := range []image.Point{{1, 1}, {3, 1}, {1, 3}, {3, 3}} {
		offset := expected.PixOffset(quarter.X*expected.Rect.Dx()/4, quarter.Y*expected.Rect.Dy()/4)
		for i := offset; i < offset+4; i++ {
			if difference := int(got.Pix[i]) - int(expected.Pix[i]); max(difference, -difference) > 4 {
				t.Errorf("quarter %v is %v, expected %v", quarter, got.Pix[offset:offset+4], expected.Pix[offset:offset+4])
				break
			}
		}
	}
}

func TestMask_DecodesHEICAndAVIFAsDisplayed(t *testing.T) {
	env := testenv.NewSignedOut(t)
	quarters := decodePNG(readFixture("quarters.png"))
	withTransparentQuarter := imaging.Clone(quarters)
	draw.Draw(withTransparentQuarter, image.Rect(0, 0, 64, 48), image.Black, image.Point{}, draw.Src) // the background that contrasts
	for name, expected := range map[string]*image.NRGBA{
		"plain.heic":     quarters,
		"plain.avif":     quarters,
		"deep.avif":      quarters,
		"alpha.heic":     withTransparentQuarter,
		"alpha.avif":     withTransparentQuarter,
		"turned.avif":    imaging.Rotate90(quarters),
		"mirrored.avif":  imaging.FlipH(quarters),
		"animation.avif": quarters,
	} {
		t.Run(name, func(t *testing.T) {
			expectQuarters(t, decodePNG([]byte(newMaskProcess(env, readFixture(name)).ExpectExit(0))), expected)
		})
	}
	t.Run("a portrait photo", func(t *testing.T) {
		// heif-enc 1.15 writes no irot box, so replace the optional pixi box with one.
		portrait := bytes.Replace(readFixture("plain.heic"), []byte("pixi\x00"), []byte("irot\x03"), 1)
		expectQuarters(t, decodePNG([]byte(newMaskProcess(env, portrait).ExpectExit(0))), imaging.Rotate270(quarters))
	})
	env.ExpectNothingLeft()
}

// Current versions of libheif load their codecs as plug-ins.
func TestDesktopCurrentLibheif(t *testing.T) {
	testenv.InTestingRoot(t, func() {
		TestMask_DecodesHEICAndAVIFAsDisplayed(t)
		TestMask_RejectsInvalidHEICAndAVIF(t)
	})
}

func TestMask_RejectsInvalidHEICAndAVIF(t *testing.T) {
	env := testenv.NewSignedOut(t)
	for _, name := range []string{"plain.heic", "plain.avif"} {
		file := readFixture(name)
		newMaskProcess(env, file[:40]).ExpectExit(2, "cut short")
		newMaskProcess(env, file[:len(file)-40]).ExpectExit(2, "cut short")

		width := file[bytes.Index(file, []byte("ispe"))+8:]
		binary.BigEndian.PutUint32(width, 20_000)
		binary.BigEndian.PutUint32(width[4:], 20_000)
		newMaskProcess(env, file).ExpectExit(2, "128 megapixels")
	}
}

func TestMask_ReportsMissingLibheif(t *testing.T) {
	env := testenv.NewSignedOut(t)
	command := []string{"--dev-bind", "/", "/"}
	for _, pattern := range []string{"/usr/lib*/libheif.so.1.*", "/usr/lib/*/libheif.so.1.*"} {
		for _, library := range testenv.Must(filepath.Glob(pattern)) {
			command = append(command, "--ro-bind", env.WriteFile("empty", ""), library)
		}
	}
	command = append(command, testenv.Bin+"/scope", "mask", env.WriteFile("photo", string(readFixture("plain.heic"))), "-o", "-")
	scope := env.Command("bwrap", command...)
	scope.ExpectExit(2, "libheif, which is not installed")
	if strings.Contains(scope.Err.String(), "damaged") {
		t.Error("the error reports the file as damaged")
	}
}
