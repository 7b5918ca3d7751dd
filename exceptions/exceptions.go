// Package exceptions excuses known violations. The built-in list is the YAML in
// this folder, a file for each operator.
package exceptions

import (
	"embed"
	"io/fs"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// The pattern takes in .yml too: one of its own would have to match a file.
//
//go:embed *.y*ml
var builtin embed.FS

// Builtin returns the YAML files of the built-in list.
func Builtin() fs.FS { return builtin }

// Options says where the entries come from. Its zero value is the built-in list.
type Options struct {
	// Paths names YAML files, and folders to search for them. Their entries must
	// have distinct ids. One that has the id of a built-in entry replaces it.
	Paths []string
	// NoBuiltin leaves out the built-in list.
	NoBuiltin bool
	// Rules names rules besides the built-in ones that entries may excuse. The
	// monitor adds those that it applies.
	Rules []string
}

// List is a set of exceptions. Its zero value excuses nothing. It never changes,
// so goroutines may share it.
type List struct{ entries exceptionlist.List }

// Load reads a list. If the files are faulty, the error has a line for every
// fault, with its file, its line, the bad value and the fix.
func Load(opts Options) (*List, error) {
	return load(opts, builtin)
}

func load(opts Options, builtin fs.FS) (*List, error) {
	var list List
	var err error
	if opts.NoBuiltin {
		list.entries, err = exceptionlist.LoadFor(opts.Rules, opts.Paths...)
	} else {
		list.entries, err = exceptionlist.LoadWithBuiltin(builtin, opts.Rules, opts.Paths...)
	}
	if err != nil {
		return nil, err
	}
	return &list, nil
}

// Apply sets Exception and ExcusedBy on the findings that the list excuses, and
// NearMisses on the others, then brings the outcomes and the verdict in line.
// A finding that it excuses under some readings of the input only is Excusable.
// It replaces the marks of an earlier call, leaves skipped cases alone, and
// reads no clock.
func (l *List) Apply(r *result.Result) { l.entries.Apply(r) }

// Operators returns those that the entries from Options.Paths name, sorted.
func (l *List) Operators() []string {
	var names []string
	for i := range l.entries {
		if e := &l.entries[i]; !e.Builtin {
			names = append(names, e.Operator)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
