package install

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

// A delayingTransport sends one byte after each of its delays.
type delayingTransport []time.Duration

func (delays delayingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	reader, writer := io.Pipe()
	go func() {
		for _, delay := range delays {
			select {
			case <-time.After(delay):
				_, _ = writer.Write([]byte{0})
			case <-request.Context().Done():
			}
		}
		writer.CloseWithError(request.Context().Err())
	}()
	response := httptest.NewRecorder().Result()
	response.Body = reader
	return response, nil
}

func TestDownloadURL_TimesOutOnlyWhenStalled(t *testing.T) {
	const shortDelay = stallTimeout - time.Second
	for name, c := range map[string]struct {
		delays   delayingTransport
		expected error
	}{
		"slow":    {delayingTransport{shortDelay, shortDelay, shortDelay}, nil},
		"stalled": {delayingTransport{shortDelay, stallTimeout + time.Second}, errStalled},
	} {
		synctest.Test(t, func(t *testing.T) {
			_, err := downloadURL(t.Context(), &http.Client{Transport: c.delays}, "https://example.org/", io.Discard, func(int64, int64) {})
			if !errors.Is(err, c.expected) {
				t.Errorf("%s: got %v, expected %v", name, err, c.expected)
			}
		})
	}
}
