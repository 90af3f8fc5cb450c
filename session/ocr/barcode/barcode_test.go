package barcode

import (
	"context"
	"errors"
	"image"
	"image/draw"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/datamatrix"
	"github.com/makiuchi-d/gozxing/oned"
	"github.com/makiuchi-d/gozxing/qrcode"

	"scope/session/ocr/imgproc"
)

func newWhiteImage() *image.Gray {
	img := image.NewGray(image.Rect(0, 0, 640, 400))
	imgproc.Invert(img)
	return img
}

// drawCode encodes content to fit area, and draws it there.
func drawCode(t *testing.T, img *image.Gray, area image.Rectangle, format gozxing.BarcodeFormat, content string) {
	t.Helper()
	writer := map[gozxing.BarcodeFormat]gozxing.Writer{
		gozxing.BarcodeFormat_QR_CODE:     qrcode.NewQRCodeWriter(),
		gozxing.BarcodeFormat_DATA_MATRIX: datamatrix.NewDataMatrixWriter(),
		gozxing.BarcodeFormat_CODE_128:    oned.NewCode128Writer(),
		gozxing.BarcodeFormat_EAN_13:      oned.NewEAN13Writer(),
	}[format]
	matrix, err := writer.Encode(content, format, area.Dx(), area.Dy(), nil)
	if err != nil {
		t.Fatal(err)
	}
	draw.Draw(img, area, matrix, image.Point{}, draw.Src)
}

func getCenter(box image.Rectangle) image.Point { return box.Min.Add(box.Max).Div(2) }

func TestScanner_FindAll_OffCenterInBothPolarities(t *testing.T) {
	square, wide := image.Rect(480, 240, 612, 372), image.Rect(330, 300, 630, 370)
	for _, c := range []struct {
		format  gozxing.BarcodeFormat
		content string
		area    image.Rectangle
	}{
		{gozxing.BarcodeFormat_QR_CODE, "https://example.org/menu", square},
		{gozxing.BarcodeFormat_DATA_MATRIX, "SN-88213-2027", image.Rect(560, 310, 608, 358)},
		{gozxing.BarcodeFormat_CODE_128, "PKG-128", wide},
		{gozxing.BarcodeFormat_EAN_13, "2001234567893", wide},
	} {
		img := newWhiteImage()
		drawCode(t, img, c.area, c.format, c.content)
		for _, polarity := range []string{"normal", "inverted"} {
			codes, err := NewScanner(img).FindAll(t.Context(), img.Rect)
			if err != nil || len(codes) != 1 || codes[0].Format != c.format.String() || codes[0].Text != c.content ||
				!getCenter(c.area).In(codes[0].Box) || !codes[0].Box.In(c.area.Inset(-20)) {
				t.Errorf("%v, %s: got %+v, %v, expected %q in %v", c.format, polarity, codes, err, c.content, c.area)
			}
			imgproc.Invert(img)
		}
	}
}

func TestScanner_SeveralCodes(t *testing.T) {
	img := newWhiteImage()
	areas := map[string]image.Rectangle{
		"first": image.Rect(20, 20, 140, 140), "second": image.Rect(400, 20, 520, 140), "third": image.Rect(20, 240, 140, 360),
	}
	for content, area := range areas {
		drawCode(t, img, area, gozxing.BarcodeFormat_QR_CODE, content)
	}
	scanner := NewScanner(img)
	for area, expected := range map[image.Rectangle][]string{
		img.Rect:                       {"first", "second", "third"},
		image.Rect(300, 0, 640, 200):   {"second"},
		image.Rect(300, 200, 640, 400): nil,
	} {
		codes, err := scanner.FindAll(t.Context(), area)
		if err != nil || !slices.EqualFunc(codes, expected, func(code Code, content string) bool { return code.Text == content }) {
			t.Errorf("FindAll(%v): got %+v, %v, expected %q", area, codes, err, expected)
		}
	}
	for content, area := range areas {
		if code, ok := scanner.FindAt(getCenter(area)); !ok || code.Text != content {
			t.Errorf("FindAt(%v): got %+v, %t, expected %q", getCenter(area), code, ok, content)
		}
	}
	if code, ok := scanner.FindAt(image.Pt(300, 200)); ok {
		t.Errorf("got %+v on the background", code)
	}
}

func TestScanner_FindAll_Noise(t *testing.T) {
	img := image.NewGray(image.Rect(0, 0, 240, 160))
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	if codes, err := NewScanner(img).FindAll(t.Context(), img.Rect); len(codes) != 0 || err != nil {
		t.Errorf("got %+v, %v, expected no codes", codes, err)
	}
}

func TestScanner_FindAll_Canceled(t *testing.T) {
	img := newWhiteImage()
	drawCode(t, img, image.Rect(20, 20, 140, 140), gozxing.BarcodeFormat_QR_CODE, "ticket")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := NewScanner(img).FindAll(ctx, img.Rect); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, expected %v", err, context.Canceled)
	}
}

func TestMeasureOrientation_Bars(t *testing.T) {
	img := image.NewGray(image.Rect(0, 0, 40, 40))
	for y := 0; y < 40; y += 8 {
		imgproc.SetBits(img, image.Rect(0, y, 40, y+4), 0xff)
	}
	if angle, coherence := measureOrientation(img, img.Rect); math.Abs(angle-math.Pi/2) > 0.01 || coherence < 0.99 {
		t.Errorf("got angle %v and coherence %v for horizontal bars, expected pi/2 and 1", angle, coherence)
	}
}
