//go:build !cgo

package pipewire

import (
	"context"
	"errors"
)

// A Client cannot be made without cgo.
type Client struct{}

// Connect fails, since a static program cannot load the library.
func Connect() (*Client, error) { return nil, errors.ErrUnsupported }

// ReadFrames fails, as Connect does.
func (*Client) ReadFrames(context.Context, []uint32) ([]Image, error) {
	return nil, errors.ErrUnsupported
}

// Close does nothing.
func (*Client) Close() {}
