package clipboard

import (
	"os"
	"sync"
	"time"
	"unicode"
)

// pasteGracePeriod is how long a running paste may continue after something else is copied.
const pasteGracePeriod = 5 * time.Second

// An offer is the content in one format.
type offer struct {
	format string // a MIME type, or the name of an X11 target
	data   []byte
}

// An offerList is ordered from the most to the least preferred format.
type offerList []offer

func buildOffers(content Content) offerList {
	var offers offerList
	if len(content.PNG) > 0 {
		offers = append(offers, offer{"image/png", content.PNG})
	}
	if content.Text != "" {
		text := []byte(content.Text)
		for _, format := range []string{"text/plain;charset=utf-8", "UTF8_STRING", "text/plain", "TEXT"} {
			offers = append(offers, offer{format, text})
		}
		offers = append(offers, offer{"STRING", encodeLatin1(content.Text)})
	}
	if content.Secret {
		// Klipper's convention, which other clipboard managers follow.
		offers = append(offers, offer{"x-kde-passwordManagerHint", []byte("secret")})
	}
	return offers
}

// encodeLatin1 replaces each rune of text that ISO 8859-1 lacks with '?'.
func encodeLatin1(text string) []byte {
	encoded := make([]byte, 0, len(text))
	for _, r := range text {
		if r > unicode.MaxLatin1 {
			r = '?'
		}
		encoded = append(encoded, byte(r))
	}
	return encoded
}

func (offers offerList) listFormats() []string {
	var formats []string
	for _, o := range offers {
		formats = append(formats, o.format)
	}
	return formats
}

// writeFormat writes the data of format to pipe, and closes it. It writes nothing for an unknown format.
func (offers offerList) writeFormat(format string, pipe *os.File) {
	defer pipe.Close()
	for _, o := range offers {
		if o.format == format {
			_, _ = pipe.Write(o.data) // the reader may close the pipe early
		}
	}
}

// waitForPastes waits for pastes for at most pasteGracePeriod, since a reader may stall.
func waitForPastes(pastes *sync.WaitGroup) {
	done := make(chan struct{})
	go func() {
		pastes.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(pasteGracePeriod):
	}
}
