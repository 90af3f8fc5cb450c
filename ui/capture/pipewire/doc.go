// Package pipewire reads one frame from each of a list of PipeWire video nodes.
//
// libpipewire is loaded with dlopen on first use, so other desktops need neither
// the library nor the time to load it. In a program built without cgo, such as
// scope, [Connect] returns an error.
package pipewire

import "image"

// An Image holds blue, green, red and an unused byte for each pixel.
type Image struct {
	Size   image.Point
	Stride int
	Pix    []byte
}
