package answer

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"scope/launcher/sanitize"
)

// The model delimits citations and entities with these runes, as in U+E200 cite U+E202
// turn0search0 U+E201, or in the older form 【3†source】.
const (
	markerStart     = '\ue200'
	markerSeparator = '\ue202'
	markerEnd       = '\ue201'
	bracketStart    = '【'
	bracketEnd      = '】'

	// A marker that is not closed within maxMarkerBytes is literal text.
	maxMarkerBytes = 4 << 10
)

// A Stream sanitizes a message that arrives in chunks, in linear time. The result does not
// depend on how the message is split into chunks.
type Stream struct {
	maxBytes int
	verbatim bool

	text          strings.Builder
	truncated     bool
	pendingSpace  []byte // buffered, since it is dropped before a citation and at the end
	pendingMarker []byte // buffered until its closing delimiter
	citedRefs     []string

	filter sanitize.Filter
	// afterCitation is set between a removed citation and the next character. spaceRemoved is set
	// if the space before that citation was removed too.
	afterCitation, spaceRemoved bool
}

// NewStream returns a stream for Markdown that truncates its text at maxBytes.
func NewStream(maxBytes int) *Stream { return &Stream{maxBytes: maxBytes} }

// NewVerbatimStream is like [NewStream], but does not interpret markers. It is for text that is not Markdown.
func NewVerbatimStream(maxBytes int) *Stream { return &Stream{maxBytes: maxBytes, verbatim: true} }

// String returns the sanitized text so far. Each result is a prefix of every later one.
func (s *Stream) String() string { return s.text.String() }

// Add appends the next chunk of the message.
func (s *Stream) Add(chunk string) {
	for _, r := range chunk {
		if s.truncated {
			return
		}
		s.addRune(r)
	}
}

// End flushes an unclosed marker as literal text.
func (s *Stream) End() {
	s.appendText(string(s.pendingMarker))
	s.pendingMarker = s.pendingMarker[:0]
}

func (s *Stream) addRune(r rune) {
	if r == '\n' || r == markerStart || len(s.pendingMarker) > maxMarkerBytes {
		s.End()
	}
	opensMarker := !s.verbatim && (r == markerStart || r == bracketStart)
	if len(s.pendingMarker) == 0 && !opensMarker {
		s.appendText(string(r))
		return
	}
	s.pendingMarker = append(s.pendingMarker, string(r)...)
	opener, _ := utf8.DecodeRune(s.pendingMarker)
	if (opener == bracketStart && r == bracketEnd) || (opener == markerStart && r == markerEnd) {
		s.closeMarker()
	}
}

func (s *Stream) closeMarker() {
	marker := string(s.pendingMarker)
	s.pendingMarker = s.pendingMarker[:0]
	text, refs := parseMarker(marker)
	s.citedRefs = append(s.citedRefs, refs...)
	if text == "" {
		s.afterCitation = true
		if string(s.pendingSpace) == " " {
			s.pendingSpace, s.spaceRemoved = s.pendingSpace[:0], true
		}
	}
	s.appendText(text)
}

// separateAtCitation inserts a space where removing a citation would join the rune next to the
// preceding word or number.
func (s *Stream) separateAtCitation(next rune) {
	last, _ := utf8.DecodeLastRuneInString(s.text.String())
	endsClause := unicode.In(next, unicode.Terminal_Punctuation, unicode.Pe, unicode.Pf) || strings.ContainsRune("*_", next)
	joinsNumbers := unicode.IsNumber(next) && (unicode.IsNumber(last) || strings.ContainsRune(".,-−", last))
	if len(s.pendingSpace) == 0 && s.text.Len() > 0 && !unicode.IsSpace(next) && (joinsNumbers || (s.spaceRemoved && !endsClause)) {
		s.pendingSpace = append(s.pendingSpace, ' ')
	}
	s.afterCitation, s.spaceRemoved = false, false
}

func (s *Stream) appendText(text string) {
	var sanitized []byte
	for _, r := range text {
		sanitized = s.filter.Append(sanitized, r)
	}
	for _, r := range string(sanitized) {
		if s.afterCitation {
			s.separateAtCitation(r)
		}
		char := string(r)
		switch {
		case s.truncated:
			return
		case unicode.IsSpace(r) && s.text.Len() == 0:
		case s.text.Len()+len(s.pendingSpace)+len(char) > s.maxBytes:
			s.text.WriteString("…")
			s.truncated = true
		case unicode.IsSpace(r):
			s.pendingSpace = append(s.pendingSpace, char...)
		default:
			s.text.Write(s.pendingSpace)
			s.text.WriteString(char)
			s.pendingSpace = s.pendingSpace[:0]
		}
	}
}

var getBracketCitationPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^【[\w:./-]+†.+】$`) })

// parseMarker returns the text that replaces a complete marker, and the reference IDs that it cites.
func parseMarker(marker string) (text string, refs []string) {
	body, isMarker := strings.CutPrefix(strings.TrimSuffix(marker, string(markerEnd)), string(markerStart))
	if !isMarker {
		if getBracketCitationPattern().MatchString(marker) {
			return "", nil
		}
		return marker, nil
	}
	fields := strings.Split(body, string(markerSeparator))
	kind, args := fields[0], fields[1:]
	switch {
	case len(args) == 0:
		return "", nil
	case strings.HasSuffix(kind, "entity"):
		return parseEntityName(args[0]), nil
	case kind == "url" || kind == "link_title":
		return formatLink(args[0], args[len(args)-1]), args[1:]
	}
	return "", args
}

// parseEntityName returns the second element of a JSON list such as ["city", "Paris", "capital of France"].
func parseEntityName(list string) string {
	var fields []any
	if json.Unmarshal([]byte(list), &fields) != nil || len(fields) < 2 {
		return list
	}
	name, _ := fields[1].(string)
	return name
}

// formatLink returns a Markdown link if target is a valid URL other than title, and otherwise title.
func formatLink(title, target string) string {
	link, ok := ParseLink(target)
	if !ok || title == target {
		return title
	}
	return "[" + strings.NewReplacer("[", `\[`, "]", `\]`).Replace(title) + "](<" + link.URL() + ">)"
}
