package settings

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

// allowCopyKey is the only key that Scope writes.
const allowCopyKey = "allow_copy"

var commentedAllowCopy = regexp.MustCompile(`^(#\s*` + allowCopyKey + `\s*=\s*(?:true|false))\s*(?:#|$)`)

// A byteRange is text[start:end].
type byteRange struct{ start, end int }

// An assignment is a key with its value, which begins at valueStart.
type assignment struct {
	byteRange
	valueStart int
}

// findAllowCopy returns the boolean assignments to allowCopyKey above the first
// table, and the last one that is commented out, or an empty range.
func findAllowCopy(text []byte) (assignments []assignment, commented byteRange) {
	parser := unstable.Parser{KeepComments: true}
	parser.Reset(bytes.ReplaceAll(text, []byte(noBreakSpace), []byte("  "))) // of the same length
	for parser.NextExpression() {
		node := parser.Expression()
		start, end := int(node.Raw.Offset), int(node.Raw.Offset+node.Raw.Length)
		if node.Kind == unstable.Comment {
			if match := commentedAllowCopy.FindSubmatch(node.Data); match != nil {
				commented = byteRange{start, start + len(match[1])}
			}
			continue
		}
		if node.Kind != unstable.KeyValue {
			break
		}
		key, value := node.Key(), node.Value()
		if key.Next() && key.IsLast() && bytes.EqualFold(key.Node().Data, []byte(allowCopyKey)) && value.Kind == unstable.Bool {
			assignments = append(assignments, assignment{byteRange{start, end}, end - len(value.Data)})
		}
	}
	return assignments, commented
}

// withCopyAllowed changes the value in effect. Without one, it replaces the
// commented default, which would be a duplicate key once uncommented. Without
// that too, it adds a first line, which is in no table.
func withCopyAllowed(text []byte) []byte {
	const line = allowCopyKey + " = true"
	assignments, commented := findAllowCopy(text)
	switch {
	case len(assignments) > 0:
		last := assignments[len(assignments)-1]
		return slices.Concat(text[:last.valueStart], []byte("true"), text[last.end:])
	case commented != byteRange{}:
		return slices.Concat(text[:commented.start], []byte(line), text[commented.end:])
	case bytes.Contains(text, []byte("\r\n")):
		return slices.Concat([]byte(line+"\r\n"), text)
	}
	return slices.Concat([]byte(line+"\n"), text)
}

// blankOverriddenAllowCopy overwrites all but the last assignment to
// allowCopyKey with spaces, which keeps the line numbers. Release 0.2.0 wrote
// its assignment above the commented default, which the user may uncomment.
func blankOverriddenAllowCopy(text []byte) {
	assignments, _ := findAllowCopy(text)
	for _, overridden := range assignments[:max(0, len(assignments)-1)] {
		copy(text[overridden.start:], bytes.Repeat([]byte(" "), overridden.end-overridden.start))
	}
}
