package page

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// turn is one of the result's turns, with its lengths as durations.
type turn struct {
	*result.Turn
	shortest, longest, limit time.Duration
	// signs has the words for what marked its start, which the result lacks.
	signs *timeline.Turn
}

func seconds(s float64) time.Duration {
	return time.Duration(s * float64(time.Second)).Round(time.Millisecond)
}

func percent(part, whole time.Duration) int {
	return int(100 * part.Seconds() / max(whole.Seconds(), 1))
}

// drawnTurns returns the operator's turns whose length means something.
func (b *builder) drawnTurns(o *timeline.Operator, all []*result.Turn) []turn {
	var turns []turn
	for _, t := range all {
		signs := o.TurnIn(b.Timeline.Upgrades[t.Hop])
		timed := t.State == result.TurnRunning || t.State == result.TurnDone || t.State == result.TurnCutShort
		if !b.Timeline.Sight.Shows(sight.Changes) {
			// A snapshot times only a turn that is surely overdue.
			over := t.LimitSeconds > 0 && t.ShortestSeconds > t.LimitSeconds
			timed = signs.Overdue > 0 || (t.State == result.TurnRunning && over)
		}
		if timed {
			turns = append(turns, turn{
				Turn: t, signs: signs, limit: seconds(t.LimitSeconds),
				shortest: seconds(t.ShortestSeconds), longest: seconds(t.LongestSeconds),
			})
		}
	}
	return turns
}

// addTurns draws each turn and, if it has a limit, the time left or the part beyond.
// The lane is timed by its longest turn, one with a limit before any without.
func (b *builder) addTurns(l *lane, turns []turn, axis timeline.Span) {
	if len(turns) == 0 {
		return
	}
	l.usage = slices.MaxFunc(turns, func(x, y turn) int {
		return cmp.Or(cmp.Compare(x.limit, y.limit),
			cmp.Compare(x.shortest, y.shortest), cmp.Compare(x.longest, y.longest))
	}).usage()
	var spans, limits, overruns []stretch
	for _, t := range turns {
		spans = append(spans, stretch{Span: timeline.Span{From: t.End.Add(-t.longest), To: t.End}, word: func() mark {
			return mark{Unsure: (t.longest - t.shortest).Milliseconds(), note: b.turnNote(t)}
		}})
		if t.limit == 0 {
			continue
		}
		// A turn fails by its shortest reading, so that is what the limit is drawn from.
		deadline := t.End.Add(t.limit - t.shortest)
		if t.shortest > t.limit {
			overruns = append(overruns, plain(timeline.Span{From: deadline, To: t.End}, "", ""))
		} else if t.State != result.TurnCutShort {
			limits = append(limits, plain(timeline.Span{From: t.End, To: deadline}, "", ""))
		}
	}
	l.Marks = slices.Concat(
		b.marks(kindLimit, limits, axis),
		b.marks(kindTurn, spans, axis),
		b.marks(kindOverrun, overruns, axis),
	)
}

// usage gives the reading that the verdict rests on: the shortest if that is
// over the limit or all that is known, and else the longest.
func (t turn) usage() usage {
	var u usage
	if t.limit > 0 {
		u.Limit = text.Duration(t.limit)
	}
	done := t.State == result.TurnDone
	if t.State == result.TurnRunning {
		u.Took = t.longest.Milliseconds() // The upgrade may have waited for it all that time.
	}
	sign, reading := "≤ ", t.longest
	switch {
	case !done && t.shortest == 0:
		u.Length = "not done"
		return u
	case t.Unbounded && t.shortest == 0:
		u.Length = "unknown"
		return u
	case !done || t.Unbounded || (t.limit > 0 && t.shortest > t.limit):
		sign, reading = "≥ ", t.shortest
	case t.shortest == t.longest:
		sign = ""
	}
	u.Length, u.Took = sign+text.Duration(reading), max(u.Took, reading.Milliseconds())
	if t.limit > 0 {
		u.Used = percent(reading, t.limit)
	}
	return u
}

func (b *builder) turnNote(t turn) note {
	verb := "took"
	if t.State == result.TurnRunning {
		verb = "was not done after"
	} else if t.State == result.TurnCutShort {
		verb = "was cut short after"
	}
	reading := text.Duration(t.longest)
	if shortest := text.Duration(t.shortest); t.Unbounded {
		reading = "at least " + shortest
	} else if shortest != reading {
		reading = shortest + " to " + reading
	}
	n := note{Title: fmt.Sprintf("Its turn in the %s %s %s", b.hopName(t.Hop), verb, reading)}
	if t.limit > 0 {
		n.Title += "; the limit is " + text.Duration(t.limit)
	}
	began := func(bound string, at time.Time, sign string) string {
		return fmt.Sprintf("began no %s than %s, when %s", bound, b.clock(at), text.Line(sign, 2*maxName))
	}
	n.Lines = []string{began("earlier", t.Earliest, t.signs.EarliestSign)}
	if !t.Latest.IsZero() {
		n.Lines = append(n.Lines, began("later", t.Latest, t.signs.LatestSign))
	}
	if t.State == result.TurnDone {
		n.Lines = append(n.Lines, "done at "+b.clock(t.End))
	}
	return n
}
