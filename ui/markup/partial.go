package markup

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"scope/launcher/answer"
	"scope/launcher/sanitize"
)

// RenderPartial returns the blocks of Markdown that is still streaming, with no
// citations. Unclosed syntax at the end is rendered as if it were closed, so that
// delimiters and URLs are never displayed temporarily.
func RenderPartial(markdown string, mode TeXMode) []Block {
	markdown = sanitize.Text(markdown, maxInputBytes)
	if strings.Count(markdown, "```")%2 == 1 {
		markdown = strings.TrimRight(markdown, "`") // the start of the closing fence
	} else {
		markdown = closeLastLine(unfinishedTablePattern().ReplaceAllString(markdown, ""))
	}
	return Render(answer.Answer{Text: markdown}, mode)
}

var (
	// A header row parses as a table only once the delimiter row below it is complete.
	unfinishedTablePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|\n\n)\|[^\n]*(\n[-|: ]*)?$`) })
	// The brackets of a[1] and [0, 1) are notation, until a URL follows them.
	unfinishedLinkPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|[\s(])\[(?:(\pL[^\[\]\d+=<>-]*|)(?:\]\(?)?|([^\[\]]*)\]\(<?h[^)]*)$|\[([^\[\]]*)\]\(<?http[^)]*$`)
	})
	// The asterisks of 2**3 and 2 ** 3 are an operator.
	unfinishedBoldPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[^\w)\]}%!°′^*])\*\*([^\s*][^*]*)?$`) })
)

// closeLastLine closes or removes the incomplete inline syntax in the last line of markdown.
func closeLastLine(markdown string) string {
	start := strings.LastIndexByte(markdown, '\n') + 1
	line := markdown[start:]
	switch {
	case strings.Contains(line, "```"):
		return markdown
	case strings.Trim(line, " -=#*`") == "": // only the start of a marker
		return markdown[:start]
	case strings.Count(line, "`")%2 == 1:
		line = closeDelimiter(line, "`")
	default:
		line = strings.TrimRight(unfinishedLinkPattern().ReplaceAllStringFunc(line, stripLinkSyntax), " ")
	}
	if strings.HasSuffix(line, "*") && strings.Count(line, "*")%2 == 1 {
		line = strings.TrimSuffix(line, "*")
	}
	if strings.Count(line, "**")%2 == 1 && unfinishedBoldPattern().MatchString(line) {
		line = closeDelimiter(line, "**")
	}
	return markdown[:start] + line
}

// stripLinkSyntax returns the text of a match of unfinishedLinkPattern, separated from any preceding number.
func stripLinkSyntax(match string) string {
	groups := unfinishedLinkPattern().FindStringSubmatch(match)
	return cmp.Or(groups[1], " ") + strings.Join(groups[2:], "")
}

// closeDelimiter appends the closing delimiter to line, or removes the opening one if line ends with it.
func closeDelimiter(line, delimiter string) string {
	rest, isEmpty := strings.CutSuffix(line, delimiter)
	if isEmpty {
		return rest
	}
	return line + delimiter
}
