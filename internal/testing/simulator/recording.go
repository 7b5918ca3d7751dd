package simulator

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// recorderHeartbeat is longer than the recorder's own, to keep the files small.
const recorderHeartbeat = 20 * time.Second

// entry is a line of a recording, and when it was appended. Recovered history is appended late.
type entry struct {
	at moment
	recording.Event
}

// recorder follows one kind, as docs/recording.md describes.
type recorder struct {
	*Save
	kind    kind
	entries []entry
	// known has the last recorded write of each object.
	known map[string]write
}

func (s *Save) writeRecording() {
	r, seen := s.Run, s.seen()
	// The recorder goes on when a watch is gone for good, but not when its own file is cut.
	end := r.end
	torn, cut := false, false
	for _, b := range s.blind {
		if (b.cause == Cut || b.cause == Torn) && b.from < end {
			end, cut, torn = b.from, true, b.cause == Torn
		}
	}
	var entries []entry
	for _, k := range r.kinds() {
		follower := recorder{Save: s, kind: k, known: map[string]write{}}
		follower.follow()
		entries = append(entries, follower.entries...)
	}
	for _, k := range []kind{kindNode, kindPool, recording.KindPod} {
		source := &recording.Source{Kind: k, Present: slices.Contains(r.kinds(), k)}
		if !source.Present {
			source.Why = "the cluster does not serve them"
		}
		said := recording.Event{Time: r.time(seen.from), Type: recording.SourceEvent, Source: source}
		entries = append(entries, entry{seen.from, said})
	}
	for at := seen.from + recorderHeartbeat; at < end; at += recorderHeartbeat {
		entries = append(entries, entry{at, recording.Event{Time: r.time(at), Type: recording.Heartbeat}})
	}
	last := recording.Event{Time: r.time(end), Type: recording.EndEvent, End: &recording.End{Reason: "interrupted"}}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.at, b.at) })

	header := recording.Header{Format: recording.FormatName, FormatVersion: 1, Fidelity: recording.Full}
	file := append(must(json.Marshal(header)), '\n')
	for i := range entries {
		file = append(append(file, must(json.Marshal(entries[i].Event))...), '\n')
	}
	if !cut {
		file = append(append(file, must(json.Marshal(last))...), '\n')
	}
	if torn {
		file = append(file, s.tear(must(json.Marshal(recording.Event{Time: last.Time, Type: recording.Heartbeat})))...)
	}
	s.Files["recording.jsonl"] = file
}

func (f *recorder) follow() {
	r, watches := f.Run, f.watches(f.kind)
	for i, w := range watches {
		if i == 0 {
			for _, listed := range r.list(f.kind, w.from) {
				f.record(w.from, listed, recording.Event{Time: r.time(w.from), Type: recording.Initial})
			}
		} else {
			f.closeGap(span{watches[i-1].to, w.from}, w.resumedAfter)
		}
		for _, written := range r.writesOf(f.kind, span{w.from + 1, w.to}) {
			f.record(written.at, written, recording.Event{Time: r.time(written.at)})
		}
		if w.endedBy != "" && w.endedBy != Cut && w.endedBy != Torn {
			f.noteGap(w.to, recording.Gap{From: r.time(w.to), Closure: recording.Open})
		}
	}
}

// record appends a write, unless none of the kept fields changed. The event gives its time and origin.
func (f *recorder) record(at moment, w write, e recording.Event) {
	state, name := w.recorded(f.Run), w.identity().name
	before, isKnown := f.known[name]
	if isKnown && w.verb != deleted && reflect.DeepEqual(state, before.recorded(f.Run)) {
		return
	}
	f.known[name] = w
	state.Time, state.Origin, state.NotBefore, state.Revision = e.Time, e.Origin, e.NotBefore, w.revision
	state.Type = cmp.Or(e.Type, recording.Changed)
	if w.verb == deleted {
		state.Type = recording.Deleted
		delete(f.known, name)
	}
	f.entries = append(f.entries, entry{at, state})
}

func (f *recorder) noteGap(at moment, gap recording.Gap) {
	gap.Kind, gap.Cause = f.kind, "connection refused"
	f.entries = append(f.entries, entry{at, recording.Event{Time: f.Run.time(at), Type: recording.GapEvent, Gap: &gap}})
}

