package yamlfile

import (
	"bytes"
	"errors"
	"fmt"

	"gopkg.in/yaml.v3"
)

const (
	maxDepth = 64
	// maxNodes is more than a file of maxBytes holds if it is made of entries.
	maxNodes = 1_600_000
	// nodeCost is what a node counts for, in bytes, besides its text.
	nodeCost = 16

	tooDeep = "is nested too deeply, or an anchor contains itself: write the values out plainly"
)

// ErrAliases is the cause of an error about aliases that repeat too much.
var ErrAliases = errors.New("aliases expand to more than the limit")

// CountNodes estimates the keys and values in YAML from its punctuation. A
// library takes 150 bytes or more for each, which may be two bytes of text, and
// cannot be told to stop.
func CountNodes(data []byte) int {
	nodes, counted := 0, false // counted is set if the next pair has been.
	for i, c := range data {
		endsWord := i+1 == len(data) || data[i+1] <= ' '
		switch {
		case c == ',' || c == '{' || c == '?' && endsWord:
			nodes, counted = nodes+2, true
		case c == '[' || c == '-' && endsWord:
			nodes, counted = nodes+1, false
		case c == ':' && endsWord:
			if !counted {
				nodes += 2
			}
			counted = false
		}
	}
	return nodes
}

// AliasBytes returns how much the aliases in YAML repeat. Beyond limit, it returns
// ErrAliases and the line of the alias. Any other error is the library's.
func AliasBytes(data []byte, limit int) (repeated, line int, err error) {
	if bytes.IndexByte(data, '&') < 0 || bytes.IndexByte(data, '*') < 0 {
		return 0, 0, nil
	}
	roots, err := decode(data)
	if err != nil {
		return 0, 0, err
	}
	const libraryDepth = 10_000
	e := expansion{maxBytes: limit, maxDepth: libraryDepth}
	if !e.walk(roots, 0, 0) {
		return 0, e.line, ErrAliases
	}
	return e.bytes, 0, nil
}

// expansion walks documents as a reader would, following aliases. The YAML
// libraries count the nodes that those repeat, at best, and never their text.
type expansion struct {
	maxBytes, maxDepth int
	bytes              int
	// line is where a limit was passed.
	line int
}

// walk reports whether the nodes are within the limits. aliasLine is that of the
// outermost alias being followed, or 0.
func (e *expansion) walk(nodes []*yaml.Node, depth, aliasLine int) bool {
	for _, node := range nodes {
		children, line := node.Content, aliasLine
		if line != 0 {
			e.bytes += nodeCost + len(node.Value)
		}
		if node.Kind == yaml.AliasNode {
			children = []*yaml.Node{node.Alias}
			if line == 0 {
				line = node.Line
			}
		}
		switch {
		case depth > e.maxDepth:
			e.line = node.Line
			return false
		case e.bytes > e.maxBytes:
			e.line = line
			return false
		case !e.walk(children, depth+1, line):
			return false
		}
	}
	return true
}

func (f *File) withinLimits(roots []*yaml.Node) bool {
	e := expansion{maxBytes: maxBytes, maxDepth: maxDepth}
	if e.walk(roots, 0, 0) {
		return true
	}
	if e.bytes > maxBytes {
		f.fault(e.line, fmt.Sprintf("aliases expand to more than %d MB: use fewer aliases within aliases",
			maxBytes/1_000_000))
	} else {
		f.fault(e.line, tooDeep)
	}
	return false
}
