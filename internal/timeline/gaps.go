package timeline

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Gap is a stretch in which one kind was not watched.
type Gap struct {
	Span
	Kind     recording.Kind
	Cause    string
	Closure  recording.Closure
	Inferred []string

	// noticed is when an Open gap was recorded. A quiet kind's From lies well before.
	noticed time.Time
}

// Blind reports whether anything may have happened to any object of the kind.
func (g *Gap) Blind() bool { return g.Closure == recording.Open || g.Closure == recording.Lost }

// closures runs from the most reassuring way to close a gap to the least.
var closures = []recording.Closure{recording.Unchanged, recording.Resumed, recording.Walked, recording.Relisted, recording.PartlyInferred}

// addGap lets a record replace the Open one before it. A server that is coming
// up may answer lists before watches, which makes a chain of gaps: those are one.
func (f *folded) addGap(g *recording.Gap, at time.Time) {
	gap := Gap{Span{earlier(g.From.UTC(), at), at}, g.Kind, g.Cause, g.Closure, g.Inferred, at}
	last := f.lastGap(g.Kind)
	if last >= 0 && f.gaps[last].Closure == recording.Open {
		gap.From = earlier(gap.From, f.gaps[last].From)
		f.gaps = slices.Delete(f.gaps, last, last+1)
		last = f.lastGap(g.Kind)
	}
	if last < 0 || gap.Blind() || f.gaps[last].Blind() || gap.From.After(f.gaps[last].To) || gap.Duration() > chainedWithin {
		f.gaps = append(f.gaps, gap)
		return
	}
	chain := &f.gaps[last]
	chain.To = gap.To
	chain.Inferred = slices.Compact(slices.Sorted(slices.Values(slices.Concat(chain.Inferred, gap.Inferred))))
	if slices.Index(closures, gap.Closure) > slices.Index(closures, chain.Closure) {
		chain.Closure = gap.Closure
	}
}

// chainedWithin tells a further try at one outage from the next outage of a
// quiet kind, which also begins where the last gap ended.
const chainedWithin = 15 * time.Second

func (f *folded) lastGap(kind recording.Kind) int {
	for i, gap := range slices.Backward(f.gaps) {
		if gap.Kind == kind {
			return i
		}
	}
	return -1
}

// BlindGaps returns the blind gaps of a kind.
func (t *Timeline) BlindGaps(kind recording.Kind) []Gap {
	var gaps []Gap
	for _, g := range t.Gaps {
		if g.Kind == kind && g.Blind() {
			gaps = append(gaps, g)
		}
	}
	return gaps
}

// OpenGap returns the gap in which a kind still is at the end, or nil.
func (t *Timeline) OpenGap(kind recording.Kind) *Gap {
	if i := slices.IndexFunc(t.Gaps, func(g Gap) bool { return g.Kind == kind && g.Closure == recording.Open }); i >= 0 {
		return &t.Gaps[i]
	}
	return nil
}

// Unplaced returns the stretches in which it is not known how far an upgrade had
// got, because the ClusterVersion or the pools were never seen again.
func (t *Timeline) Unplaced() []Span {
	var spans []Span
	if gap := t.OpenGap(recording.KindClusterVersion); gap != nil {
		spans = append(spans, Span{gap.noticed, gap.To})
	}
	// Pools decide only when a Completed upgrade is finished.
	if gap, u := t.OpenGap(recording.KindPool), t.LastUpgrade(); gap != nil && u != nil && !u.Completed.IsZero() {
		spans = append(spans, Span{later(gap.noticed, u.Completed), gap.To})
	}
	return spans
}

// lostHistory reports whether an operator or the ClusterVersion may have changed unseen in s.
func (t *Timeline) lostHistory(s Span) bool {
	return slices.ContainsFunc(t.Gaps, func(g Gap) bool {
		return (g.Kind == recording.KindOperator || g.Kind == recording.KindClusterVersion) &&
			(g.Blind() || g.Closure == recording.PartlyInferred) && g.Overlaps(s)
	})
}

// InferredAt reports whether some object's history was lost around that time.
func (t *Timeline) InferredAt(at time.Time) bool {
	return slices.ContainsFunc(t.Gaps, func(g Gap) bool { return len(g.Inferred) > 0 && g.Contains(at) })
}
