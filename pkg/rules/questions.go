package rules

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Span is a stretch of time, both ends included.
type Span struct{ From, To time.Time }

// Contains reports whether a moment lies in the span.
func (s Span) Contains(t time.Time) bool { return sight.Span(s).Contains(t) }

// Operator is the ClusterOperator that a rule is held against.
type Operator struct {
	Name string
	// Payload is set if it is part of the release, and not an add-on.
	Payload bool
	// Namespaces are those that it ever named among its related objects.
	Namespaces []string
}

// Operator returns the operator of this pass.
func (p *Pass) Operator() Operator {
	return Operator{Name: p.operator.Name, Payload: p.operator.Payload, Namespaces: slices.Clone(p.operator.Namespaces)}
}

// Cluster returns what is known of the cluster. An empty field is unknown.
func (p *Pass) Cluster() result.Cluster { return p.timeline.Summary() }

// Windows returns the stretches that are judged: the upgrades' windows, or under
// scope "all" everything after installation.
func (p *Pass) Windows() []Span {
	p.needsKind(recording.KindClusterVersion)
	var windows []Span
	for _, span := range p.timeline.Judged.Sure {
		windows = append(windows, Span(span))
	}
	return windows
}

// Version is a value that an entry of the operator's status.versions took.
type Version struct {
	Name, Version string
	// Since is when it was first seen to have it.
	Since time.Time
}

// Versions returns the versions that the operator had at first, and then each change, in order.
func (p *Pass) Versions() []Version {
	p.needsKind(recording.KindOperator)
	p.needsWholeStatus("a log of changes shows only the versions that changed")
	var versions []Version
	for i, r := range p.operator.History {
		if r.State == nil {
			continue
		}
		before := p.operator.History.Before(i)
		for _, v := range r.State.Versions {
			if before == nil || before.Version(v.Name) != v.Version {
				versions = append(versions, Version{Name: v.Name, Version: v.Version, Since: r.At})
			}
		}
	}
	return versions
}

// NodeSpan is a stretch of one node's life.
type NodeSpan struct {
	Node string
	Span
}

// Joins returns, for each worker that was added, the time from its creation until
// it had been Ready for the policy's settling time.
func (p *Pass) Joins() []NodeSpan {
	p.needsKind(recording.KindNode)
	var joins []NodeSpan
	for _, join := range p.timeline.Joins {
		joins = append(joins, NodeSpan{join.Node, Span(join.Span)})
	}
	return joins
}

// Reboots returns, for each reboot of a node, the time for which it was away, in order.
func (p *Pass) Reboots() []NodeSpan {
	p.needsKind(recording.KindNode)
	p.needsWholeStatus("a log of changes does not show reboots")
	var reboots []NodeSpan
	for _, node := range p.timeline.Nodes {
		for _, outage := range node.Outages {
			if outage.Rebooted {
				reboots = append(reboots, NodeSpan{node.Name, Span(outage.Span)})
			}
		}
	}
	slices.SortStableFunc(reboots, func(a, b NodeSpan) int { return a.From.Compare(b.From) })
	return reboots
}

func (p *Pass) needsWholeStatus(why string) {
	if !p.timeline.Sight.Shows(sight.WholeStatus) {
		p.doubt(sight.Because(result.CauseNotShown, why))
	}
}
