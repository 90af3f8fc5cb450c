package clipboard

import (
	"bytes"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/jezek/xgb/xproto"
)

func TestCopy_RejectsEmptyContent(t *testing.T) {
	for _, content := range []Content{{}, {Secret: true}, {Text: "\u200b\x1b"}} {
		if err := Copy(t.Context(), "", content); err == nil || !strings.Contains(err.Error(), "nothing to copy") {
			t.Errorf("%+v: got %v, expected an error for empty content", content, err)
		}
	}
}

func TestReadContent_RoundTrip(t *testing.T) {
	for name, expected := range map[string]Content{
		"text":            {Text: "Grüße\n\"世界\"", PNG: []byte{}},
		"JSON-like image": {PNG: []byte(" \n{}\x00"), Secret: true},
		"large image":     {Text: "a", PNG: bytes.Repeat([]byte{1, 2, 3}, 100_000)},
	} {
		var stream bytes.Buffer
		if err := writeContent(&stream, expected); err != nil {
			t.Fatal(err)
		}
		if _, err := readContent(bytes.NewReader(stream.Bytes()[:stream.Len()-1])); err == nil {
			t.Errorf("%s: a truncated stream was accepted", name)
		}
		if actual, err := readContent(&stream); err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("%s: the content changed (%v)", name, err)
		}
	}
}

type nopWriteCloser struct{ io.Writer }

func (nopWriteCloser) Close() error { return nil }

func TestSendContent_ServerReplies(t *testing.T) {
	for reply, expected := range map[string]string{
		`""`:           "",
		`"no display"`: "no display",
		``:             "the clipboard server exited during startup",
	} {
		var actual string
		if err := sendContent(Content{Text: "a"}, nopWriteCloser{io.Discard}, strings.NewReader(reply)); err != nil {
			actual = err.Error()
		}
		if actual != expected {
			t.Errorf("reply %s: got error %q, expected %q", reply, actual, expected)
		}
	}
}

func TestGetDisplayEnvironment_OmitsOtherVariables(t *testing.T) {
	for _, name := range []string{"XAUTHORITY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", "/home/user")
	t.Setenv("DISPLAY", ":7")
	t.Setenv("API_TOKEN", "canary")
	expected := []string{"XAUTHORITY=/home/user/.Xauthority", "DISPLAY=:7"}
	if actual := getDisplayEnvironment(); !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
	t.Setenv("XAUTHORITY", "/explicit")
	expected = append(expected, "XAUTHORITY=/explicit")
	if actual := getDisplayEnvironment(); !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func TestBuildOffers_Formats(t *testing.T) {
	const textFormats = "text/plain;charset=utf-8 UTF8_STRING text/plain TEXT STRING"
	for expected, content := range map[string]Content{
		textFormats:                           {Text: "a"},
		"image/png":                           {PNG: []byte{1}},
		"image/png " + textFormats:            {Text: "a", PNG: []byte{1}},
		"image/png x-kde-passwordManagerHint": {PNG: []byte{1}, Secret: true},
	} {
		if actual := strings.Join(buildOffers(content).listFormats(), " "); actual != expected {
			t.Errorf("%+v: got %q, expected %q", content, actual, expected)
		}
	}
}

func TestWriteFormat_WritesDataAndClosesPipe(t *testing.T) {
	offers := buildOffers(Content{Text: "é世", Secret: true})
	for format, expected := range map[string]string{
		"text/plain":                "é世",
		"STRING":                    "\xe9?",
		"x-kde-passwordManagerHint": "secret",
		"image/png":                 "",
	} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		offers.writeFormat(format, writer)
		if actual, err := io.ReadAll(reader); err != nil || string(actual) != expected {
			t.Errorf("%s: read %q (%v), expected %q", format, actual, err, expected)
		}
		reader.Close()
	}
}

func TestWaitForPastes_BoundedByGracePeriod(t *testing.T) {
	for _, pasteDuration := range []time.Duration{time.Second, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			var pastes sync.WaitGroup
			defer pastes.Wait()
			pastes.Go(func() { time.Sleep(pasteDuration) })
			startTime := time.Now()
			waitForPastes(&pastes)
			if actual, expected := time.Since(startTime), min(pasteDuration, pasteGracePeriod); actual != expected {
				t.Errorf("waited %v, expected %v", actual, expected)
			}
		})
	}
}

func TestIsStillOwner_SignalBodies(t *testing.T) {
	for name, c := range map[string]struct {
		body     any
		expected bool
	}{
		"this session":   {map[string]dbus.Variant{"session-is-owner": dbus.MakeVariant(true)}, true},
		"another client": {map[string]dbus.Variant{"session-is-owner": dbus.MakeVariant(false)}, false},
		"no owner":       {map[string]dbus.Variant{}, false},
		"wrong type":     {"text", false},
	} {
		if actual := isStillOwner(&dbus.Signal{Body: []any{c.body}}); actual != c.expected {
			t.Errorf("%s: got %t, expected %t", name, actual, c.expected)
		}
	}
}

func TestConvertTarget_X11Targets(t *testing.T) {
	x := &x11Owner{
		offers:     offerList{{"UTF8_STRING", []byte("a")}},
		acquiredAt: 0x0102,
		atoms:      map[string]xproto.Atom{"UTF8_STRING": 101, "TARGETS": 102, "TIMESTAMP": 103, "MULTIPLE": 104, "TEXT": 105, "image/png": 106},
	}
	for target, expected := range map[string]propertyValue{
		"UTF8_STRING": {101, 8, []byte("a")},
		"TEXT":        {101, 8, []byte("a")},
		"TIMESTAMP":   {xproto.AtomInteger, 32, []byte{2, 1, 0, 0}},
		"TARGETS":     {xproto.AtomAtom, 32, []byte{101, 0, 0, 0, 102, 0, 0, 0, 103, 0, 0, 0, 104, 0, 0, 0}},
		"image/png":   {},
	} {
		if actual, ok := x.convertTarget(x.atoms[target]); ok != (expected.data != nil) || !reflect.DeepEqual(actual, expected) {
			t.Errorf("%s: got %v, %t, expected %v", target, actual, ok, expected)
		}
	}
}
