package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
)

// Pool is one MachineConfigPool's part of the timeline.
type Pool struct {
	Name    string
	History sight.History[recording.Pool]
}

// newPool dates the changes that nobody saw by the Updated condition. If that is
// True on both sides of lost history but has moved, the pool had work in between.
func newPool(name string, h sight.History[recording.Pool]) *Pool {
	p := &Pool{Name: name}
	for i, r := range h {
		if before := h.Before(i); before != nil && r.State != nil && sight.MayHaveFlipped(before.Updated, r.State.Updated) {
			if r.Inferred && !sight.HasWork(before) && !sight.HasWork(r.State) {
				busy := *before
				busy.Updated, busy.UpdatedMachines = recording.Condition{Status: recording.False}, 0
				start := sight.Later(r.NotBefore, h[i-1].At)
				p.History = append(p.History, sight.Revision[recording.Pool]{NotBefore: start, At: start, State: &busy})
			}
			if r.State.Updated.Status == recording.True || before.Updated.Status == recording.True {
				r.At = sight.Later(r.Date(r.State.Updated.Since), h[i-1].At)
			}
		}
		p.History = append(p.History, r)
	}
	return p
}

// LastUnsettled returns the last state within s in which the pool had work or
// was degraded, and from when to when that state held. It is nil if there is none.
func (p *Pool) LastUnsettled(s Span) (*recording.Pool, Span) {
	during := p.History.During(s)
	for i, r := range slices.Backward(during) {
		if sight.HasWork(r.State) || (r.State != nil && r.State.Degraded.Status == recording.True) {
			held := Span{From: sight.Earlier(r.At, s.To), To: s.To}
			if i+1 < len(during) {
				held.To = during[i+1].At
			}
			return r.State, held
		}
	}
	return nil, Span{}
}

// poolDoubts returns the stretches in which it is not known whether a pool was at
// work. Updated's lastTransitionTime dates the end of work that nobody saw, unless
// the pool was paused or unpaused meanwhile, or a new node may have moved it again.
func (t *Timeline) poolDoubts() []Span {
	unsure := slices.Clone(t.Sight.Unseen(recording.KindPool).Sure)
	for _, p := range t.Pools {
		for i, r := range p.History {
			before := p.History.Before(i)
			if r.State == nil || (!r.Initial && before == nil) {
				continue
			}
			unseen := Span{From: sight.Later(r.NotBefore, t.From), To: r.At}
			if r.State.Updated.Status == recording.True {
				unseen.To = r.Date(r.State.Updated.Since)
			}
			if unseen.To.After(unseen.From) && (r.Initial || t.hidesWork(before, &r, unseen)) {
				unsure = append(unsure, unseen)
				for _, join := range t.Joins { // The work that it is found with may be a new node's.
					if sight.HasWork(r.State) && join.Contains(r.At) {
						unsure = append(unsure, Span{From: r.At, To: join.To})
					}
				}
			}
		}
	}
	return unsure
}

// hidesWork reports whether two states of a pool leave open when it had work between them.
func (t *Timeline) hidesWork(before *recording.Pool, r *sight.Revision[recording.Pool], between Span) bool {
	after := r.State
	undated := sight.HasWork(before) != sight.HasWork(after) && before.Updated.Status == after.Updated.Status
	cordoned := sight.HasWork(before) && !sight.HasWork(after) && after.Updated.Status != recording.True
	if before.Paused != after.Paused || undated || cordoned {
		return true
	}
	joined := slices.ContainsFunc(t.Joins, func(j Join) bool { return j.Overlaps(between) })
	return r.Inferred && (joined || sight.Machines(before) != sight.Machines(after))
}

// pendingSince reports whether the pool began the recording with work left by an
// upgrade that completed then, rather than by some later change or by new nodes.
func (t *Timeline) pendingSince(p *Pool, completed time.Time) bool {
	first := &p.History[0]
	if !first.Initial || !sight.HasWork(first.State) || first.State.Updated.Since.After(completed.Add(t.UpgradeSettle)) {
		return false
	}
	added := 0
	for _, n := range t.Nodes {
		if r := &n.History[0]; r.Initial && r.State.Created.After(completed) && r.State.Ready.Status != recording.True {
			added++
		}
	}
	return added == 0 || sight.Machines(first.State)-first.State.UpdatedMachines > added
}

// firstAllUpdated returns the first moment of s at which no pool holds the
// upgrade up, or zero.
func firstAllUpdated(pools []*Pool, s Span) time.Time {
	moments := []time.Time{s.From}
	for _, p := range pools {
		for _, r := range p.History {
			if s.Contains(r.At) {
				moments = append(moments, r.At)
			}
		}
	}
	slices.SortFunc(moments, time.Time.Compare)
	for _, moment := range moments {
		if !slices.ContainsFunc(pools, func(p *Pool) bool { return sight.HoldsUp(p.History.At(moment)) }) {
			return moment
		}
	}
	return time.Time{}
}

// firstUnpausedWithWork returns the first moment after s.From at which a pool
// that had just been unpaused showed work pending, or zero.
func firstUnpausedWithWork(pools []*Pool, s Span) time.Time {
	var first time.Time
	for _, p := range pools {
		var unpaused time.Time
		for i, r := range p.History {
			if before := p.History.Before(i); before != nil && before.Paused && r.State != nil && !r.State.Paused {
				unpaused = r.At
			}
			if !r.At.After(s.From) || !s.Contains(r.At) {
				continue
			}
			if sight.HoldsUp(r.State) && !unpaused.Before(s.From) && r.At.Sub(unpaused) <= sight.PoolLag {
				if first.IsZero() || r.At.Before(first) {
					first = r.At
				}
				break
			}
		}
	}
	return first
}

// firstLateWork returns the first moment after settling.From at which a pool that
// had had no work since the upgrade opened showed some, or zero. A new node can
// give a pool work too, and that is not the upgrade's.
func (t *Timeline) firstLateWork(pools []*Pool, opened time.Time, settling Span) time.Time {
	var first time.Time
	for _, p := range pools {
		during := p.History.During(Span{From: opened, To: settling.To})
		i := slices.IndexFunc(during, func(r sight.Revision[recording.Pool]) bool { return sight.HasWork(r.State) })
		if i < 0 {
			continue
		}
		r := &during[i]
		around := Span{From: r.At.Add(-sight.PoolLag), To: r.At.Add(sight.PoolLag)}
		joining := slices.ContainsFunc(t.Joins, func(j Join) bool { return j.Overlaps(around) })
		if r.At.After(settling.From) && sight.HoldsUp(r.State) && !joining {
			first = sight.Earlier(cmp.Or(first, r.At), r.At)
		}
	}
	return first
}

// PoolsWithWork names the pools that are not updated at the end: those whose work is
// put off by a pause, or else the rest.
func (t *Timeline) PoolsWithWork(paused bool) []string {
	var names []string
	for _, p := range t.Pools {
		if state := p.History.Last(); sight.HasWork(state) && sight.HoldsUp(state) != paused {
			names = append(names, p.Name)
		}
	}
	return names
}
