// Package answer converts the model's output into text and sources that are safe to display.
//
// It treats the model, the screen and the web as hostile. Its output is bounded in length, and
// contains no control characters and only http and https links. It may still be false.
package answer

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/yuin/goldmark/ast"

	"scope/launcher/sanitize"
)

const (
	// MaxBytes is the maximum length of an answer's text.
	MaxBytes = 64 << 10

	maxTitleBytes = 200
	maxSources    = 20
	maxUncited    = 3
)

// The notes and labels for an answer that search results do not fully support.
const (
	UnsearchedNote = "No web search is behind this answer."
	UnlistedNote   = "not in the search results"
	UncitedHeading = "Found, but not cited"

	emptySearchNote        = "The web search found nothing."
	failedSearchNote       = "The web search was blocked, or failed. Ask again, without a VPN if you use one."
	uncheckedNote          = "This Codex does not report its search results, so the sources could not be checked. Update it."
	liveSearchDisabledNote = "Your ChatGPT workspace turns live web search off. Ask its administrator to allow it."
)

// An Answer is the result of one search.
type Answer struct {
	// Text is Markdown.
	Text    string   `json:"answer"`
	Sources []Source `json:"sources"`
	// Uncited holds the first maxUncited search results, if the answer cites none. They are not
	// sources, and must be displayed separately.
	Uncited []Source `json:"uncited,omitempty"`
	// Searched is true only if a web search completed.
	Searched bool `json:"searched"`
	// Notes are Scope's own messages, to be displayed with the answer.
	Notes []string `json:"notes,omitempty"`
}

// A Source is a web page that an answer cites.
type Source struct {
	Title string
	Link
	// Unlisted marks a page that no search of the conversation returned.
	Unlisted bool
}

// MarshalJSON writes a source as `scope search --json` documents it.
func (s Source) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]any{"title": s.Title, "url": s.URL(), "host": s.Host(), "unlisted": s.Unlisted})
}

// A SearchResult is a page that a web search returned, as Codex reports it.
type SearchResult struct {
	Ref   string `json:"ref_id"`
	URL   string `json:"url"`
	Title string `json:"title"`
}

// A RawAnswer is the model's untrusted output.
type RawAnswer struct {
	Text string
	// Searched is set if any web search completed, and SearchFailed if any failed.
	Searched, SearchFailed bool
	// LiveSearchDisabled is set if a workspace policy disabled live web search.
	LiveSearchDisabled bool
	// Results is nil if Codex does not report search results.
	Results []SearchResult
	// PreviousSources holds the pages that earlier searches of the conversation returned.
	PreviousSources []Source
}

// Sanitize sanitizes the text and collects its sources: first the links in the text, then the
// search results that it cites by reference ID.
func (r RawAnswer) Sanitize() Answer {
	stream := NewStream(MaxBytes)
	stream.Add(r.Text)
	stream.End()
	a := Answer{Text: stream.String(), Sources: []Source{}, Searched: r.Searched, Notes: r.buildNotes()}

	resultSources := convertToSources(r.Results)
	knownSources := slices.Concat(resultSources, r.PreviousSources)
	addSource := func(title, address string) {
		link, ok := ParseLink(address)
		if !ok {
			return
		}
		source := newSource(title, link)
		source.Unlisted = r.Results != nil || !r.Searched
		if i := findSourceIndex(knownSources, link); i >= 0 {
			source = newSource(cmp.Or(knownSources[i].Title, title), knownSources[i].Link)
		}
		a.Sources = appendUnique(a.Sources, source, maxSources)
	}
	document := Parse(a.Text)
	_ = ast.Walk(document.Root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		address, isLink := document.GetDestination(node)
		if isLink && entering {
			addSource(document.GetPlainText(node), address)
		}
		return ast.WalkContinue, nil
	})
	for _, result := range r.Results {
		if result.Ref != "" && slices.Contains(stream.citedRefs, result.Ref) {
			addSource(result.Title, result.URL)
		}
	}
	if !slices.ContainsFunc(a.Sources, func(s Source) bool { return !s.Unlisted }) {
		for _, source := range resultSources {
			a.Uncited = appendUnique(a.Uncited, newSource(source.Title, source.Link), maxUncited)
		}
	}
	return a
}

func (r RawAnswer) buildNotes() []string {
	switch {
	case r.LiveSearchDisabled:
		return []string{liveSearchDisabledNote}
	case r.SearchFailed && !r.Searched:
		return []string{failedSearchNote}
	case r.Searched && r.Results == nil:
		return []string{uncheckedNote}
	case r.Searched && len(r.Results) == 0:
		return []string{emptySearchNote}
	}
	return nil
}

// convertToSources returns the results that have a valid link. Their titles are not sanitized.
func convertToSources(results []SearchResult) (sources []Source) {
	for _, result := range results {
		if link, ok := ParseLink(result.URL); ok {
			sources = append(sources, Source{Title: result.Title, Link: link})
		}
	}
	return sources
}

func newSource(title string, link Link) Source {
	return Source{Title: cmp.Or(sanitize.Line(title, maxTitleBytes), link.Host()), Link: link}
}

// appendUnique appends source unless sources has the same page, or has limit elements.
func appendUnique(sources []Source, source Source, limit int) []Source {
	if len(sources) == limit || slices.ContainsFunc(sources, func(s Source) bool { return s.IsSamePage(source.Link) }) {
		return sources
	}
	return append(sources, source)
}

// GetSourceNumber returns the 1-based position in a.Sources of the page that the text cites as
// address, or 0. A click should open that source's link, and not address.
func (a Answer) GetSourceNumber(address string) int {
	link, ok := ParseLink(address)
	if !ok {
		return 0
	}
	return findSourceIndex(a.Sources, link) + 1
}

// findSourceIndex returns the index of the source that cited refers to, or -1. An exact match
// takes precedence over an abbreviated one.
func findSourceIndex(sources []Source, cited Link) int {
	if i := slices.IndexFunc(sources, func(s Source) bool { return s.IsSamePage(cited) }); i >= 0 {
		return i
	}
	return slices.IndexFunc(sources, func(s Source) bool { return cited.isAbbreviationOf(s.Link) })
}
