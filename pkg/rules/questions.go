package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Span is a stretch of time, both ends included.
type Span struct{ From, To time.Time }

// Contains reports whether a moment lies in the span.
func (s Span) Contains(t time.Time) bool { return timeline.Span(s).Contains(t) }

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
	p.lookAtWindows()
	var windows []Span
	for _, span := range p.timeline.Judged {
		windows = append(windows, Span(span))
	}
	return windows
}

// Interval is an unbroken stretch in which a condition had one of some statuses,
// however often its reason changed.
type Interval struct {
	Span
	// Reasons holds the "::" parts of every reason that it had, and Message its first message.
	Reasons []string
	Message string
	// Open is set if it had not ended when the input did.
	Open bool

	pass     *Pass
	track    *timeline.Track
	interval timeline.Interval
}

// Intervals returns the stretches in which a condition of the operator, such as
// "Upgradeable", had one of the statuses "True", "False" or "Unknown". They are those
// that touch what is judged, less the time before a new operator was first Available.
func (p *Pass) Intervals(condition string, statuses ...string) []Interval {
	var wanted []recording.Status
	for _, status := range statuses {
		wanted = append(wanted, recording.Status(status))
	}
	unknown := func(s recording.Status) bool {
		return s != recording.True && s != recording.False && s != recording.Unknown
	}
	if len(wanted) == 0 || slices.ContainsFunc(wanted, unknown) {
		panic(`Intervals needs statuses, each of them "True", "False" or "Unknown"`)
	}
	// A slip would match nothing, and pass.
	if meant := misspelt(condition); meant != "" {
		panic(fmt.Sprintf("no operator reports a condition %q: did you mean %q?", condition, meant))
	}
	track := p.timeline.Track(p.operator, condition, wanted...)
	judged := p.judgedIntervals(track)
	intervals := slices.Grow([]Interval(nil), len(judged))
	for _, interval := range judged {
		f := intervalFinding(track, &interval)
		intervals = append(intervals, Interval{
			Span: Span(interval.Span), Reasons: f.Reasons, Message: f.Message, Open: interval.Open,
			pass: p, track: track, interval: interval,
		})
	}
	return intervals
}

// Finding returns the interval as a finding, with what else happened at the time.
func (i Interval) Finding() result.Finding {
	f := intervalFinding(i.track, &i.interval)
	f.PreExisting, f.Evidence = i.pass.beganUnjudged(&i.interval), i.pass.evidence(i.interval.Span)
	return f
}

// LongerThan reports whether the interval surely lasted longer than limit. If it
// is too soon to tell, the case is inconclusive.
func (i Interval) LongerThan(limit time.Duration) bool {
	return i.pass.lastedOver(i.track, &i.interval, limit)
}

// Turn is the operator's part in one upgrade. The cluster publishes no start time,
// so its length is bracketed.
type Turn struct {
	FromVersion, ToVersion string
	// Span runs from its earliest possible start until it was done, or was last followed.
	Span
	Shortest, Longest time.Duration
	// Done is set if the operator reached the target.
	Done bool

	pass *Pass
	turn *timeline.Turn
}

// Turns returns the operator's turns that came, in order.
func (p *Pass) Turns() []Turn {
	var turns []Turn
	for _, turn := range p.seenTurns() {
		turns = append(turns, Turn{
			FromVersion: turn.Upgrade.FromVersion, ToVersion: turn.Upgrade.ToVersion,
			Span: Span{turn.Earliest, turn.End}, Shortest: turn.Shortest, Longest: turn.Longest,
			Done: turn.State == timeline.Done, pass: p, turn: turn,
		})
	}
	return turns
}

// LongerThan reports whether the turn took longer than limit under every reading.
// If the readings disagree, the case is inconclusive.
func (t Turn) LongerThan(limit time.Duration) bool {
	return !wasCutShort(t.turn, limit) && t.pass.tookOver(t.turn, limit)
}

// Finding returns the turn's shortest reading as a finding.
func (t Turn) Finding(message string) result.Finding { return t.pass.turnFinding(t.turn, message) }

// Version is a value that an entry of the operator's status.versions took.
type Version struct {
	Name, Version string
	// Since is when it was first seen to have it.
	Since time.Time
}

// Versions returns the versions that the operator had at first, and then each change, in order.
func (p *Pass) Versions() []Version {
	p.lookAtVersions()
	var versions []Version
	for _, change := range p.operator.VersionChanges() {
		versions = append(versions, Version{Name: change.Name, Version: change.Version.Version, Since: change.At})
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
	p.lookAtKind(recording.KindNode)
	var joins []NodeSpan
	for _, join := range p.timeline.Joins {
		joins = append(joins, NodeSpan{join.Node, Span(join.Span)})
	}
	return joins
}

// Reboots returns, for each reboot of a node, the time for which it was away, in order.
func (p *Pass) Reboots() []NodeSpan {
	p.lookAtReboots()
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
