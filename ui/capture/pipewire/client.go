package pipewire

// The include paths are explicit, because pkg-config would also link the library.

// #cgo CFLAGS: -I/usr/include/pipewire-0.3 -I/usr/include/spa-0.2
// #cgo LDFLAGS: -ldl
// #include "client.h"
import "C"

import (
	"bytes"
	"context"
	"errors"
	"image"
	"runtime"
	"sync"
	"unsafe"
)

// pollIntervalMillis is the longest time between two checks for cancellation.
const pollIntervalMillis = 20

var (
	loadLibrary = sync.OnceValue(func() bool { return bool(C.scope_pw_load()) })

	errStreamEnded = errors.New("PipeWire ended the stream")
)

// A Client is a connection to the user's PipeWire, for one goroutine at a time.
type Client struct{ client *C.struct_client }

// Connect loads the library and connects.
func Connect() (*Client, error) {
	if !loadLibrary() {
		return nil, errors.New("libpipewire is not installed")
	}
	client := C.scope_pw_connect()
	if client == nil {
		return nil, errors.New("PipeWire is not running")
	}
	return &Client{client}, nil
}

// Close ends the connection.
func (c *Client) Close() { C.scope_pw_close(c.client) }

// ReadFrames returns the first frame of each of nodes, in the same order.
func (c *Client) ReadFrames(ctx context.Context, nodes []uint32) ([]Image, error) {
	runtime.LockOSThread() // PipeWire expects a stream's calls on its loop's thread
	defer runtime.UnlockOSThread()

	readers := map[int]*C.struct_reader{} // by index in nodes; only those with no frame yet
	defer func() {
		for _, reader := range readers {
			C.scope_pw_close_reader(reader)
		}
	}()
	for i, node := range nodes { // in parallel, so that all frames show the same instant
		reader := C.scope_pw_open_reader(c.client, C.uint32_t(node))
		if reader == nil {
			return nil, errStreamEnded
		}
		readers[i] = reader
	}

	images := make([]Image, len(nodes))
	for len(readers) > 0 {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		C.scope_pw_dispatch(c.client, pollIntervalMillis)
		for i, reader := range readers {
			frame := C.scope_pw_get_frame(reader)
			if frame.failed {
				return nil, errStreamEnded
			}
			if frame.pixels != nil {
				images[i] = copyFrame(frame)
				C.scope_pw_close_reader(reader)
				delete(readers, i)
			}
		}
	}
	return images, nil
}

func copyFrame(frame C.struct_frame) Image {
	size := image.Pt(int(frame.width), int(frame.height))
	stride := int(frame.stride)
	pixels := unsafe.Slice((*byte)(frame.pixels), stride*size.Y)
	return Image{Size: size, Stride: stride, Pix: bytes.Clone(pixels)}
}
