package page

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// nodeKinds are drawn in this order, from the back to the front.
var nodeKinds = []kind{kindUpdate, kindDrain, kindDown, kindNotReady, kindReboot}

// node is what is drawn of one node.
type node struct {
	name string
	// pool is "" if it is not known.
	pool      string
	updates   []*result.NodeUpdate
	stretches map[kind][]stretch
	// slowest is the longest of its updates, or nil.
	slowest *result.NodeUpdate
}

func (n *node) took() time.Duration {
	if n.slowest == nil {
		return 0
	}
	return seconds(n.slowest.TotalSeconds)
}

// poolLanes has a lane for each pool, which holds those of its nodes.
func (b *builder) poolLanes(axis timeline.Span) []lane {
	nodes := b.nodes()
	shown := b.shownNodes(nodes)
	byPool := map[string][]*node{}
	for _, n := range nodes {
		byPool[n.pool] = append(byPool[n.pool], n)
	}
	pools := slices.Sorted(maps.Keys(byPool))
	if len(pools) > 0 && pools[0] == "" {
		pools = append(pools[1:], "")
	}
	var lanes []lane
	for _, pool := range pools[:min(len(pools), b.limits.lanes)] {
		l := b.poolLane(pool, byPool[pool], axis)
		slowest := slices.MaxFunc(byPool[pool], func(x, y *node) int { return cmp.Compare(x.took(), y.took()) })
		for _, n := range byPool[pool] {
			if shown[n] {
				l.Nodes = append(l.Nodes, b.nodeLane(n, slowest.took(), axis))
			}
		}
		if len(l.Marks)+len(l.Nodes) > 0 {
			lanes = append(lanes, l)
		}
	}
	return lanes
}

// nodes returns those that were updated, in that order, and then those that were only away.
func (b *builder) nodes() []*node {
	var nodes []*node
	byName := map[string]*node{}
	named := func(name, pool string) *node {
		if byName[name] == nil {
			byName[name] = &node{name: text.Line(name, maxName), pool: pool, stretches: map[kind][]stretch{}}
			nodes = append(nodes, byName[name])
		}
		return byName[name]
	}
	for i := range b.Nodes {
		b.addUpdate(named(b.Nodes[i].Name, b.Nodes[i].Pool), &b.Nodes[i])
	}
	for _, n := range b.Timeline.Nodes {
		for _, outage := range n.Outages {
			if outage.Rebooted || !outage.Joining {
				b.addOutage(named(n.Name, n.Pool), outage)
			}
		}
	}
	return nodes
}

// shownNodes keeps the slowest, if there are too many.
func (b *builder) shownNodes(nodes []*node) map[*node]bool {
	nodes = slices.Clone(nodes)
	slices.SortStableFunc(nodes, func(x, y *node) int { return cmp.Compare(y.took(), x.took()) })
	b.cuts.nodes = max(len(nodes)-b.limits.nodes, 0)
	shown := map[*node]bool{}
	for _, n := range nodes[:len(nodes)-b.cuts.nodes] {
		shown[n] = true
	}
	return shown
}

func (b *builder) addUpdate(n *node, u *result.NodeUpdate) {
	n.updates = append(n.updates, u)
	if n.slowest == nil || u.TotalSeconds > n.slowest.TotalSeconds {
		n.slowest = u
	}
	add := func(k kind, from time.Time, length float64, ended, ongoing string) {
		if from.IsZero() {
			return
		}
		span := timeline.Span{From: from, To: from.Add(seconds(length))}
		if u.Open && u.To.Sub(span.To) < time.Second {
			b.addStretch(n, k, span, ongoing+" "+b.when(span)+", still open")
		} else {
			b.addStretch(n, k, span, ended+" "+b.when(span))
		}
	}
	add(kindUpdate, u.From, u.To.Sub(u.From).Seconds(), "was updated", "was being updated")
	add(kindDrain, u.DrainFrom, u.DrainSeconds, "was drained", "was being drained")
	add(kindDown, u.DownFrom, u.DownSeconds, "was down", "was down")
}

// addOutage leaves out one that is an update's downtime.
func (b *builder) addOutage(n *node, outage timeline.NodeOutage) {
	switch {
	case slices.ContainsFunc(n.stretches[kindDown], func(down stretch) bool { return down.Overlaps(outage.Span) }):
		return
	case outage.Rebooted:
		b.addStretch(n, kindReboot, outage.Span, "rebooted "+b.when(outage.Span))
	default:
		b.addStretch(n, kindNotReady, outage.Span, "was not Ready "+b.when(outage.Span))
	}
}

func (b *builder) addStretch(n *node, k kind, span timeline.Span, what string) {
	n.stretches[k] = append(n.stretches[k], plain(span, "", "Node "+n.name+" "+what))
}

// poolLane draws all its nodes' drains and outages, and is timed from its first
// update to its last.
func (b *builder) poolLane(pool string, nodes []*node, axis timeline.Span) lane {
	l := lane{Kind: poolLane, ID: "pool:" + describe.AddressPart(pool), Name: "Pool " + text.Line(pool, maxName)}
	if pool == "" {
		l.Name = "Nodes"
	}
	for _, k := range nodeKinds[1:] {
		var all []stretch
		for _, n := range nodes {
			all = append(all, n.stretches[k]...)
		}
		l.Marks = append(l.Marks, b.marks(k, all, axis)...)
	}
	var updates []*result.NodeUpdate
	updated, underWay := 0, 0
	for _, n := range nodes {
		updates = append(updates, n.updates...)
		if slices.ContainsFunc(n.updates, func(u *result.NodeUpdate) bool { return u.Open }) {
			underWay++
		} else if len(n.updates) > 0 {
			updated++
		}
	}
	if len(updates) == 0 {
		return l
	}
	first := slices.MinFunc(updates, func(x, y *result.NodeUpdate) int { return x.From.Compare(y.From) })
	last := slices.MaxFunc(updates, func(x, y *result.NodeUpdate) int { return x.To.Compare(y.To) })
	l.Aside = fmt.Sprintf("%d updated", updated)
	if underWay > 0 {
		l.Aside += fmt.Sprintf(", %d under way", underWay)
	}
	l.Length = atLeast(first.Partial || underWay > 0) + text.Duration(last.To.Sub(first.From))
	return l
}

func (b *builder) nodeLane(n *node, poolsSlowest time.Duration, axis timeline.Span) lane {
	l := lane{Kind: nodeLane, ID: "node:" + describe.AddressPart(n.name), Name: n.name}
	for _, k := range nodeKinds {
		l.Marks = append(l.Marks, b.marks(k, n.stretches[k], axis)...)
	}
	if u := n.slowest; u != nil {
		l.Length, l.Took = atLeast(u.Open || u.Partial)+text.Duration(n.took()), n.took().Milliseconds()
		l.Used = percent(n.took(), poolsSlowest)
	}
	return l
}

func atLeast(more bool) string {
	if more {
		return "≥ "
	}
	return ""
}
