package markup

import (
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"

	"scope/launcher/answer"
)

var (
	signedNumberPattern   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-*][ \t]+[\p{Sc}(.]?\pN`) })
	trailingNumberPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\pN[\p{Sc}%) \t]*\n[ \t]*$`) })
)

// renderList keeps the source's item numbers, since a number may be a year, a rank or the answer itself.
func (r *renderer) renderList(list *ast.List, block Block) {
	keepsMarker := list.IsOrdered() || list.Marker == '+' || r.isArithmetic(list)
	block.Depth = min(block.Depth+1, maxListDepth)
	for item := list.FirstChild(); item != nil && !r.isTruncated; item = item.NextSibling() {
		marker := "•"
		if keepsMarker || !item.HasChildren() {
			segment := answer.GetListMarker(item)
			marker = string(segment.Value(r.document.Source))
		}
		if len(r.pendingBullet) > maxBulletBytes {
			r.flushBullet(block)
		}
		r.pendingBullet = strings.TrimSpace(r.pendingBullet + " " + marker) // "1. 2. 2027" opens two lists on one line
		r.renderChildren(item, block)
		r.flushBullet(block) // for an item without content, such as "42."
	}
}

// flushBullet appends pendingBullet, if it is set, as a block of its own, one level outside the list of template.
func (r *renderer) flushBullet(template Block) {
	bullet := r.pendingBullet
	r.pendingBullet = ""
	if bullet != "" && !r.isTruncated && r.reserveLabels(1) {
		r.appendBlock(Block{Kind: template.Kind, Depth: template.Depth - 1, Parts: RenderVerbatim(bullet)})
	}
}

// isArithmetic reports whether the list's marker may be an operator: it precedes
// a number, and either the previous line ends in a number or the list has one item.
func (r *renderer) isArithmetic(list *ast.List) bool {
	const contextBytes = 32
	start := answer.GetListMarker(list.FirstChild()).Start
	source := r.document.Source
	isSingleItem := list.ChildCount() == 1 && list.Parent().Kind() != ast.KindListItem
	return signedNumberPattern().Match(source[start:]) && (isSingleItem || trailingNumberPattern().Match(source[max(0, start-contextBytes):start]))
}
