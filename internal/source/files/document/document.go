// Package document streams files of JSON or YAML documents. A list comes item
// by item, so memory follows the largest item rather than the file.
package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	// maxPart bounds an item, or a document less its items. etcd holds no object
	// above 1.5 MB.
	maxPart = recording.MaxLine
	// maxNesting is the limit of both the JSON and the YAML library.
	maxNesting = 10000
	maxQuoted  = 300
)

// ErrCutOff is the cause of an error about a file that ends within a document.
var ErrCutOff = errors.New("the file is cut off; save or download it again")

var errTooLarge = fmt.Errorf("one object or line is over the limit of %d MB, which no real one comes near", maxPart>>20)

// Visitor is given the parts of a file as JSON, valid until it returns.
type Visitor struct {
	// Item gets each element of a document's "items" or of a bare array, and Document each that has none.
	Item, Document func(part []byte) error
	// List, if set, gets the rest of a document after its items.
	List func(rest []byte) error
	// Skips, if set, names kinds whose YAML is not worth parsing.
	Skips func(kind string) bool
	// Unfinished, if set, tells whether the last document of a YAML file is cut
	// off, which need not keep it from parsing. endsLine is whether a newline ends it.
	Unfinished func(document []byte, endsLine bool) bool
}

// IsJSON reports whether a file that starts with head is read as JSON.
func IsJSON(head []byte) bool {
	head = bytes.TrimSpace(head)
	return len(head) > 0 && (head[0] == '{' || head[0] == '[')
}

// Read visits a file that starts with head. Every error has name and line.
func Read(name string, head []byte, r io.Reader, v Visitor) error {
	read := readYAML
	if IsJSON(head) {
		read = readJSON
	}
	if line, err := read(r, v); err != nil {
		return fmt.Errorf("%s:%d: %w", name, line, err)
	}
	return nil
}

// invalid words a library's refusal.
func invalid(language, problem string) error {
	if strings.Contains(problem, "exceeded max depth") {
		return fmt.Errorf("it is nested deeper than the limit of %d levels", maxNesting)
	}
	return fmt.Errorf("not valid %s (%s); save the file again, with nothing added",
		language, text.Line(problem, maxQuoted))
}
