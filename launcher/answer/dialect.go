package answer

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// newParser returns a parser for CommonMark with tables and bare links, without
// the syntax that would consume a digit or a sign:
//
//	1~2 or 4~6, ~~$10~~   no strikethrough, which plain text cannot represent
//	x, =, y on three lines no setext headings
//	2*3*4, __init__        see emphasisParser
//	>5 mg                  no quotation starts with a number
//	[1]: 500               a link definition needs a web URL
//	a<b and c>d            inline HTML is only <br>, and an autolink needs a web URL
//	|x| in a cell          no table has a row with excess cells
func newParser() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(listItemParser{parser.NewListItemParser()}, 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(restrictedBlockParser{parser.NewFencedCodeBlockParser(), getPatterns().numericFence}, 700),
			util.Prioritized(restrictedBlockParser{parser.NewBlockquoteParser(), getPatterns().comparison}, 800),
			util.Prioritized(parser.NewHTMLBlockParser(), 900),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(restrictedInlineParser{parser.NewAutoLinkParser(), getPatterns().autoLink}, 300),
			util.Prioritized(restrictedInlineParser{parser.NewRawHTMLParser(), getPatterns().lineBreak}, 400),
			util.Prioritized(emphasisParser{}, 500),
			util.Prioritized(extension.NewLinkifyParser(), 999),
		),
		parser.WithParagraphTransformers(
			util.Prioritized(restrictedTransformer{parser.LinkReferenceParagraphTransformer, definesOnlyURLs}, 100),
			util.Prioritized(restrictedTransformer{extension.NewTableParagraphTransformer(), isLosslessTable}, 200),
		),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	)
}

var getPatterns = sync.OnceValue(func() (p struct{ numericFence, comparison, autoLink, lineBreak, urlDefinition, delimiterRow *regexp.Regexp }) {
	p.numericFence = regexp.MustCompile("^\\s*(~{3,}[ \t]*[^\\s\\pL~{]|`{3,}[ \t]*[^\\s\\pL`{])")
	p.comparison = regexp.MustCompile(`^\s*>+(=|[ \t]*[-+−±~]?\p{Sc}?[.,]?\pN)`)
	p.autoLink = regexp.MustCompile(`^<(?i:https?)://`)
	p.lineBreak = regexp.MustCompile(`^<br ?/?>`)
	p.urlDefinition = regexp.MustCompile(`^\s*\[[^\]]+\]:\s*<?(?i:https?)://`)
	p.delimiterRow = regexp.MustCompile(`^[\s|:]*-[\s|:-]*$`)
	return p
})

// A restrictedBlockParser opens no block on a line that matches excluded.
type restrictedBlockParser struct {
	parser.BlockParser
	excluded *regexp.Regexp
}

func (p restrictedBlockParser) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); p.excluded.Match(line) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, context)
}

// A restrictedInlineParser parses only input that matches required.
type restrictedInlineParser struct {
	parser.InlineParser
	required *regexp.Regexp
}

func (p restrictedInlineParser) Parse(parent ast.Node, reader text.Reader, context parser.Context) ast.Node {
	if line, _ := reader.PeekLine(); !p.required.Match(line) {
		return nil
	}
	return p.InlineParser.Parse(parent, reader, context)
}

// A restrictedTransformer transforms only the paragraphs whose lines it accepts.
type restrictedTransformer struct {
	parser.ParagraphTransformer
	accepts func(lines [][]byte) bool
}

func (t restrictedTransformer) Transform(paragraph *ast.Paragraph, reader text.Reader, context parser.Context) {
	var lines [][]byte
	for _, segment := range paragraph.Lines().Sliced(0, paragraph.Lines().Len()) {
		lines = append(lines, segment.Value(reader.Source()))
	}
	if t.accepts(lines) {
		t.ParagraphTransformer.Transform(paragraph, reader, context)
	}
}

func definesOnlyURLs(lines [][]byte) bool {
	for _, line := range lines {
		if bytes.Contains(line, []byte("]:")) && !getPatterns().urlDefinition.Match(line) {
			return false
		}
	}
	return true
}

// isLosslessTable reports whether lines has a delimiter row, and after it no row with more cells.
func isLosslessTable(lines [][]byte) bool {
	columnCount := 0
	for i, line := range lines {
		switch {
		case columnCount == 0 && i > 0 && getPatterns().delimiterRow.Match(line):
			if !bytes.ContainsRune(line, '|') {
				return false
			}
			columnCount = countCells(line)
		case columnCount > 0 && countCells(line) > columnCount:
			return false
		}
	}
	return columnCount > 0
}

func countCells(row []byte) int {
	row = bytes.ReplaceAll(bytes.TrimSpace(row), []byte(`\|`), []byte("x"))
	return bytes.Count(bytes.TrimSuffix(bytes.TrimPrefix(row, []byte("|")), []byte("|")), []byte("|")) + 1
}

// A listItemParser records the marker of each item, which goldmark discards.
type listItemParser struct{ parser.BlockParser }

const markerAttribute = "marker"

func (p listItemParser) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	line, segment := reader.PeekLine()
	item, state := p.BlockParser.Open(parent, reader, context)
	if item != nil {
		start := segment.Stop - len(bytes.TrimLeft(line, " \t"))
		digitCount := segment.Stop - start - len(bytes.TrimLeft(reader.Source()[start:segment.Stop], "0123456789"))
		item.SetAttributeString(markerAttribute, text.NewSegment(start, start+digitCount+1))
	}
	return item, state
}

// GetListMarker returns the segment of the source that holds the marker of a list item, such as "7." or "-".
func GetListMarker(item ast.Node) text.Segment {
	attribute, _ := item.AttributeString(markerAttribute)
	marker, _ := attribute.(text.Segment)
	return marker
}
