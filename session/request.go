package session

// A Request is a user's action that sends the image out of the session.
type Request struct {
	Action Action
	// Question may be empty for OpenAgent. For Translate it is derived from
	// Language, and is sent only if the card answers.
	Question string
	// Language is the target of Translate.
	Language string
}

// An Action is the destination of a request.
type Action int

// The actions.
const (
	Search Action = iota
	Translate
	OpenAgent
)

func newTranslateRequest(language string) Request {
	return Request{Action: Translate, Question: "Translate this into " + language + ".", Language: language}
}

// userText returns the part of r that the user has typed, which the guard checks.
func (r Request) userText() string {
	if r.Action == Translate {
		return r.Language
	}
	return r.Question
}

// withUserText returns r with text in place of its userText.
func (r Request) withUserText(text string) Request {
	if r.Action == Translate {
		return newTranslateRequest(text)
	}
	r.Question = text
	return r
}
