package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

const (
	// poolLag is how long a pool's status may take to follow its being unpaused.
	poolLag = time.Minute
	// leftoverSlack is how long after an upgrade completed a pool may have
	// stopped being updated, with the upgrade still the likely cause.
	leftoverSlack = 10 * time.Minute
)

// Pool is one MachineConfigPool's part of the timeline.
type Pool struct {
	Name    string
	history history[recording.Pool]
}

// newPool dates the changes that nobody saw by the Updated condition. If that is
// True on both sides of lost history but has moved, the pool had work in between.
func newPool(name string, h history[recording.Pool]) *Pool {
	p := &Pool{Name: name}
	for i, r := range h {
		if before := h.before(i); before != nil && r.state != nil && mayHaveFlipped(before.Updated, r.state.Updated) {
			if r.inferred && !hasWork(before) && !hasWork(r.state) {
				busy := *before
				busy.Updated, busy.UpdatedMachines = recording.Condition{Status: recording.False}, 0
				start := later(r.notBefore, h[i-1].at)
				p.history = append(p.history, revision[recording.Pool]{notBefore: start, at: start, state: &busy})
			}
			if r.state.Updated.Status == recording.True || before.Updated.Status == recording.True {
				r.at = later(r.date(r.state.Updated.Since), h[i-1].at)
			}
		}
		p.history = append(p.history, r)
	}
	return p
}

// LastUnsettled returns the last state within s in which the pool had work or
// was degraded, and from when to when that state held. It is nil if there is none.
func (p *Pool) LastUnsettled(s Span) (*recording.Pool, Span) {
	first, end := p.history.during(s)
	for i := end - 1; i >= first; i-- {
		if r := &p.history[i]; hasWork(r.state) || (r.state != nil && r.state.Degraded.Status == recording.True) {
			held := Span{earlier(r.at, s.To), s.To}
			if i+1 < end {
				held.To = p.history[i+1].at
			}
			return r.state, held
		}
	}
	return nil, Span{}
}

// hasWork reports whether the pool has machines that are not updated. A cordoned
// node keeps Updated=False for good, so the counts have the last word.
func hasWork(p *recording.Pool) bool {
	if p == nil || p.Updated.Status == recording.True {
		return false
	}
	return p.Machines == nil || p.UpdatedMachines < *p.Machines
}

func machines(p *recording.Pool) int {
	if p == nil || p.Machines == nil {
		return 0
	}
	return *p.Machines
}

// poolGrowth returns when the pools gained machines.
func (t *Timeline) poolGrowth() []Span {
	var growth []Span
	for _, p := range t.Pools {
		for i, r := range p.history {
			if before := p.history.before(i); before != nil && machines(r.state) > machines(before) {
				growth = append(growth, Span{r.notBefore, r.at})
			}
		}
	}
	return growth
}

// poolDoubts returns the stretches in which it is not known whether a pool was at
// work. Updated's lastTransitionTime dates the end of work that nobody saw, unless
// the pool was paused or unpaused meanwhile, or a new node may have moved it again.
func (t *Timeline) poolDoubts() []Span {
	unsure := spansOf(t.sight[recording.KindPool].blind)
	for _, p := range t.Pools {
		for i, r := range p.history {
			before := p.history.before(i)
			if r.state == nil || (!r.initial && before == nil) {
				continue
			}
			unseen := Span{later(r.notBefore, t.From), r.at}
			if r.state.Updated.Status == recording.True {
				unseen.To = r.date(r.state.Updated.Since)
			}
			if unseen.To.After(unseen.From) && (r.initial || t.hidesWork(before, &r, unseen)) {
				unsure = append(unsure, unseen)
			}
		}
	}
	return unsure
}

// hidesWork reports whether two states of a pool leave open when it had work between them.
func (t *Timeline) hidesWork(before *recording.Pool, r *revision[recording.Pool], between Span) bool {
	after := r.state
	undated := hasWork(before) != hasWork(after) && before.Updated.Status == after.Updated.Status
	cordoned := hasWork(before) != hasWork(after) && !hasWork(after) && after.Updated.Status != recording.True
	if before.Paused != after.Paused || undated || cordoned {
		return true
	}
	joined := slices.ContainsFunc(t.Joins, func(j Join) bool { return j.Overlaps(between) })
	return r.inferred && (joined || machines(before) != machines(after))
}

// hadPoolWork reports whether a pool showed work at some time in s.
func (t *Timeline) hadPoolWork(s Span) bool {
	return slices.ContainsFunc(t.Pools, func(p *Pool) bool {
		first, end := p.history.during(s)
		return slices.ContainsFunc(p.history[first:max(first, end)], showsWork)
	})
}

func showsWork(r revision[recording.Pool]) bool { return hasWork(r.state) }

// holdsUp reports whether the pool keeps an upgrade from being finished.
func holdsUp(p *recording.Pool) bool { return hasWork(p) && !p.Paused }

// pendingSince reports whether the pool began the recording with work left by an
// upgrade that completed then, rather than by some later change or by new nodes.
func (t *Timeline) pendingSince(p *Pool, completed time.Time) bool {
	first := &p.history[0]
	if !first.initial || !hasWork(first.state) || first.state.Updated.Since.After(completed.Add(leftoverSlack)) {
		return false
	}
	added := 0
	for _, n := range t.Nodes {
		if r := &n.history[0]; r.initial && r.state.Created.After(completed) && r.state.Ready.Status != recording.True {
			added++
		}
	}
	return added == 0 || machines(first.state)-first.state.UpdatedMachines > added
}

// firstAllUpdated returns the first moment of s at which no pool holds the
// upgrade up, or zero.
func firstAllUpdated(pools []*Pool, s Span) time.Time {
	moments := []time.Time{s.From}
	for _, p := range pools {
		for _, r := range p.history {
			if s.Contains(r.at) {
				moments = append(moments, r.at)
			}
		}
	}
	slices.SortFunc(moments, time.Time.Compare)
	for _, moment := range moments {
		if !slices.ContainsFunc(pools, func(p *Pool) bool { return holdsUp(p.history.at(moment)) }) {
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
		for i, r := range p.history {
			if before := p.history.before(i); before != nil && before.Paused && r.state != nil && !r.state.Paused {
				unpaused = r.at
			}
			if !r.at.After(s.From) || !s.Contains(r.at) {
				continue
			}
			if holdsUp(r.state) && !unpaused.Before(s.From) && r.at.Sub(unpaused) <= poolLag {
				if first.IsZero() || r.at.Before(first) {
					first = r.at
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
		from, end := p.history.during(Span{opened, settling.To})
		i := slices.IndexFunc(p.history[from:max(from, end)], showsWork)
		if i < 0 {
			continue
		}
		r := &p.history[from+i]
		around := Span{r.at.Add(-poolLag), r.at.Add(poolLag)}
		joining := slices.ContainsFunc(t.Joins, func(j Join) bool { return j.Overlaps(around) })
		if r.at.After(settling.From) && holdsUp(r.state) && !joining {
			first = earlier(cmp.Or(first, r.at), r.at)
		}
	}
	return first
}

// PoolsWithWork names the paused, or the unpaused, pools that are not updated at the end.
func (t *Timeline) PoolsWithWork(paused bool) []string {
	var names []string
	for _, p := range t.Pools {
		if state := p.history.last(); hasWork(state) && state.Paused == paused {
			names = append(names, p.Name)
		}
	}
	return names
}
