package imagefile

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

// runImageMagick runs convert, which both encodes the test files and is the reference decoder.
func runImageMagick(t testing.TB, stdin []byte, args string) []byte {
	t.Helper()
	cmd := exec.Command("convert", strings.Fields(args)...)
	cmd.Stdin = bytes.NewReader(stdin)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("convert %s: %v", args, err)
	}
	return out
}

const sampleArgs = "-size 61x47 xc: -sparse-color bilinear 0,0,red,60,0,lime,0,46,blue,60,46,yellow -depth 8 "

const translucentArgs = "-alpha set -channel A -evaluate set 10% +channel "

// formatFlattenArgs returns ImageMagick's arguments for compositing onto the background of file.
func formatFlattenArgs(file *File) string {
	return fmt.Sprintf("-background rgb(%d,%[1]d,%[1]d) -alpha remove ", file.background())
}

func expectMatchesImageMagick(t *testing.T, data []byte, tolerance int) {
	t.Helper()
	file, err := Read(bytes.NewReader(data), nil)
	if err != nil {
		t.Fatal(err)
	}
	area := image.Rect(3, 5, 40, 44)
	got := must(file.Copy(area)).Pix
	expected := runImageMagick(t, data, "-[0] -auto-orient +repage -colorspace sRGB -crop 37x39+3+5 -depth 8 "+formatFlattenArgs(file)+"rgba:-")
	expectWithinTolerance(t, got, expected, tolerance)
}

func expectWithinTolerance(t *testing.T, got, expected []byte, tolerance int) {
	t.Helper()
	if len(got) != len(expected) {
		t.Fatalf("got %d bytes, expected %d", len(got), len(expected))
	}
	for i := range got {
		if difference := int(got[i]) - int(expected[i]); max(difference, -difference) > tolerance {
			t.Fatalf("byte %d is %d, expected %d", i, got[i], expected[i])
		}
	}
}

func TestRead_EachFormat(t *testing.T) {
	for args, tolerance := range map[string]int{
		"png24:-": 0, translucentArgs + "png32:-": 0, "png48:-": 0, translucentArgs + "png64:-": 1, "png8:-": 0,
		"-interlace PNG png24:-": 0, "-colorspace Gray png:-": 0, "-colorspace Gray " + translucentArgs + "png:-": 1,
		"-quality 95 jpg:-": 3, "-quality 95 -interlace JPEG jpg:-": 3, "-colorspace CMYK -quality 95 jpg:-": 4,
		"-define webp:lossless=true webp:-": 0, "-quality 95 webp:-": 12, translucentArgs + "-quality 95 webp:-": 12,
		"bmp:-": 0, "bmp3:-": 0, "tiff:-": 0, "-compress LZW tiff:-": 0,
		"-orient RightTop tiff:-": 0, "gif:-": 0, "( +clone -negate ) gif:-": 0,
	} {
		t.Run(args, func(t *testing.T) {
			data := runImageMagick(t, nil, sampleArgs+args)
			expectMatchesImageMagick(t, data, tolerance)

			file, err := Read(bytes.NewReader(data[:len(data)*2/5]), nil)
			if err == nil {
				_, err = file.Copy(image.Rect(0, 0, 2, 2))
			}
			if err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Errorf("a truncated file gave %v", err)
			}
		})
	}
}

func TestRead_EXIFOrientations(t *testing.T) {
	jpeg := runImageMagick(t, nil, sampleArgs+"-quality 95 jpg:-")
	for orientation := byte(1); orientation <= 8; orientation++ {
		exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" +
			string(orientation) + "\x00\x00\x00\x00\x00\x00"
		expectMatchesImageMagick(t, append([]byte(string(jpeg[:2])+exif), jpeg[2:]...), 3)
	}
}

func TestRead_AnimatedWebP(t *testing.T) {
	const margin = "-alpha set -bordercolor none -border 8x4 ( +clone -negate ) " // makes the frame smaller than the canvas
	for args, tolerance := range map[string]int{
		"( +clone -negate ) -define webp:lossless=true webp:-":    0,
		"( +clone -negate ) -quality 95 webp:-":                   20, // relative to the image before its lossy encoding
		translucentArgs + "( +clone -negate ) -quality 95 webp:-": 20,
		margin + "-define webp:lossless=true webp:-":              0,
	} {
		t.Run(args, func(t *testing.T) {
			data := runImageMagick(t, nil, sampleArgs+args)
			if !bytes.Contains(data, []byte("ANMF")) {
				t.Fatal("the file has no ANMF chunk")
			}
			file := must(Read(bytes.NewReader(data), nil))
			still := args[:strings.Index(args, "(")]
			expectWithinTolerance(t, must(file.Copy(file.Bounds())).Pix, runImageMagick(t, nil, sampleArgs+still+formatFlattenArgs(file)+"rgba:-"), tolerance)
		})
	}
}

