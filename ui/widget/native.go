package widget

// #cgo pkg-config: gtk+-3.0
// #include "native.h"
import "C"

import (
	"image"
	"unsafe"

	"github.com/gotk3/gotk3/gtk"
)

// ToCPointer returns the GObject of w as a pointer to T, a C struct type. It is
// generic because cgo gives each package its own distinct C types.
func ToCPointer[T any](w gtk.IWidget) *T { return (*T)(unsafe.Pointer(w.ToWidget().GObject)) }

// ToCString returns text with a NUL terminator, in Go memory that C may read
// for the duration of one call. Char is the calling package's C.char.
func ToCString[Char any](text string) *Char {
	return (*Char)(unsafe.Pointer(unsafe.StringData(text + "\x00")))
}

var (
	cWidget = ToCPointer[C.GtkWidget]
	cString = ToCString[C.char]
)

func disableHyphens(l *gtk.Label) { C.scope_disable_hyphens(cWidget(l)) }

// SetAccessibleName sets the name and description that a screen reader reads for w.
func SetAccessibleName(w gtk.IWidget, name, description string) {
	C.scope_set_accessible_name(cWidget(w), cString(name), cString(description))
}

// Announce makes a screen reader read text immediately.
func Announce(w gtk.IWidget, text string) { C.scope_announce(cWidget(w), cString(text)) }

// SetImage makes w show a copy of img, which has scale physical pixels per logical pixel.
func SetImage(w *gtk.Image, img *image.NRGBA, scale int) {
	C.scope_set_image(cWidget(w), (*C.uchar)(&img.Pix[0]), C.int(img.Rect.Dx()), C.int(img.Rect.Dy()), C.int(scale))
}
