package estimate

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

// pool is a set of nodes that are updated so many at a time.
type pool struct {
	// pending is set if it has yet to be given its work, and optional if that may never come.
	pending, optional bool
	atOnce            int
	// waiting counts the nodes that have not begun, and updating has how long each of the others has taken.
	waiting  int
	updating []time.Duration
	// finished has how long its nodes took, and earlier how long they did in the input's earlier rollouts.
	finished, earlier []time.Duration
	// halfway has how long those that are updating took to go down, which they do about half way through.
	halfway []time.Duration
	node    work
}

func (p *pool) left(quantile float64) time.Duration {
	var lanes []time.Duration
	for _, elapsed := range p.updating {
		lanes = append(lanes, work{p.node.typical, elapsed, p.node.samples}.left(quantile))
	}
	whole := p.node.left(quantile)
	if len(p.finished) == 0 && len(lanes) > 0 {
		whole = max(whole, p.updating[0]+lanes[0]) // The first node is all that there is to go by.
	}
	for len(lanes) < min(p.atOnce, len(p.updating)+p.waiting) {
		lanes = append(lanes, 0)
	}
	if len(lanes) == 0 {
		return 0
	}
	for range p.waiting {
		lanes[slices.Index(lanes, slices.Min(lanes))] += whole
	}
	return slices.Max(lanes)
}

// maxMachines bounds the work that a file's made-up count can cause.
const maxMachines = 10_000

// poolsOf leaves out those that are paused, as the upgrade's finish does. It keeps those that
// are done, for their nodes' times.
func poolsOf(t *timeline.Timeline, u *timeline.Upgrade) []pool {
	members := map[string][]*timeline.Node{}
	for _, n := range t.Nodes {
		if n.Last() != nil {
			members[n.Pool] = append(members[n.Pool], n)
		}
	}
	var pools []pool
	if len(t.Pools) == 0 {
		// A hosted cluster's pools are elsewhere. Its nodes may follow the control plane at once, or days later.
		for _, name := range slices.Sorted(maps.Keys(members)) {
			p := newPool(t, u, members[name], len(members[name]), 0)
			p.pending = len(p.updating)+len(p.finished) == 0
			p.optional = p.pending
			pools = append(pools, p)
		}
	}
	for _, known := range t.Pools {
		state := known.Last()
		if state == nil || state.Paused {
			continue
		}
		machines := min(max(sight.Machines(state), len(members[known.Name])), maxMachines)
		pending, updated := t.AwaitsUpgrade(known), state.UpdatedMachines
		if pending {
			updated = 0
		} else if !sight.HasWork(state) {
			updated = machines
		}
		p := newPool(t, u, members[known.Name], machines, updated)
		p.pending, p.atOnce = pending && len(p.updating) == 0, min(state.AtOnce(), maxMachines)
		if len(p.finished) == 0 && updated > 0 && updated < machines {
			p.finished = inferredNodes(t, u, state)
		}
		if machines > 0 {
			pools = append(pools, p)
		}
	}
	return pools
}

// newPool takes the count of updated machines from the nodes where they show more: a pool's lags.
func newPool(t *timeline.Timeline, u *timeline.Upgrade, nodes []*timeline.Node, machines, updated int) pool {
	p := pool{atOnce: 1}
	seenUpdated := 0
	for _, n := range nodes {
		if len(n.Updates) == 0 {
			continue
		}
		for _, update := range n.Updates {
			if !update.Open && !update.To.After(u.Opened) && seenWhole(t, n, update.Span) {
				p.earlier = append(p.earlier, update.Duration())
			}
		}
		last := n.Updates[len(n.Updates)-1]
		startSeen := last.From.After(n.History[0].At)
		switch {
		case last.Open && startSeen:
			p.updating = append(p.updating, t.To.Sub(last.From))
			if k := len(n.Outages); k > 0 && n.Outages[k-1].From.After(last.From) {
				p.halfway = append(p.halfway, n.Outages[k-1].From.Sub(last.From))
			}
		case last.Open:
			began := last.From
			if cordoned := n.History[0].State.CordonedSince; cordoned.After(u.Opened) {
				began = sight.Earlier(began, cordoned)
			}
			p.updating = append(p.updating, t.To.Sub(began))
		case last.To.After(u.Opened):
			seenUpdated++
			if seenWhole(t, n, last.Span) {
				p.finished = append(p.finished, last.Duration())
			}
		}
	}
	p.waiting = max(machines-max(updated, seenUpdated)-len(p.updating), 0)
	return p
}

func seenWhole(t *timeline.Timeline, n *timeline.Node, update sight.Span) bool {
	return update.From.After(n.History[0].At) &&
		t.Sight.Seen(recording.KindNode, update) == update.Duration().Round(time.Microsecond)
}

// inferredNodes is for nodes that were updated before the input begins. It shares the time since
// the pool began among its rounds, and takes the present one to be half done.
func inferredNodes(t *timeline.Timeline, u *timeline.Upgrade, state *recording.Pool) []time.Duration {
	began := timeline.Updating(state).Since
	if began.Before(u.Opened) || !began.Before(t.To) {
		return nil
	}
	rounds := (state.UpdatedMachines + state.AtOnce() - 1) / state.AtOnce()
	each := scaled(t.To.Sub(began), 1/(float64(rounds)+0.5))
	return slices.Repeat([]time.Duration{each}, min(max(rounds, 1), maxMachines))
}

// timeNodes gives each pool the time of its own nodes, in this upgrade or an earlier one, or else a mean of
// the other pools' and the guess.
func timeNodes(pools []pool, guess work) {
	var all []time.Duration
	for _, p := range pools {
		all = append(all, p.finished...)
	}
	if len(all) > 0 {
		guess = work{typical: time.Duration(math.Sqrt(float64(guess.typical) * float64(median(all))))}
	}
	for i := range pools {
		p := &pools[i]
		switch {
		case len(p.finished) > 0:
			p.node = work{typical: median(p.finished), samples: len(p.finished)}
		case len(p.halfway) > 0:
			p.node = work{typical: 2 * median(p.halfway)}
		case len(p.earlier) > 0:
			p.node = work{typical: median(p.earlier), samples: 1} // Much may have changed since.
		default:
			p.node = guess
		}
	}
}
