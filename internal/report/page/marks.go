package page

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

// kind says how a mark is drawn. It is a class in the style sheet.
type kind string

const (
	kindWindow      kind = "window"
	kindRebootPhase kind = "reboot-phase"
	kindObstacle    kind = "obstacle"
	kindUpdate      kind = "update"
	kindDrain       kind = "drain"
	kindDown        kind = "down"
	kindReboot      kind = "reboot"
	kindNotReady    kind = "not-ready"
	kindJoin        kind = "join"
	kindGap         kind = "gap"
	kindClosedGap   kind = "closed-gap"
	kindLimit       kind = "limit"
	kindTurn        kind = "turn"
	kindOverrun     kind = "overrun"
	kindDoubt       kind = "doubt"
	kindProgressing kind = "progressing"
	kindDegraded    kind = "degraded"
	kindUnavailable kind = "unavailable"
	kindFinding     kind = "finding"
)

// mark is one stretch of a lane.
type mark struct {
	// ID is the address of a finding or an obstacle.
	ID   string `json:"id,omitempty"`
	Kind kind   `json:"kind"`
	From int64  `json:"from"`
	To   int64  `json:"to"`
	// Label is drawn on or beside it, where there is room.
	Label string `json:"label,omitempty"`
	// Count is how many stretches were merged into it, if more than one.
	Count int `json:"count,omitempty"`
	// Unsure is for how long after From a turn may not have begun.
	Unsure int64 `json:"unsure,omitempty"`
	// A finding has a Rule and a Standing, and is About the marks of one kind
	// that it overlaps.
	Rule     string   `json:"rule,omitempty"`
	Standing standing `json:"standing,omitempty"`
	About    kind     `json:"about,omitempty"`
	note
}

// stretch is a mark whose words are not made yet, since most of a huge run's
// are never needed.
type stretch struct {
	timeline.Span
	word func() mark
	// address is set if a list has it too.
	address string
}

// marks turns like stretches into no more marks than the limit, by closing the
// narrowest gaps between them. Whatever stands alone in time is merged last.
func (b *builder) marks(k kind, stretches []stretch, axis timeline.Span) []mark {
	if b.overspent() {
		return nil
	}
	stretches = slices.DeleteFunc(stretches, func(s stretch) bool { return !s.Overlaps(axis) })
	slices.SortStableFunc(stretches, func(x, y stretch) int { return x.From.Compare(y.From) })
	var marks []mark
	for _, group := range split(stretches, b.limits.marks) {
		m, whole := group[0].word(), group[0].Span
		if len(group) > 1 {
			m, whole = b.merge(m, group)
			b.cuts.merged += len(group)
			b.cuts.mergedInto++
		}
		m.ID = group[0].address
		m.Kind, m.From, m.To = k, whole.From.UnixMilli()-axis.From.UnixMilli(), whole.To.UnixMilli()-axis.From.UnixMilli()
		marks = append(marks, m)
		for _, s := range group {
			b.drawn[s.address] = true
		}
	}
	return marks
}

// split cuts ordered stretches at the widest gaps, into at most limit groups.
func split(stretches []stretch, limit int) [][]stretch {
	type gap struct {
		before int
		width  time.Duration
	}
	if len(stretches) == 0 {
		return nil
	}
	var gaps []gap
	for i := 1; i < len(stretches); i++ {
		gaps = append(gaps, gap{i, stretches[i].From.Sub(stretches[i-1].To).Round(time.Second)})
	}
	// Among equal gaps, cut evenly rather than only at the start.
	stride := len(stretches)/limit + 1
	slices.SortStableFunc(gaps, func(x, y gap) int {
		return cmp.Or(cmp.Compare(y.width, x.width), cmp.Compare(x.before%stride, y.before%stride))
	})
	gaps = gaps[:min(len(gaps), limit-1)]
	slices.SortFunc(gaps, func(x, y gap) int { return cmp.Compare(x.before, y.before) })
	var groups [][]stretch
	start := 0
	for _, g := range gaps {
		groups, start = append(groups, stretches[start:g.before]), g.before
	}
	return append(groups, stretches[start:])
}

// merge lets the first of a group speak for it.
func (b *builder) merge(first mark, group []stretch) (mark, timeline.Span) {
	whole := group[0].Span
	var total time.Duration
	for _, s := range group {
		total += s.Duration()
		if s.To.After(whole.To) {
			whole.To = s.To
		}
	}
	first.Lines = slices.Insert(first.Lines, 0, "the first: "+first.Title)
	first.Title = fmt.Sprintf("%d merged, between %s and %s, lasting %s in all",
		len(group), b.clock(whole.From), b.clock(whole.To), text.Duration(total))
	first.Count, first.Unsure = len(group), 0
	return first, whole
}

// reaching stretches a span that predates the input, so that it is shown at the edge.
func reaching(s, axis timeline.Span) timeline.Span {
	if s.To.Before(axis.From) {
		s.To = axis.From
	}
	return s
}