func TestRead_FaxTIFFPolarity(t *testing.T) {
	const photometricTag = "\x06\x01\x03\x00\x01\x00\x00\x00"
	for _, compression := range []string{"Group4", "LZW"} {
		data := runImageMagick(t, nil, sampleArgs+"-monochrome -depth 1 -define tiff:endian=lsb -compress "+compression+" tiff:-")
		for value, name := range []string{"white is zero", "black is zero"} {
			data[bytes.LastIndex(data, []byte(photometricTag))+len(photometricTag)] = byte(value)
			t.Run(compression+" "+name, func(t *testing.T) { expectMatchesImageMagick(t, data, 0) })
		}
	}
}

func TestFileCopy_DecodesOnceAndReturnsIndependentCopies(t *testing.T) {
	file := must(Read(bytes.NewReader(runImageMagick(t, nil, sampleArgs+"png32:-")), nil))
	expected := must(file.Copy(file.Bounds()))
	var copies sync.WaitGroup
	for range 8 {
		copies.Go(func() {
			got := must(file.Copy(file.Bounds()))
			if !bytes.Equal(got.Pix, expected.Pix) {
				t.Error("a copy differs from the first")
			}
			clear(got.Pix)
		})
	}
	copies.Wait()
	if first, second := must(file.pixels()), must(file.pixels()); first != second {
		t.Error("the file was decoded twice")
	}
}

func TestRead_AcceptsMaximumSide(t *testing.T) {
	line := image.NewNRGBA(image.Rect(0, 0, maxFileSide, 1))
	file := must(Read(bytes.NewReader(encodePNG(line)), nil))
	if got := must(file.Copy(file.Bounds())).Rect; got != line.Rect {
		t.Errorf("got %v", got)
	}
}

func TestRead_RejectsOversizedSideInEachFormat(t *testing.T) {
	line := image.NewGray(image.Rect(0, 0, 1, maxFileSide+1))
	var asBMP, asTIFF bytes.Buffer
	must(0, bmp.Encode(&asBMP, line))
	must(0, tiff.Encode(&asTIFF, line, nil))
	// x/image/tiff writes the height in 16 bits.
	const shortHeight, longHeight = "\x01\x01\x03\x00\x01\x00\x00\x00\x00\x00\x00\x00", "\x01\x01\x04\x00\x01\x00\x00\x00\x00\x00\x01\x00"
	for format, data := range map[string][]byte{ // JPEG and GIF cannot state such a size
		"PNG":  newPNGHeader(image.Pt(128_000_000, 1)),
		"BMP":  asBMP.Bytes(),
		"TIFF": bytes.Replace(asTIFF.Bytes(), []byte(shortHeight), []byte(longHeight), 1),
		"WebP": []byte("RIFF\x16\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x02\x00\x00\x00\xff\xff\x00\x00\x00\x00"),
	} {
		if _, err := Read(bytes.NewReader(data), nil); err == nil || !strings.Contains(err.Error(), "65,535 pixels a side") {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, args := range []string{"png:-", "jpg:-", "tiff:-", "gif:-", "( +clone -negate ) webp:-"} {
		f.Add(runImageMagick(f, nil, sampleArgs+"-strip -resize 8x8 "+args))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Read(bytes.NewReader(data), nil)
		if err != nil || file.storedSize.X*file.storedSize.Y > 1<<16 {
			return
		}
		pixels, err := file.Copy(file.Bounds())
		if err == nil && pixels.Rect != file.Bounds() {
			t.Errorf("copied %v of %v", pixels.Rect, file.Bounds())
		}
	})
}

func TestLoad_RejectsInvalidFiles(t *testing.T) {
	dir := t.TempDir()
	corrupted := runImageMagick(t, nil, sampleArgs+"-strip png24:-")
	corrupted[len(corrupted)-20] ^= 1
	for name, data := range map[string][]byte{
		"empty":          {},
		"not a PNG":      []byte("<svg/>"),
		"checksum":       corrupted,
		"128 megapixels": newPNGHeader(image.Pt(20000, 20000)),
		"256 MiB":        nil,
	} {
		path := filepath.Join(dir, "image.png")
		must(0, os.WriteFile(path, data, 0o600))
		if data == nil {
			must(0, os.Truncate(path, maxFileBytes+1))
		}
		if _, err := Load(path, nil); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("got %v, expected an error with %q", err, name)
		}
	}
	for _, path := range []string{dir, filepath.Join(dir, "missing")} {
		if _, err := Open(path, nil); err == nil || !strings.Contains(err.Error(), "check the path") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
