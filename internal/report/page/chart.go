package page

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// chart is the data that the script draws. Times are milliseconds from Start,
// which is a Unix time in milliseconds.
type chart struct {
	Start  int64  `json:"start"`
	Length int64  `json:"length"`
	Lanes  []lane `json:"lanes"`
	// Caveat says what kind of input cannot fill the timeline.
	Caveat string `json:"-"`
}

// laneKind is a class in the style sheet.
type laneKind string

const (
	wholeClusterLane laneKind = "cluster"
	poolLane         laneKind = "pool"
	nodeLane         laneKind = "node"
	operatorLane     laneKind = "operator"
)

// lane is one row of the chart.
type lane struct {
	Kind laneKind `json:"kind"`
	// ID is its address.
	ID    string `json:"id"`
	Name  string `json:"name"`
	Aside string `json:"aside,omitempty"`
	// An operator has an Owner and a Stage, from 1. About has a line for each rule.
	Owner    string   `json:"owner,omitempty"`
	Stage    int      `json:"stage,omitempty"`
	About    *note    `json:"about,omitempty"`
	Standing standing `json:"standing,omitempty"`
	// Unseen has the rule and the cause of each inconclusive case, for the filter.
	Unseen []string `json:"unseen,omitempty"`
	usage
	Marks []mark `json:"marks,omitempty"`
	// Nodes are the lanes that a pool opens into.
	Nodes []lane `json:"nodes,omitempty"`
}

// usage is how long a turn, a pool or a node took.
type usage struct {
	// Length and Limit are in words, and Took is what lanes are sorted by, in milliseconds.
	Length string `json:"length,omitempty"`
	Limit  string `json:"limit,omitempty"`
	Took   int64  `json:"took,omitempty"`
	// Used is a percentage: of a turn's limit, or of the slowest node in the pool.
	Used int `json:"used,omitempty"`
}

func (b *builder) chart() chart {
	t := b.Timeline
	if t.To.IsZero() {
		return chart{}
	}
	axis := b.axis()
	c := chart{Start: axis.From.UnixMilli(), Length: axis.To.UnixMilli() - axis.From.UnixMilli()}
	if !t.Sight.Shows(sight.Changes) {
		c.Caveat = "This is a snapshot. Only what was under way at that moment is drawn, back to when it says it began."
	}
	if !t.Sight.Shows(sight.WholeStatus) {
		c.Caveat = "This is a log of changes. It does not show what was already under way when it began."
		if len(t.Nodes) == 0 {
			c.Caveat += " It says nothing of nodes."
		}
	}
	cases := map[string][]*result.Case{}
	for i := range b.Cases {
		k := &b.Cases[i]
		cases[k.Operator] = append(cases[k.Operator], k)
	}
	turns := map[string][]*result.Turn{}
	for i := range b.Turns {
		turn := &b.Turns[i]
		turns[turn.Operator] = append(turns[turn.Operator], turn)
	}
	c.Lanes = append(b.clusterLanes(cases[""], axis), b.poolLanes(axis)...)
	for _, o := range b.shownOperators(cases) {
		c.Lanes = append(c.Lanes, b.operatorLane(o, cases[o.Name], turns[o.Name], axis))
	}
	if !t.Sight.Shows(sight.Changes) && !slices.ContainsFunc(c.Lanes, func(l lane) bool { return len(l.Marks) > 0 }) {
		return chart{} // One quiet moment makes no timeline.
	}
	return c
}

// axis is the observed stretch. A snapshot has none, so it looks back to the
// start of the upgrade, or else of the oldest condition.
func (b *builder) axis() timeline.Span {
	t := b.Timeline
	axis := t.Span
	reach := func(at time.Time) {
		if !at.IsZero() && at.Before(axis.From) {
			axis.From = at
		}
	}
	u := t.LastUpgrade()
	switch {
	case !t.Sight.Shows(sight.Changes) && u != nil:
		reach(u.Opened)
	case !t.Sight.Shows(sight.Changes):
		for _, o := range t.Operators {
			for _, interval := range slices.Concat(o.Available.Intervals, o.Degraded.Intervals, o.Progressing.Intervals) {
				reach(interval.From)
			}
		}
	}
	reach(axis.To.Add(-10 * time.Second))
	return axis
}

// shownOperators are in stage order. If there are too many, those whose cases
// matter least are left out.
func (b *builder) shownOperators(cases map[string][]*result.Case) []*timeline.Operator {
	operators := slices.Clone(b.Timeline.Operators)
	b.cuts.lanes = max(len(operators)-b.limits.lanes, 0)
	if b.cuts.lanes > 0 {
		ranks := map[string]int{}
		for _, o := range operators {
			ranks[o.Name] = rank(worstStanding(cases[o.Name]))
		}
		slices.SortStableFunc(operators, func(x, y *timeline.Operator) int {
			return cmp.Compare(ranks[x.Name], ranks[y.Name])
		})
		operators = operators[:b.limits.lanes]
	}
	slices.SortFunc(operators, func(x, y *timeline.Operator) int {
		return cmp.Or(cmp.Compare(x.Stage, y.Stage), cmp.Compare(x.Name, y.Name))
	})
	return operators
}

// worstStanding is "" if there is nothing to say of the cases.
func worstStanding(cases []*result.Case) standing {
	var worst standing
	consider := func(s standing) {
		if rank(s) < rank(worst) {
			worst = s
		}
	}
	for _, c := range cases {
		if c.Outcome == result.Inconclusive && c.Blocking {
			consider(unseen)
		} else if c.Outcome == result.Inconclusive {
			consider(unjudged)
		}
		for i := range c.Findings {
			consider(standingOf(c, &c.Findings[i]))
		}
	}
	return worst
}

func rank(s standing) int {
	if i := slices.Index(standings, s); i >= 0 {
		return i
	}
	return len(standings)
}
