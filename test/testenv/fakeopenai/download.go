package fakeopenai

import (
	"net/http"
	"os"
	"runtime"
	"strconv"
	"strings"
)

// ServeCodexPackage serves the file at path under the npm URL of the Codex package. resume becomes
// Script.HoldFile, and may be nil.
func (server *Server) ServeCodexPackage(path string, resume chan struct{}) {
	platform := strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	server.SetScript(func(s *Script) {
		s.Files = map[string]string{"registry.npmjs.org/@openai/codex/-/codex-" + server.codexVersion + "-linux-" + platform + ".tgz": path}
		s.HoldFile = resume
	})
}

// serveFile stops halfway until resume is closed, unless resume is nil.
func serveFile(w http.ResponseWriter, r *http.Request, path string, resume <-chan struct{}) {
	content := must(os.ReadFile(path))
	w.Header().Set("Content-Length", strconv.Itoa(len(content)))
	_, _ = w.Write(content[:len(content)/2]) // the client may have canceled
	if resume != nil {
		select {
		case <-resume:
		case <-r.Context().Done():
		}
	}
	_, _ = w.Write(content[len(content)/2:])
}
