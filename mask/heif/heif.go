// Package heif decodes HEIC and AVIF files with the system's libheif.
//
// libheif is a large C library and the file is untrusted, so it runs in a sandbox whose
// only input is the file. The sandboxed program is scope-overlay, which already uses cgo;
// see package libheif. The scope command therefore stays static, and its startup time is
// unaffected.
//
// The result is the file's primary image: rotated, mirrored and cropped as the file
// specifies, at 8 bits per channel, with no color profile applied.
package heif

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os/exec"
	"time"

	"scope/bwrap"
	"scope/mask/imagefile"
	"scope/packaging/installpath"
)

// DecoderCommand is the first argument of the decoder process. When it is present,
// scope-overlay must pass the remaining arguments to libheif.Main.
const DecoderCommand = "__heif"

// The decoder's modes. It reads the file from standard input, and writes "WIDTH HEIGHT\n"
// to standard output, followed in ModePixels by the RGBA rows.
const (
	ModeSize   = "size"
	ModePixels = "pixels"
)

// The decoder's exit statuses on failure. It writes the reason to standard error.
const (
	StatusBadFile   = 10
	StatusNoLibrary = 11
	StatusNoCodec   = 12
)

// decodeTimeout is about ten times the decoding time of the largest allowed image.
const decodeTimeout = 2 * time.Minute

// A Decoder implements [imagefile.HEIFDecoder].
type Decoder struct {
	// NewRunner returns the runner for each decoder process's sandbox.
	NewRunner func() (bwrap.Runner, error)
}

// DecodeSize returns the size of the image as displayed, and decodes no pixels.
func (d Decoder) DecodeSize(data []byte) (size image.Point, err error) {
	err = d.runDecoder(data, ModeSize, func(reply io.Reader) error {
		_, err := fmt.Fscanln(reply, &size.X, &size.Y)
		return err
	})
	return size, err
}

// Decode returns the image, whose size must be the one that [Decoder.DecodeSize] returned.
func (d Decoder) Decode(data []byte, size image.Point) (*image.NRGBA, error) {
	pixels := image.NewNRGBA(image.Rectangle{Max: size})
	err := d.runDecoder(data, ModePixels, func(reply io.Reader) error {
		var decoded image.Point
		if _, err := fmt.Fscanln(reply, &decoded.X, &decoded.Y); err != nil {
			return err
		}
		if decoded != size {
			return imagefile.InvalidDataError("its pixels are not of the size that it states")
		}
		_, err := io.ReadFull(reply, pixels.Pix)
		return err
	})
	return pixels, err
}

// runDecoder runs one decoder process on data, and passes its standard output to readReply.
func (d Decoder) runDecoder(data []byte, mode string, readReply func(io.Reader) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), decodeTimeout)
	defer cancel()
	decoder, err := d.startDecoder(ctx, mode)
	if err != nil {
		return fmt.Errorf("cannot start the sandbox in which HEIC and AVIF are read (%w); run `scope preflight`, or convert the picture to PNG", err)
	}
	defer decoder.Close()
	defer context.AfterFunc(ctx, decoder.Close)()

	// A write error means that the decoder has failed, which getExitError reports.
	_, _ = io.Copy(decoder.Stdin, bytes.NewReader(data))
	decoder.Stdin.Close()
	err = readReply(decoder.Stdout)
	if _, ok := errors.AsType[imagefile.InvalidDataError](err); ok || err == nil {
		return err
	}
	return getExitError(decoder)
}

func (d Decoder) startDecoder(ctx context.Context, mode string) (*bwrap.Sandbox, error) {
	runner, runnerErr := d.NewRunner()
	program, programErr := installpath.Find(installpath.Overlay)
	if err := errors.Join(runnerErr, programErr); err != nil {
		return nil, err
	}
	return runner.Start(ctx, bwrap.Policy{Program: program, Args: []string{DecoderCommand, mode}, ReadOnly: bwrap.ListSystemLibraryMounts()})
}

// getExitError waits for a decoder that has failed, and maps its exit status to an error.
func getExitError(decoder *bwrap.Sandbox) error {
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](decoder.Wait()); ok {
		status = exit.ExitCode()
	}
	switch status {
	case StatusNoLibrary:
		return errors.New("HEIC and AVIF are read with libheif, which is not installed; " +
			"install libheif1 (Debian, Ubuntu) or libheif (Fedora, Arch), or convert the picture to PNG")
	case StatusNoCodec:
		return errors.New("the installed libheif has no decoder for this picture; install libheif-plugin-libde265 and " +
			"libheif-plugin-dav1d (Debian, Ubuntu) or libheif-freeworld (Fedora), or convert the picture to PNG")
	case StatusBadFile:
		return imagefile.InvalidDataError(decoder.Stderr())
	}
	return imagefile.InvalidDataError("libheif crashed, or ran out of time or memory")
}
