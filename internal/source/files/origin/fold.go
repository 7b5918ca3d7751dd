package origin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// Events returns the job as a recording's events, sorted by time.
func (j *Job) Events() []recording.Event {
	version := j.versionEvents()
	upgrades := len(version[len(version)-1].ClusterVersion.History) - 1
	events := slices.Concat(version, j.operatorEvents(), j.nodeEvents(), j.poolEvents(upgrades), j.pauses(version))
	for _, l := range j.Used {
		if l.Richness == Quoted {
			events = append(events, j.partial(recording.KindOperator),
				j.note(l.Name+" is no log: it quotes some events, and may have left out any others."))
		}
		for _, note := range l.notes {
			note.Time, note.Type = j.first, recording.NoteEvent
			events = append(events, note)
		}
	}
	if len(j.operators) == 0 { // A build log lists their events last.
		events = append(events, j.partial(recording.KindOperator))
	}
	if !slices.ContainsFunc(j.Used, func(l *Log) bool { return l.Richness != Spans }) {
		events = append(events, j.note("The input has only spans, "+
			"which show no versions and no operator that stayed healthy; e2e-events files have both."))
	}
	slices.SortStableFunc(events, func(a, b recording.Event) int { return a.Time.Compare(b.Time) })
	end := source.Later(j.last, events[len(events)-1].Time)
	return append(events, recording.Event{Time: end, Type: recording.Heartbeat})
}

func (j *Job) note(note string) recording.Event {
	return recording.Event{Time: j.first, Type: recording.NoteEvent, Note: note}
}

// partial says that the job's files have only some of a kind's objects and changes.
func (j *Job) partial(kind recording.Kind) recording.Event {
	only := &recording.Source{Kind: kind, Present: true, Partial: true}
	return recording.Event{Time: j.first, Type: recording.SourceEvent, Source: only}
}

// pauses accounts for the time between one run of the monitor and the next.
// Within an upgrade that is a gap; between a job's phases it is to be expected.
func (j *Job) pauses(version []recording.Event) []recording.Event {
	var events []recording.Event
	reach := j.Used[0]
	for _, l := range j.Used[1:] {
		if reach.ended && l.first.Sub(reach.last) > rounding {
			if upgradingAt(version, reach.last) {
				events = append(events, recording.Event{Time: l.first, Type: recording.GapEvent, Gap: &recording.Gap{
					Kind: recording.KindOperator, From: reach.last, Cause: "no log covers that time", Closure: recording.Lost,
				}})
			} else {
				between := fmt.Sprintf("No log covers %s to %s, between the job's phases.",
					text.Clock(reach.last), text.Clock(l.first))
				events = append(events, j.note(between))
			}
		}
		if l.last.After(reach.last) {
			reach = l
		}
	}
	return events
}

func (c *change) asCondition() recording.Condition {
	return source.Condition(string(c.status), c.reason, c.text, c.at)
}

// set reports whether c is news. The same status and reason again is a repeat.
func (c *change) set(condition *recording.Condition) bool {
	if condition.Status == c.status && (condition.Reason == c.reason || c.reason == "") {
		return false
	}
	*condition = c.asCondition()
	return true
}

func (j *Job) operatorEvents() []recording.Event {
	states := j.initialOperators()
	var events []recording.Event
	for _, name := range slices.Sorted(maps.Keys(states)) {
		events = append(events, recording.Event{Time: j.first, Type: recording.Initial, Operator: states[name]})
	}
	for _, c := range j.changes {
		if c.kind != recording.KindOperator {
			continue
		}
		state, exists := states[c.name]
		if !exists {
			state = &recording.Operator{Meta: recording.Meta{Name: c.name, Created: c.at}}
		}
		next := *state
		switch {
		case c.topic == existence && c.status == recording.False:
			delete(states, c.name)
			if exists {
				events = append(events, recording.Event{Time: c.at, Type: recording.Deleted, Operator: state})
			}
		case c.apply(&next) || !exists:
			states[c.name] = &next
			events = append(events, recording.Event{Time: c.at, Type: recording.Changed, Operator: &next})
		}
	}
	return events
}

// apply reports whether c changed the operator.
func (c *change) apply(o *recording.Operator) bool {
	switch c.topic {
	case available:
		return c.set(&o.Available)
	case degraded:
		return c.set(&o.Degraded)
	case progressing:
		return c.set(&o.Progressing)
	default:
		before := o.Versions
		for _, v := range c.versionChanges() {
			o.Versions = withVersion(o.Versions, v.name, v.to)
		}
		return !slices.Equal(before, o.Versions)
	}
}

// maxVersions bounds an operator's versions, of which real ones have a handful.
const maxVersions = 64

// withVersion leaves its argument as it is, since earlier events hold it.
func withVersion(all []recording.Version, name, version string) []recording.Version {
	others := slices.DeleteFunc(slices.Clone(all), func(v recording.Version) bool { return v.Name == name })
	if len(others) >= maxVersions {
		return all
	}
	others = append(others, recording.Version{Name: name, Version: version})
	slices.SortFunc(others, func(a, b recording.Version) int { return cmp.Compare(a.Name, b.Name) })
	return others
}

// initialOperators returns the operators that were there from the start, with
// the versions that their first changes left.
func (j *Job) initialOperators() map[string]*recording.Operator {
	states := map[string]*recording.Operator{}
	for name := range j.operators {
		states[name] = &recording.Operator{Meta: recording.Meta{Name: name}}
	}
	firstSeen, settled := map[string]time.Time{}, map[string]bool{}
	for _, c := range j.changes {
		if c.kind != recording.KindOperator || settled[c.name] {
			continue
		}
		firstSeen[c.name] = cmp.Or(firstSeen[c.name], c.at)
		created := c.topic == existence && c.status == recording.True && c.at.Equal(firstSeen[c.name])
		settled[c.name] = created || c.topic == existence && c.status == recording.False
		if created {
			delete(states, c.name)
		}
		for _, v := range c.versionChanges() {
			o := states[c.name]
			if !slices.ContainsFunc(o.Versions, func(known recording.Version) bool { return known.Name == v.name }) {
				o.Versions = withVersion(o.Versions, v.name, v.from)
			}
		}
	}
	return states
}
