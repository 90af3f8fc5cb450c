package session

import (
	"log/slog"
	"time"

	"scope/lasso"
	"scope/mask"
	"scope/session/guard"
)

// encodeDelay avoids encoding a selection that the arrow keys are still moving.
const encodeDelay = 50 * time.Millisecond

// Page returns the OCR page of img, and opens it on first use. The session
// keeps it until ReleaseFrame. ok is false if the session has ended.
func (s *Session) Page(img mask.Source) (page Page, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lifetime.Err() != nil {
		return nil, false
	}
	return s.openPageLocked(img), true
}

func (s *Session) openPageLocked(img mask.Source) Page {
	if s.pages[img] == nil {
		s.pages[img] = s.deps.OCR.Open(s.lifetime, img)
	}
	return s.pages[img]
}

// ReleaseFrame closes the screenshot's pages, as soon as OCR of the selection has ended.
func (s *Session) ReleaseFrame() { s.update(s.lifetime, func(*State) { s.closePagesLocked() }) }

func (s *Session) closePagesLocked() {
	ocrEnded := s.ocr.Done()
	for _, page := range s.pages {
		s.goroutines.Go(func() {
			<-ocrEnded
			page.Close()
		})
	}
	clear(s.pages)
}

// Select masks img and begins a generation. OCR and PNG encoding run while the
// user types, and nothing leaves the machine. After an error nothing is selected.
func (s *Session) Select(img mask.Source, coverage lasso.Coverage) error {
	masked, err := mask.Apply(img, coverage)
	if err != nil {
		s.Deselect()
		return err
	}
	s.update(s.lifetime, func(state *State) {
		s.beginGenerationLocked()
		state.Stage = Asking
		state.Selection.Masked = masked
		s.startEncodingLocked()
		if !s.options.AllowSecrets {
			s.startOCRLocked(s.openPageLocked(img))
		}
	})
	return nil
}

// Deselect discards the selection, and any search or conversation about it.
func (s *Session) Deselect() { s.update(s.lifetime, func(*State) { s.beginGenerationLocked() }) }

func (s *Session) beginGenerationLocked() {
	s.generation.restart(s.lifetime)
	s.state = State{
		Guard:     GuardState{override: guard.Override{All: s.options.AllowSecrets}},
		Turn:      TurnState{Number: s.state.Turn.Number},
		Preflight: s.state.Preflight,
		Fix:       s.state.Fix,
	}
}

func (s *Session) startEncodingLocked() {
	ctx, masked := s.generation, s.state.Selection.Masked
	s.goroutines.Go(func() {
		select {
		case <-ctx.Done():
		case <-time.After(encodeDelay):
			_, _ = masked.PNG() // the search gets the same error
		}
	})
}

func (s *Session) startOCRLocked(page Page) {
	s.ocr = newCancelScope(s.generation)
	ctx, coverage := s.ocr, s.state.Selection.Masked.Coverage()
	s.goroutines.Go(func() {
		defer ctx.cancel()
		start := time.Now()
		lines, err := page.Read(ctx, coverage, func(done, total int) {
			s.update(ctx, func(state *State) { state.Selection.OCR = OCRStatus{DoneLines: done, TotalLines: total} })
		})
		slog.Debug("OCR ended", "duration", time.Since(start), "blocks", len(lines.Blocks), "codes", len(lines.Codes), "failed", err != nil)
		s.update(ctx, func(state *State) {
			state.Selection.OCR = OCRStatus{Ended: true, Error: NewOCRError(err), SandboxFailed: isSandboxError(err)}
			state.Selection.lines = lines
			state.Selection.updateContent()
			if state.Stage == Checking {
				s.evaluateGuardLocked()
			}
		})
	})
}
