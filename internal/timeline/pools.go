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
	Name string
	sight.History[recording.Pool]
}

// poolWork is a stretch in which a pool held an upgrade up.
type poolWork struct {
	sight.Period
	pool *Pool
	// listed is set if the pool was first seen at it.
	listed bool
}

// poolWork returns those of all pools in order. The Updated condition dates the edges that nobody saw.
func (t *Timeline) poolWork() []poolWork {
	var all []poolWork
	for _, p := range t.Pools {
		for _, s := range p.Stretches(t.To, sight.HoldsUp, nil) {
			if s.Ended != nil {
				s.To = s.Ended.Date(cmp.Or(s.Ended.State, &recording.Pool{}).Updated.Since)
			}
			all = append(all, poolWork{s.Since(Updated).Period, p, s.Began.Initial})
		}
		// If it is Updated on both sides of lost history, but since another time, it had work in between.
		for i, r := range p.History {
			before := p.Before(i)
			rested := before != nil && r.State != nil && !before.Paused && !sight.HasWork(before) && !sight.HasWork(r.State)
			if r.Inferred && rested && sight.MayHaveFlipped(before.Updated, r.State.Updated) {
				unseen := Span{From: r.NotBefore, To: r.Date(r.State.Updated.Since)}
				all = append(all, poolWork{sight.Period{Span: unseen}, p, false})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b poolWork) int { return a.From.Compare(b.From) })
	return all
}

// Updated returns a pool's condition of that name.
func Updated(p *recording.Pool) recording.Condition { return p.Updated }

// followPools has a Completed upgrade at work until every pool is updated, and
// again whenever one is unpaused with work pending.
func (t *Timeline) followPools(u *Upgrade) {
	u.Finished, u.resumed = u.Completed, u.over
	if !u.over {
		u.Work = []Span{{From: u.Opened, To: u.Completed}}
	}
	for _, w := range t.poolWork() {
		// One that completed before the input is kept open only by its own leftovers.
		if !w.To.After(u.Completed) && !w.Open || w.From.After(u.End) || u.over && !t.pendingSince(w.pool, u.Completed) {
			continue
		}
		if u.over && w.listed {
			w.From, u.resumed = u.Opened, false
		}
		if !w.From.After(u.Finished) || w.followsUnpausing(u.Finished) || len(u.Work) > 0 && t.isLateWork(u, w) {
			u.addWork(w.Span, w.Open)
		}
	}
}

func (w poolWork) followsUnpausing(since time.Time) bool {
	unpauses := func(before, after *recording.Pool) bool { return before.Paused && !after.Paused }
	steps := w.pool.During(Span{From: w.From.Add(-sight.PoolLag - 1), To: w.To}).Steps(unpauses)
	return slices.ContainsFunc(steps, func(step Span) bool {
		return !step.To.Before(since) && Span{From: step.From, To: step.To.Add(sight.PoolLag)}.Contains(w.From)
	})
}

// isLateWork reports whether a pool first showed the upgrade's work while that settled. A new
// node can give a pool work too, and that is not the upgrade's.
func (t *Timeline) isLateWork(u *Upgrade, w poolWork) bool {
	around := Span{From: w.From.Add(-sight.PoolLag), To: w.From.Add(sight.PoolLag)}
	return w.From.Sub(u.Finished) <= t.UpgradeSettle &&
		(w.listed || !w.pool.During(Span{From: u.Opened, To: w.From.Add(-1)}).Ever(sight.HasWork)) &&
		!slices.ContainsFunc(t.Joins, func(j Join) bool { return j.Overlaps(around) })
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

// poolDoubts returns the stretches in which it is not known whether a pool was at work.
func (t *Timeline) poolDoubts() []Span {
	unsure := slices.Clone(t.Sight.Unseen(recording.KindPool).Sure)
	for _, p := range t.Pools {
		for i, r := range p.History {
			before := p.Before(i)
			if r.State == nil || before != nil && sight.HoldsUp(before) == sight.HoldsUp(r.State) &&
				before.Paused == r.State.Paused && !sight.MayHaveFlipped(before.Updated, r.State.Updated) {
				continue
			}
			unseen := Span{From: sight.Later(r.NotBefore, t.From), To: r.At}
			if r.State.Updated.Status == recording.True {
				unseen.To = r.Date(r.State.Updated.Since)
			}
			if unseen.Duration() <= 0 {
				continue
			}
			// The work that it is found with may be a new node's.
			if joining := t.Joining.Possible.Overlapping(sight.At(r.At)); sight.HasWork(r.State) && len(joining) > 0 {
				unseen.To = sight.Later(unseen.To, joining[0].To)
			}
			unsure = append(unsure, unseen)
		}
	}
	return unsure
}

// PoolsWithWork names the pools that are not updated at the end: those whose work is
// put off by a pause, or else the rest.
func (t *Timeline) PoolsWithWork(paused bool) []string {
	var names []string
	for _, p := range t.Pools {
		if state := p.Last(); sight.HasWork(state) && sight.HoldsUp(state) != paused {
			names = append(names, p.Name)
		}
	}
	return names
}
