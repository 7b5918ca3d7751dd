package exceptionlist

import (
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// Document is a list as a file has it. In YAML or JSON it can be loaded again.
type Document struct {
	Exceptions []Written `json:"exceptions" yaml:"exceptions"`
}

// Written is an entry as a file has it.
type Written struct {
	ID            string   `json:"id"                      yaml:"id"`
	Rule          string   `json:"rule"                    yaml:"rule"`
	Operator      string   `json:"operator"                yaml:"operator"`
	Reasons       []Glob   `json:"reasons,omitempty"       yaml:"reasons,omitempty,flow"`
	Message       string   `json:"message,omitempty"       yaml:"message,omitempty"`
	Releases      []string `json:"releases,omitempty"      yaml:"releases,omitempty,flow"`
	Topologies    []string `json:"topologies,omitempty"    yaml:"topologies,omitempty,flow"`
	Platforms     []string `json:"platforms,omitempty"     yaml:"platforms,omitempty,flow"`
	Architectures []string `json:"architectures,omitempty" yaml:"architectures,omitempty,flow"`
	During        Period   `json:"during,omitempty"        yaml:"during,omitempty"`
	MaxDuration   string   `json:"maxDuration,omitempty"   yaml:"maxDuration,omitempty"`
	Persistent    bool     `json:"persistent,omitempty"    yaml:"persistent,omitempty"`
	Expires       string   `json:"expires,omitempty"       yaml:"expires,omitempty"`
	Bug           string   `json:"bug,omitempty"           yaml:"bug,omitempty"`
	ByDesign      bool     `json:"byDesign,omitempty"      yaml:"byDesign,omitempty"`
	Note          string   `json:"note"                    yaml:"note"`
}

// Document returns the list as a file would have it.
func (l List) Document() Document {
	written := make([]Written, len(l))
	for i := range l {
		written[i] = l[i].written()
	}
	return Document{written}
}

func (e *Entry) written() Written {
	w := Written{
		ID: e.ID, Rule: e.Rule, Operator: e.Operator, Reasons: e.Reasons, Releases: e.Releases.typed(),
		Topologies: e.Topologies, Platforms: e.Platforms, Architectures: e.Architectures,
		During: e.During, Persistent: e.Persistent, Bug: e.Bug, ByDesign: e.ByDesign, Note: e.Note,
	}
	if e.Message != nil {
		w.Message = e.Message.String()
	}
	if e.MaxDuration != 0 {
		w.MaxDuration = ExactDuration(e.MaxDuration)
	}
	if !e.Expires.IsZero() {
		w.Expires = e.Expires.Format(time.DateOnly)
	}
	return w
}

// ExactDuration writes d as briefly as it can without rounding.
func ExactDuration(d time.Duration) string {
	if d%time.Second == 0 {
		return text.Duration(d)
	}
	return d.String()
}
