package install

import (
	"cmp"
	"context"
	"crypto/sha512"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"scope/launcher/proxy"
)

const (
	maxPackageBytes = 1 << 30
	// stallTimeout is the longest time that a download may go without receiving a byte.
	stallTimeout = 30 * time.Second
)

var errStalled = errors.New("the download stalled")

// downloadPackage writes the npm package of TestedVersion to output, and verifies its checksum.
func downloadPackage(ctx context.Context, output io.Writer, progress func(doneBytes, totalBytes int64)) (size int64, err error) {
	client, err := newDownloadClient(ctx)
	if err != nil {
		return 0, err
	}
	defer client.CloseIdleConnections()
	address := "https://registry.npmjs.org/@openai/codex/-/codex-" + TestedVersion + "-" + getNPMPlatform() + ".tgz"
	hash := sha512.New()
	size, err = downloadURL(ctx, client, address, io.MultiWriter(output, hash), progress)
	if err != nil {
		return 0, err
	}
	if base64.StdEncoding.EncodeToString(hash.Sum(nil)) != packageChecksums[getNPMPlatform()] {
		return 0, errors.New("the download does not match the checksum of the tested release")
	}
	return size, nil
}

// newDownloadClient uses the proxy and the additional CA that a search uses.
func newDownloadClient(ctx context.Context) (*http.Client, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if path := GetCertificateFile(); path != "" {
		certificates, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		roots.AppendCertsFromPEM(certificates)
	}
	setting := proxy.Find(ctx, GetUserCodexHome())
	return &http.Client{Transport: &http.Transport{
		Proxy:           func(r *http.Request) (*url.URL, error) { return setting.GetProxyURL(r.URL.Hostname()) },
		TLSClientConfig: &tls.Config{RootCAs: roots},
	}}, nil
}

// downloadURL fails with errStalled if no data arrives for stallTimeout. The total duration is unlimited.
func downloadURL(ctx context.Context, client *http.Client, address string,
	output io.Writer, progress func(doneBytes, totalBytes int64),
) (size int64, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	idleTimer := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("%w: no data for %.0f s", errStalled, stallTimeout.Seconds())) })
	defer idleTimer.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, err
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("npm answered with status %d", response.StatusCode)
	}
	counter := &byteCounter{report: func(doneBytes int64) {
		idleTimer.Reset(stallTimeout)
		progress(doneBytes, max(response.ContentLength, 0))
	}}
	size, err = io.Copy(io.MultiWriter(output, counter), io.LimitReader(response.Body, maxPackageBytes))
	if err != nil {
		return 0, cmp.Or(context.Cause(ctx), err)
	}
	return size, nil
}

// A byteCounter reports the running total of the bytes written to it.
type byteCounter struct {
	total  int64
	report func(total int64)
}

func (c *byteCounter) Write(p []byte) (int, error) {
	c.total += int64(len(p))
	c.report(c.total)
	return len(p), nil
}
