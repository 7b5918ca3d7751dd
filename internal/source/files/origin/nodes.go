package origin

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// listTime is how long the monitor takes to log the nodes that it starts with.
const listTime = 15 * time.Second

// nodeEvents is empty unless the log opens with a list of the nodes. origin logs
// a node that it finds, one that is created and one that changes in the same
// words, so only that list tells them apart and gives the number of nodes.
func (j *Job) nodeEvents() []recording.Event {
	var events []recording.Event
	states := map[string]*recording.Node{}
	for _, c := range j.changes {
		if c.kind != recording.KindNode {
			continue
		}
		state := states[c.name]
		if c.topic == existence {
			if state != nil && c.status == recording.False {
				delete(states, c.name)
				events = append(events, recording.Event{Time: c.at, Type: recording.Deleted, Node: state})
			}
			continue
		}
		e := recording.Event{Time: c.at, Type: recording.Changed, Node: &recording.Node{Meta: recording.Meta{Name: c.name}}}
		sameNode := func(e recording.Event) bool { return e.Node.Name == c.name }
		switch {
		case state != nil:
			*e.Node = *state
		case c.at.Sub(j.first) <= listTime && !slices.ContainsFunc(events, sameNode):
			e.Time, e.Type = j.first, recording.Initial
		case j.isListedAt(c.at):
			// It joined unseen, between two phases.
			e.Type = recording.Initial
		default:
			e.Node.Created = c.at
		}
		e.Node.ControlPlane = e.Node.ControlPlane || c.controlPlane
		c.reason, c.text = "", ""
		if c.set(&e.Node.Ready) {
			states[c.name] = e.Node
			events = append(events, e)
		}
	}
	if !isList(events, j.first) {
		return nil
	}
	return events
}

// isListedAt reports whether a log was starting at t.
func (j *Job) isListedAt(t time.Time) bool {
	return slices.ContainsFunc(j.Used, func(l *Log) bool {
		return l != j.Used[0] && l.Richness == Intervals && !t.Before(l.first) && t.Sub(l.first) <= listTime
	})
}

// isList tells the monitor's first list from a node that happened to change as
// the log began, which would pass for a cluster of one.
func isList(events []recording.Event, start time.Time) bool {
	listed, controlPlane := 0, false
	for i := range events {
		if e := &events[i]; e.Type == recording.Initial && e.Time.Equal(start) && e.Node.Ready.Status == recording.True {
			listed, controlPlane = listed+1, controlPlane || e.Node.ControlPlane
		}
	}
	alone := !slices.ContainsFunc(events, func(e recording.Event) bool { return e.Node.Name != events[0].Node.Name })
	return listed > 1 || controlPlane && alone
}
