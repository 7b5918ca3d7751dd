package page

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// addTurns draws each turn whose length means something and, if the operator
// was timed, its limit and the part beyond.
func (b *builder) addTurns(l *lane, o *timeline.Operator, cases []*result.Case, axis timeline.Span) {
	var limit time.Duration
	if i := slices.IndexFunc(cases, func(c *result.Case) bool { return c.Elapsed != nil }); i >= 0 {
		limit = b.Policy.Limit(o.Name)
		// The case has whole seconds. Its turn reads exactly as the finding does.
		for _, turn := range o.Turns {
			if b.drawable(turn) && int64(turn.Shortest.Seconds()) == cases[i].Elapsed.MinSeconds {
				l.Turn, l.Used = usage(turn, limit)
			}
		}
	}
	var turns, limits, overruns []stretch
	for _, turn := range o.Turns {
		if !b.drawable(turn) {
			continue
		}
		span := timeline.Span{From: turn.End.Add(-turn.Longest), To: turn.End}
		turns = append(turns, stretch{span, func() mark {
			return mark{Unsure: (turn.Longest - turn.Shortest).Milliseconds(), note: turnNote(turn, limit)}
		}})
		if limit == 0 {
			continue
		}
		// A turn fails by its shortest reading, so that is what the limit is drawn from.
		deadline := turn.End.Add(limit - turn.Shortest)
		if turn.Shortest > limit {
			overruns = append(overruns, plain(timeline.Span{From: deadline, To: turn.End}, "", ""))
		} else if turn.State != timeline.CutShort {
			limits = append(limits, plain(timeline.Span{From: turn.End, To: deadline}, "", ""))
		}
	}
	l.Marks = slices.Concat(b.marks(kindLimit, limits, axis), b.marks(kindTurn, turns, axis), b.marks(kindOverrun, overruns, axis))
}

func (b *builder) drawable(turn *timeline.Turn) bool {
	if b.Timeline.Fidelity == recording.Snapshot {
		return turn.Overdue > 0
	}
	return turn.State == timeline.Running || turn.State == timeline.Done || turn.State == timeline.CutShort
}

// usage gives the reading that the verdict rests on: the shortest if that is
// over the limit or still growing, and else the longest.
func usage(turn *timeline.Turn, limit time.Duration) (words string, percent int) {
	if turn.State != timeline.Done && turn.Shortest == 0 {
		return "not done / " + text.Duration(limit), 0
	}
	sign, reading := "≤ ", turn.Longest
	if turn.Shortest > limit || turn.State != timeline.Done {
		sign, reading = "≥ ", turn.Shortest
	} else if turn.Shortest == turn.Longest {
		sign = ""
	}
	return sign + text.Duration(reading) + " / " + text.Duration(limit), int(100 * min(reading.Seconds()/max(limit.Seconds(), 1), 1))
}

func turnNote(turn *timeline.Turn, limit time.Duration) note {
	verb := "took"
	switch turn.State {
	case timeline.Running:
		verb = "was not done after"
	case timeline.CutShort:
		verb = "was cut short after"
	default:
	}
	reading := text.Duration(turn.Longest)
	if shortest := text.Duration(turn.Shortest); shortest != reading {
		reading = shortest + " to " + reading
	}
	n := note{Title: fmt.Sprintf("Its turn in the update to %s %s %s", release(turn.Upgrade.ToVersion), verb, reading)}
	if limit > 0 {
		n.Title += "; the limit is " + text.Duration(limit)
	}
	n.Lines = []string{fmt.Sprintf("began no earlier than %s, when %s", text.Clock(turn.Earliest), text.Line(turn.EarliestSign, 2*maxName))}
	if !turn.Latest.IsZero() {
		n.Lines = append(n.Lines, fmt.Sprintf("began no later than %s, when %s", text.Clock(turn.Latest), text.Line(turn.LatestSign, 2*maxName)))
	}
	if turn.State == timeline.Done {
		n.Lines = append(n.Lines, "done at "+text.Clock(turn.End))
	}
	return n
}
