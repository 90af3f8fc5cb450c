// Package markup turns an answer's Markdown into blocks of Pango markup. It
// imports no GTK.
//
// Every tag in the result is one that this package wrote. HTML stays text,
// images are not loaded, and a link becomes the number of its source. No
// address reaches the toolkit, so it can open nothing by itself.
//
// No digit or sign is lost, on the card or in a copy: notation that could be
// either markup or mathematics is shown as it was written.
//
// Pango's time grows with the square of a label's length, and GTK's with the
// number of labels. Both are bounded here, for any text.
package markup

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	table "github.com/yuin/goldmark/extension/ast"

	"scope/launcher/answer"
	"scope/launcher/sanitize"
)

// Limits that keep layout quick on a hostile answer.
const (
	// maxBytes is the most of one text that the card shows.
	maxBytes = 16 << 10

	maxLabels        = 700
	maxLabelBytes    = 2 << 10
	maxLabelLines    = 100
	maxWord          = 200 // characters with nowhere to break a line
	maxCitations     = 50  // in a label
	maxDepth         = 6
	maxBulletBytes   = 8 // before a nested list's marker is appended; a bullet does not wrap
	maxColumns       = 12
	maxLanguageBytes = 20
)

// A Kind is a sort of block.
type Kind int

// The kinds.
const (
	Paragraph Kind = iota
	Heading
	Quote
	Formula
	Code
	Table
	Rule
)

// An Alignment is a column's.
type Alignment int

// The alignments.
const (
	Start Alignment = iota
	Center
	End
)

// A Block is a stack of labels, or a table of them.
type Block struct {
	Kind Kind
	// Parts has more than one text only if the block is very long.
	Parts []Text
	// Depth counts the lists around it. Bullet is set on an item's first block.
	Depth  int
	Bullet string
	// Language is what a code block says it is written in.
	Language string
	// Rows begins with a table's header.
	Rows    [][]Text
	Columns []Alignment
}

// Render returns the answer's blocks. If there are too many, the last is an ellipsis.
func Render(a answer.Answer, mode TeXMode) []Block {
	r := renderer{answer: a, mode: mode, document: parse(sanitize.Text(a.Text, maxBytes), mode)}
	r.children(r.document.Root, Block{})
	if r.cut {
		return append(r.blocks, Block{Parts: Verbatim("…")})
	}
	return r.blocks
}

type renderer struct {
	answer   answer.Answer
	mode     TeXMode
	document answer.Document
	blocks   []Block
	labels   int
	cut      bool
	bullet   string // waits for the next block
}

// afford counts labels, and reports whether they are within the limit.
func (r *renderer) afford(labels int) bool {
	r.labels += labels
	r.cut = r.labels > maxLabels
	return !r.cut
}

func (r *renderer) children(parent ast.Node, context Block) {
	for node := parent.FirstChild(); node != nil && !r.cut; node = node.NextSibling() {
		r.block(node, context)
	}
}

func (r *renderer) block(node ast.Node, b Block) {
	switch node := node.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		b.Parts = r.inlines(node)
		if isFormula(r.lines(node)) {
			b.Kind = Formula
		}
		if b.Kind == Formula && r.mode == KeepTeX { // a listing has a Copy button
			b.Kind, b.Language, b.Parts = Code, "LaTeX", Verbatim(b.Plain())
		}
	case *ast.Heading:
		b.Kind = Heading
		b.Parts = r.inlines(node)
	case *ast.CodeBlock:
		b.Kind = Code
		b.Parts = Verbatim(r.lines(node))
	case *ast.FencedCodeBlock:
		b.Kind = Code
		b.Parts = Verbatim(r.lines(node))
		b.Language = sanitize.Line(string(node.Language(r.document.Source)), maxLanguageBytes)
	case *ast.HTMLBlock:
		if node.HasClosure() {
			node.Lines().Append(node.ClosureLine)
		}
		b.Parts = Verbatim(r.lines(node))
	case *ast.ThematicBreak:
		b.Kind = Rule
	case *table.Table:
		r.table(node, b)
		return
	case *ast.List:
		r.list(node, b)
		return
	case *ast.Blockquote:
		b.Kind = Quote
		r.children(node, b)
		return
	default:
		return
	}
	if r.afford(labelsOf(b)) {
		r.add(b)
	}
}

func labelsOf(b Block) int {
	if b.Kind == Code {
		return len(b.Parts) + 2 // its language and its button
	}
	return max(1, len(b.Parts))
}

func (r *renderer) add(b Block) {
	b.Bullet = r.bullet
	r.bullet = ""
	r.blocks = append(r.blocks, b)
}

func (r *renderer) lines(node ast.Node) string { return string(node.Lines().Value(r.document.Source)) }

func (r *renderer) table(t *table.Table, b Block) {
	b.Kind = Table
	for _, alignment := range t.Alignments[:min(len(t.Alignments), maxColumns)] {
		b.Columns = append(b.Columns, map[table.Alignment]Alignment{table.AlignCenter: Center, table.AlignRight: End}[alignment])
	}
	for row := t.FirstChild(); row != nil && r.afford(len(b.Columns)); row = row.NextSibling() {
		cells := make([]Text, len(b.Columns))
		cell := row.FirstChild()
		for i := 0; i < len(cells) && cell != nil; i++ {
			cells[i] = excerpt(r.inlines(cell), i == maxColumns-1 && cell.NextSibling() != nil)
			cell = cell.NextSibling()
		}
		b.Rows = append(b.Rows, cells)
	}
	if len(b.Rows) > 0 {
		r.add(b)
	}
}

// excerpt returns the first part, with an ellipsis if there is more.
func excerpt(parts []Text, more bool) Text {
	first := parts[0]
	if more || len(parts) > 1 {
		first.Markup += "…"
		first.Plain += "…"
	}
	return first
}

// Plain returns the blocks as text to paste, without the numbers of
// citations. A table's cells are set apart by tabs.
func Plain(blocks []Block) string {
	var text strings.Builder
	for i, b := range blocks {
		if i == 0 || b.Depth == 0 || blocks[i-1].Depth == 0 {
			text.WriteString("\n")
		}
		if b.Bullet != "" {
			text.WriteString(strings.Repeat("  ", b.Depth-1) + b.Bullet + " ")
		}
		text.WriteString(b.Plain() + "\n")
	}
	return strings.Trim(text.String(), "\n")
}

// Plain returns the block's text, with no bullet and no newline after it.
func (b Block) Plain() string {
	if b.Kind == Rule { // it may be the bar of a fraction or a sum
		return "---"
	}
	var text strings.Builder
	for i, part := range b.Parts {
		if i > 0 && !part.Continues {
			text.WriteString("\n")
		}
		text.WriteString(part.Plain)
	}
	for y, row := range b.Rows {
		for x, cell := range row {
			if x > 0 {
				text.WriteString("\t")
			} else if y > 0 {
				text.WriteString("\n")
			}
			text.WriteString(strings.Join(strings.Fields(cell.Plain), " "))
		}
	}
	return text.String()
}
