package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
)

// census is the number of nodes over time.
type census []censusStep

type censusStep struct {
	at    time.Time
	delta int
}

func (t *Timeline) census() census {
	var c census
	for _, n := range t.Nodes {
		for i := range n.History {
			r, existed := &n.History[i], n.Before(i) != nil
			switch {
			case r.Initial && !t.isNew(n.History, i):
				c = append(c, censusStep{delta: 1})
			case r.State != nil && !existed:
				c = append(c, censusStep{r.Date(r.State.Created), 1})
			case r.State == nil && existed:
				c = append(c, censusStep{r.NotBefore, -1})
			}
		}
	}
	if !t.Sight.Shows(sight.NodeList) {
		c = t.poolCensus()
	}
	slices.SortFunc(c, func(a, b censusStep) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.delta, b.delta)) })
	return c
}

// poolCensus counts the machines in the pools, where no node was seen.
func (t *Timeline) poolCensus() census {
	var c census
	for _, p := range t.Pools {
		for i, r := range p.History {
			c = append(c, censusStep{r.NotBefore, sight.Machines(r.State) - sight.Machines(p.Before(i))})
		}
	}
	return c
}

func (c census) peak(s Span) int {
	count, peak := 0, 0
	for _, step := range c {
		if step.at.After(s.To) {
			break
		}
		count += step.delta
		peak = max(peak, count)
		if step.at.Before(s.From) {
			peak = count
		}
	}
	return peak
}
