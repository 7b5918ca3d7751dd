package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
)

// census is the number of nodes over time.
type census []censusStep

type censusStep struct {
	at    time.Time
	delta int
}

// census counts the nodes, or without their list the machines in the pools.
func (t *Timeline) census() (c census) {
	for _, n := range t.Nodes {
		for _, life := range n.Stretches(sight.Never, func(*recording.Node) bool { return true }, nil) {
			c = append(c, censusStep{life.Began.Date(life.Began.State.Created), 1}, censusStep{life.To, -1})
		}
	}
	if !t.Sight.Shows(sight.NodeList) {
		c = nil
		for _, p := range t.Pools {
			for i, r := range p.History {
				c = append(c, censusStep{r.NotBefore, sight.Machines(r.State) - sight.Machines(p.Before(i))})
			}
		}
	}
	slices.SortFunc(c, func(a, b censusStep) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.delta, b.delta)) })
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
