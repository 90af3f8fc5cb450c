// Package services constructs the real dependencies of a session, for both
// programs and for the tests that run a session in process.
package services

import (
	"context"
	"sync"
	"time"

	"scope/launcher"
	"scope/launcher/agent"
	"scope/launcher/auth"
	"scope/launcher/preflight"
	"scope/launcher/workspace"
	"scope/mask"
	"scope/session"
	"scope/session/ocr"
	"scope/session/runtimedir"
	"scope/session/settings"
)

// Services are the real dependencies, and the runtime directory that they
// share. The caller must Close them, after any session that uses them.
type Services struct {
	Launcher *launcher.Launcher
	Auth     *auth.Authenticator
	Agent    *agent.Opener
	OCR      *ocr.Engine

	scopePath string
	mu        sync.Mutex // guards dir
	dir       *runtimedir.Dir
}

// New starts no process. scopePath is the path of the scope command.
func New(config settings.Settings, scopePath string) *Services {
	s := &Services{scopePath: scopePath}
	s.Auth = auth.New(config.CodexPath, scopePath)
	s.Launcher = launcher.New(launcher.Settings{
		Settings: preflight.Settings{
			Agent: config.Agent, CodexPath: config.CodexPath, Model: config.Model, Effort: config.Effort,
			SearchTimeout: time.Duration(config.TimeoutSeconds) * time.Second,
		},
		Language: config.Language,
	}, scopePath, s.openWorkspace, s.Auth)
	s.Agent = agent.NewOpener(agent.Settings{
		Agent: config.Agent, CodexPath: config.CodexPath, Terminal: config.Terminal, WorkingDir: config.AgentDirectory,
	}, s.openWorkspace)
	s.OCR = ocr.NewEngine(s.Launcher.NewRunner, config.Language, settings.Locale())
	return s
}

// NewSession returns a session that uses s.
func (s *Services) NewSession(ctx context.Context, options session.Options) *session.Session {
	deps := session.Dependencies{Searcher: s.Launcher, Authenticator: s.Auth, Installer: preflight.Installer{}, Opener: s.Agent, OCR: ocrAdapter{s.OCR}}
	return session.New(ctx, deps, options)
}

// An ocrAdapter returns the engine's pages as the session's interface type.
type ocrAdapter struct{ engine *ocr.Engine }

func (a ocrAdapter) Open(ctx context.Context, img mask.Source) session.Page {
	return a.engine.Open(ctx, img)
}

// CheckOCR returns the preflight check of OCR, which the guard depends on.
func (s *Services) CheckOCR(ctx context.Context) preflight.Check {
	detail, err := s.OCR.Check(ctx)
	return preflight.Check{Name: "text reader", OK: err == nil, Detail: detail, Error: session.NewOCRError(err)}
}

// Close returns when the services' processes have exited and their files are removed.
func (s *Services) Close() {
	s.OCR.Close()
	s.Launcher.Close()
	s.Auth.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir != nil {
		s.dir.Close()
		s.dir = nil
	}
}

// openWorkspace creates the runtime directory on first use. A failure is not cached, so that Retry can succeed.
func (s *Services) openWorkspace() (workspace.Workspace, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir == nil {
		dir, err := runtimedir.Create(s.scopePath)
		if err != nil {
			return nil, err
		}
		s.dir = dir
	}
	return s.dir, nil
}