// closeGap catches up with what a gap hid, by reading it back or else by listing.
func (f *recorder) closeGap(gap span, cause Damage) {
	r := f.Run
	missed := r.writesOf(f.kind, gap)
	closure := recording.Closure(strings.TrimPrefix(string(cause), "gap-"))
	closed := recording.Gap{From: r.time(gap.from), Closure: closure}
	// What was missed is dated to the second, by managedFields.
	dated := func(w write) time.Time {
		if r.stamp(w.at).Before(closed.From) {
			return closed.From
		}
		return r.stamp(w.at)
	}
	switch {
	case len(missed) == 0 && cause != GapLost:
		closed.Closure = recording.Unchanged
	case cause.losesNothing():
		if cause == GapUnchanged {
			closed.Closure = recording.Resumed
		}
		for _, w := range missed {
			f.record(gap.to, w, recording.Event{Time: dated(w), Origin: recording.Recovered})
		}
	default:
		for i, w := range missed {
			id := w.identity()
			_, isKnown := f.known[id.name]
			overtaken := slices.ContainsFunc(missed[i+1:], func(next write) bool {
				return next.identity().uid == id.uid
			})
			if overtaken || w.verb == deleted && !isKnown {
				continue
			}
			e := recording.Event{Time: dated(w), Origin: recording.Inferred, NotBefore: closed.From}
			if w.verb == deleted {
				w.object = f.known[id.name].object
			}
			f.record(gap.to, w, e)
			if cause == GapInferred && !slices.Contains(closed.Inferred, id.name) {
				closed.Inferred = append(closed.Inferred, id.name)
			}
		}
	}
	f.noteGap(gap.to, closed)
}

func (m meta) kept(r *Run) recording.Meta {
	return recording.Meta{Name: m.name, UID: m.uid, Created: r.stamp(m.created)}
}

func (c condition) kept(r *Run) recording.Condition {
	if c.status == "" {
		return recording.Condition{}
	}
	return recording.Condition{Status: c.status, Reason: c.reason, Message: c.message, Since: r.stamp(c.since)}
}

func (o operator) recorded(r *Run) recording.Event {
	return recording.Event{Operator: &recording.Operator{
		Meta: o.kept(r), Payload: o.payload, Versions: o.versions, Namespaces: []string{namespaceOf(o.name)},
		Available: o.available.kept(r), Progressing: o.progressing.kept(r), Degraded: o.degraded.kept(r),
	}}
}

func (v clusterVersion) recorded(r *Run) recording.Event {
	kept := &recording.ClusterVersion{
		Meta:        v.kept(r),
		Progressing: v.progressing.kept(r), Failing: v.failing.kept(r), ReleaseAccepted: v.accepted.kept(r),
	}
	for _, h := range v.history {
		e := recording.HistoryEntry{
			Version: h.version, Image: h.image, Completed: h.completed, Started: r.stamp(h.started),
		}
		if h.ended != 0 {
			e.Ended = r.stamp(h.ended)
		}
		kept.History = append(kept.History, e)
	}
	return recording.Event{ClusterVersion: kept}
}

func (i infrastructure) recorded(r *Run) recording.Event {
	return recording.Event{Infrastructure: &recording.Infrastructure{
		Meta: i.kept(r), ControlPlaneTopology: i.topology, InfrastructureTopology: i.workers, Platform: "AWS",
	}}
}

func (n node) recorded(r *Run) recording.Event {
	return recording.Event{Node: &recording.Node{
		Meta: n.kept(r), ControlPlane: n.role == master, Architecture: "amd64",
		Ready: n.ready.kept(r), Cordoned: n.cordoned, BootID: n.bootID,
		ConfigState: n.state, CurrentConfig: n.currentConfig, DesiredConfig: n.desiredConfig,
		Draining: strings.HasPrefix(n.desiredDrain, "drain-") && n.desiredDrain != n.appliedDrain,
	}}
}

func (p pool) recorded(r *Run) recording.Event {
	healthy := condition{status: isFalse, since: installed}.kept(r)
	return recording.Event{Pool: &recording.Pool{
		Meta: p.kept(r), Paused: p.paused, Machines: &p.machines, UpdatedMachines: p.updatedMachines,
		Updated: p.updated.kept(r), Updating: p.updating.kept(r), Degraded: healthy, NodeDegraded: healthy,
	}}
}
