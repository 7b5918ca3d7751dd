// Package exceptions excuses known violations.
package exceptions

import "github.com/upgrade-conformance/upgrade-monitor/pkg/result"

// Options says where the entries come from.
type Options struct {
	Paths     []string
	NoBuiltin bool
}

// List is a set of exceptions.
type List struct{}

// Load reads the list.
func Load(Options) (*List, error) { return &List{}, nil }

// Apply excuses findings and concludes the result again.
func (l *List) Apply(r *result.Result) { r.Conclude() }
