// Package yamlfile reads YAML that people typed. It collects every fault, with
// its file and line, instead of stopping at the first.
package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

const (
	maxBytes = 10_000_000
	// maxFaults keeps a file of some other kind from flooding the terminal.
	maxFaults = 500
)

// File is a parsed file and the faults found in it so far. Reading its values
// adds to them, so ask for Faults last.
type File struct {
	// Documents leaves out the empty ones. A file that is not YAML has none.
	Documents []Value

	name   string
	faults Faults
}

// Read parses the file at path.
func Read(path string) *File {
	r, err := os.Open(path)
	if err != nil {
		return &File{name: path, faults: Faults{Unreadable(path, err)}}
	}
	defer func() { _ = r.Close() }()
	return Parse(path, r)
}

// Parse parses r, which messages call name.
func Parse(name string, r io.Reader) *File {
	f := &File{name: name}
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(data) > maxBytes {
		f.fault(0, "is larger than 10 MB: check that it is the right file, or split it")
		return f
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		f.faults = Faults{Unreadable(name, err)}
		return f
	}
	if CountNodes(data) > maxNodes {
		f.fault(0, "is over the limit of 1.6 million keys and values: check that it is the right file, or split it")
		return f
	}
	roots, err := decode(data)
	if err != nil {
		f.fault(diagnose(data, err))
		return f
	}
	if !f.withinLimits(roots) {
		return f
	}
	for _, root := range roots {
		if document := f.value("", root); !document.Blank() {
			f.Documents = append(f.Documents, document)
		}
	}
	return f
}

// decode returns the root of each document. Nodes keep their lines and the text
// as typed, in which 4.20 is not 4.2.
func decode(data []byte) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return roots, nil
		case err != nil:
			return nil, err
		}
		roots = append(roots, document.Content...)
	}
}

// Faults returns the faults in the order of their lines.
func (f *File) Faults() Faults {
	faults := slices.Clone(f.faults)
	slices.SortStableFunc(faults, func(a, b Fault) int { return cmp.Compare(a.Position.Line, b.Position.Line) })
	if f.full() {
		faults = append(faults, Fault{Position{File: f.name}, fmt.Sprintf("stopped after %d faults", maxFaults)})
	}
	return faults
}

// full reports whether no more faults are kept, so that reading on is of no use.
func (f *File) full() bool { return len(f.faults) == maxFaults }

func (f *File) fault(line int, message string) {
	fault := Fault{Position{f.name, line}, message}
	// An anchored value is read once for each of its aliases.
	if !f.full() && !slices.Contains(f.faults, fault) {
		f.faults = append(f.faults, fault)
	}
}
