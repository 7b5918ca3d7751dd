package exceptionlist

import (
	"cmp"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/glob"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// Document is a list as a file has it. In YAML or JSON it can be loaded again.
type Document struct {
	Exceptions []Written `json:"exceptions" yaml:"exceptions"`
}

// Written is an entry as a file has it.
type Written struct {
	ID            string      `json:"id"                      yaml:"id"`
	Rule          string      `json:"rule"                    yaml:"rule"`
	Operator      string      `json:"operator"                yaml:"operator"`
	Reasons       []glob.Glob `json:"reasons,omitempty"       yaml:"reasons,omitempty,flow"`
	Message       string      `json:"message,omitempty"       yaml:"message,omitempty"`
	Releases      []string    `json:"releases,omitempty"      yaml:"releases,omitempty,flow"`
	Topologies    []string    `json:"topologies,omitempty"    yaml:"topologies,omitempty,flow"`
	Platforms     []string    `json:"platforms,omitempty"     yaml:"platforms,omitempty,flow"`
	Architectures []string    `json:"architectures,omitempty" yaml:"architectures,omitempty,flow"`
	During        Period      `json:"during,omitempty"        yaml:"during,omitempty"`
	MaxDuration   string      `json:"maxDuration,omitempty"   yaml:"maxDuration,omitempty"`
	MaxTotal      string      `json:"maxTotal,omitempty"      yaml:"maxTotal,omitempty"`
	Persistent    bool        `json:"persistent,omitempty"    yaml:"persistent,omitempty"`
	Expires       string      `json:"expires,omitempty"       yaml:"expires,omitempty"`
	Bug           string      `json:"bug,omitempty"           yaml:"bug,omitempty"`
	ByDesign      bool        `json:"byDesign,omitempty"      yaml:"byDesign,omitempty"`
	Note          string      `json:"note"                    yaml:"note"`
}

// Document returns the list as a file would have it.
func (l List) Document() Document {
	written := make([]Written, len(l))
	for i := range l {
		written[i] = l[i].Written()
	}
	return Document{written}
}

// Written returns the entry as a file would have it.
func (e *Entry) Written() Written {
	w := Written{
		ID: e.ID, Rule: e.Rule, Operator: e.Operator, Reasons: e.Reasons, Releases: e.Releases.typed(),
		Topologies: e.Topologies, Platforms: e.Platforms, Architectures: e.Architectures,
		During: e.During, Persistent: e.Persistent, Bug: e.Bug, ByDesign: e.ByDesign, Note: e.Note,
		Message: e.messagePattern(), MaxDuration: limitText(e.MaxDuration), MaxTotal: limitText(e.MaxTotal),
	}
	if !e.Expires.IsZero() {
		w.Expires = e.Expires.Format(time.DateOnly)
	}
	return w
}

// Covers says in a line which findings the entry is for, leaving out its releases.
func (w *Written) Covers() string {
	var terms []string
	for _, term := range []struct{ prefix, value string }{
		{"", reasonsText(w.Reasons)},
		{"message ", w.Message},
		{"on ", strings.Join(w.Topologies, " or ")},
		{"on ", strings.Join(w.Platforms, " or ")},
		{"on ", strings.Join(w.Architectures, " or ")},
		{"during ", string(w.During)},
		{"up to ", w.MaxDuration},
		{"a total of ", w.MaxTotal},
		{"until ", w.Expires},
	} {
		if term.value != "" {
			terms = append(terms, term.prefix+term.value)
		}
	}
	if w.Persistent {
		terms = append(terms, "persistent")
	}
	return cmp.Or(strings.Join(terms, "; "), "any finding")
}

func reasonsText(globs []glob.Glob) string {
	var reasons []string
	for _, reason := range globs {
		reasons = append(reasons, cmp.Or(string(reason), `""`))
	}
	return strings.Join(reasons, ", ")
}

// limitText is "" for no limit.
func limitText(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return ExactDuration(d)
}

// ExactDuration writes d as briefly as it can without rounding.
func ExactDuration(d time.Duration) string {
	if d%time.Second == 0 {
		return text.Duration(d)
	}
	return d.String()
}
