package page

import (
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// obstacleLanesShown is how many obstacles get a lane of their own. The rest share one.
const obstacleLanesShown = 8

func obstacleSpan(o *result.Obstacle) timeline.Span { return timeline.Span{From: o.From, To: o.To} }

func (b *builder) obstacleNote(o *result.Obstacle) note {
	limit := b.limits.listedMessage()
	if len(o.Message) > limit {
		b.cuts.noteMessage(limit)
	}
	timing := text.Line(o.Reason, maxName) + " " + b.when(obstacleSpan(o))
	if o.Open {
		timing += ", still open"
	}
	if o.Aside {
		timing += "; " + describe.Aside
	}
	n := note{Title: text.Line(o.Message, limit), Lines: []string{timing}}
	b.spent += len(n.Title)
	return n
}

func isHolding(o *result.Obstacle) bool { return o.Open && !o.Aside }
func isAside(o *result.Obstacle) bool   { return o.Aside }
func isCleared(o *result.Obstacle) bool { return !o.Open }

func (b *builder) obstacleRows(wanted func(*result.Obstacle) bool) []func() row {
	var rows []func() row
	for _, chain := range describe.Chains(b.Obstacles) {
		o := chain.Root
		if !wanted(o) {
			continue
		}
		rows = append(rows, func() row {
			r := row{Subject: text.Line(o.Name, maxName), Rule: string(o.Kind)}
			n := b.obstacleNote(o)
			n.Lines = append(n.Lines, chain.Effects(func(o *result.Obstacle) string { return b.obstacleNote(o).Title })...)
			r.item, r.Remedy = b.item(b.addresses.obstacles[o], n), text.Line(o.Remedy, 4*maxSentence)
			return r
		})
	}
	return rows
}

// obstacleLanes has a lane for each thing that was in the way, in the result's order.
func (b *builder) obstacleLanes(axis timeline.Span) []lane {
	var lanes []lane
	bySubject := map[string][]stretch{}
	for i := range b.Obstacles {
		o := &b.Obstacles[i]
		subject := describe.ObstacleName(o)
		l := lane{Kind: wholeClusterLane, Name: text.Line(o.Name, maxName), Aside: string(o.Kind), Standing: inTheWay}
		l.ID = "obstacle:" + describe.AddressPart(subject)
		if bySubject[l.ID] == nil && len(lanes) >= obstacleLanesShown {
			l.ID, l.Name, l.Aside = "obstacle:", "Other obstacles", ""
		}
		if bySubject[l.ID] == nil {
			lanes = append(lanes, l)
		}
		word := func() mark {
			m := mark{Label: text.Line(o.Reason, maxName), note: b.obstacleNote(o)}
			m.Title = subject + " " + m.Title
			return m
		}
		span := reaching(obstacleSpan(o), axis)
		bySubject[l.ID] = append(bySubject[l.ID], stretch{span, word, b.addresses.obstacles[o]})
	}
	for i := range lanes {
		lanes[i].Marks = b.marks(kindObstacle, bySubject[lanes[i].ID], axis)
	}
	return lanes
}
