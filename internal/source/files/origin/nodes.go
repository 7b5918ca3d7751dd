package origin

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// listTime is how long the monitor takes to log the nodes that it starts with.
const listTime = 15 * time.Second

// nodeEvents follows the nodes. origin logs a node that it finds, one that is created
// and one that changes in the same words, so only the list that a log opens with tells
// them apart and gives the number of nodes. Without that list, each node is followed
// from its first update, and the events say that they are partial.
func (j *Job) nodeEvents() []recording.Event {
	listed := j.listsNodes()
	var events []recording.Event
	states, seen := map[string]*recording.Node{}, map[string]bool{}
	for _, c := range j.changes {
		state := states[c.name]
		if c.kind != recording.KindNode || state == nil && (c.topic == existence || !listed && c.topic != update) {
			continue
		}
		e := recording.Event{Time: c.at, Type: recording.Changed, Node: &recording.Node{Meta: recording.Meta{Name: c.name}}}
		switch {
		case c.topic == existence && c.status == recording.False:
			delete(states, c.name)
			events = append(events, recording.Event{Time: c.at, Type: recording.Deleted, Node: state})
			continue
		case state != nil:
			*e.Node = *state
		case listed && !seen[c.name] && c.at.Sub(j.first) <= listTime:
			e.Time, e.Type = j.first, recording.Initial
		case c.topic == update || j.isListedAt(c.at):
			// It was there already, or joined unseen between two phases.
			e.Type = recording.Initial
		default:
			e.Node.Created = c.at
		}
		c.applyToNode(e.Node)
		if state == nil || *e.Node != *state {
			states[c.name], seen[c.name] = e.Node, true
			events = append(events, e)
		}
	}
	if !listed && len(events) > 0 {
		events = append(events, j.partial(recording.KindNode))
	}
	return events
}

func (c change) applyToNode(n *recording.Node) {
	n.ControlPlane = n.ControlPlane || controlPlaneRoles.MatchString(c.roles)
	switch {
	case c.topic == ready:
		c.reason, c.text = "", ""
		c.set(&n.Ready)
	case c.topic == update && c.status == recording.True:
		n.ConfigState, n.DesiredConfig = "Working", c.config
	case c.topic == update:
		n.ConfigState, n.DesiredConfig, n.CurrentConfig = "Done", c.config, c.config
	}
}

// poolEvents has one event for each UpgradeComplete, which the upgrade test sends
// only once every unpaused pool is updated. A build log may have only the line that the
// test prints then, whose clock is not the monitor's: it was so by the end.
func (j *Job) poolEvents(upgrades int) []recording.Event {
	var events []recording.Event
	for _, c := range j.changes {
		if c.topic == upgradeTest && c.status == recording.False {
			events = append(events, recording.Event{Time: c.at, Type: recording.PoolsUpdatedEvent})
		}
	}
	if len(events) == 0 && slices.ContainsFunc(j.Used, func(l *Log) bool { return l.poolsCompleted >= max(upgrades, 1) }) {
		events = append(events, recording.Event{Time: j.last, Type: recording.PoolsUpdatedEvent})
	}
	return events
}

// isListedAt reports whether a log was starting at t.
func (j *Job) isListedAt(t time.Time) bool {
	return slices.ContainsFunc(j.Used, func(l *Log) bool {
		return l != j.Used[0] && l.Richness == Intervals && !t.Before(l.first) && t.Sub(l.first) <= listTime
	})
}

// listsNodes tells the monitor's first list from a node that happened to change as
// the log began, which would pass for a cluster of one.
func (j *Job) listsNodes() bool {
	nodes := map[string]bool{}
	listed, controlPlane := 0, false
	for _, c := range j.changes {
		if c.kind != recording.KindNode || c.topic == existence || nodes[c.name] {
			continue
		}
		nodes[c.name] = true
		if c.topic == ready && c.status == recording.True && c.at.Sub(j.first) <= listTime {
			listed, controlPlane = listed+1, controlPlane || controlPlaneRoles.MatchString(c.roles)
		}
	}
	return listed > 1 || controlPlane && len(nodes) == 1
}
