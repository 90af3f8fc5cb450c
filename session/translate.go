package session

import (
	"strings"

	"scope/launcher"
	"scope/launcher/answer"
	"scope/launcher/codex"
	"scope/session/guard"
	"scope/session/translation"
)

// Translate requests the selection's text in language, to be painted over the
// original. If the text has no usable blocks, the card answers instead.
func (s *Session) Translate(language string) {
	s.update(s.lifetime, func(state *State) {
		isTranslating := state.Stage == Searching && state.Turn.Translation != nil
		if state.AcceptsQuestion() || isTranslating {
			s.beginTurnLocked(newTranslateRequest(language))
		}
	})
}

func (s *Session) translateLocked(img guard.ApprovedImage) {
	state := &s.state
	untranslated, hasBlocks := translation.New(state.Selection.Content, state.Turn.Request.Language)
	request := launcher.Request{Image: img, Question: untranslated.Question(), Schema: translation.Schema}
	if !hasBlocks || !state.Selection.OCR.Complete() || state.OnCard() || launcher.CheckQuestion(request.Question) != nil {
		s.searchLocked(img)
		return
	}
	state.Turn.Translation = &untranslated
	state.Turn.History = nil // it can only be an earlier translation
	ctx := s.beginSearchLocked()
	s.goroutines.Go(func() {
		reply, err := s.deps.Searcher.Search(ctx, request, func(progress codex.Progress) {
			preview := untranslated.Preview(progress.Text)
			s.update(ctx, func(state *State) {
				state.Turn.Translation = &preview
				state.Turn.Progress = codex.Progress{Reconnecting: progress.Reconnecting, Auditing: progress.Auditing}
			})
		})
		s.update(ctx, func(*State) { s.finishTranslationLocked(img, untranslated, reply, err) })
	})
}

func (s *Session) finishTranslationLocked(img guard.ApprovedImage, untranslated translation.Translation, reply answer.Answer, err error) {
	turn := &s.state.Turn
	turn.Translation = nil
	translated, matchesSchema := untranslated.Finish(reply.Text)
	switch {
	case err != nil:
		s.finishTurnLocked(reply, err)
	case matchesSchema:
		turn.Translation = &translated
		s.finishTurnLocked(answer.Answer{Text: translated.Text(), Notes: reply.Notes}, nil)
	case strings.HasPrefix(strings.TrimSpace(reply.Text), "{"): // invalid JSON is no answer for the card
		s.searchLocked(img)
	default:
		turn.isOnCard = true
		s.finishTurnLocked(reply, nil)
	}
}
