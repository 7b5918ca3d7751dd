package timeline

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// Gap is a stretch in which one kind was not watched.
type Gap struct {
	Span
	Kind     recording.Kind
	Cause    string
	Closure  recording.Closure
	Inferred []string
}

// Blind reports whether anything may have happened to any object of the kind.
func (g *Gap) Blind() bool { return g.Closure == recording.Open || g.Closure == recording.Lost }

func (g *Gap) words() string {
	return fmt.Sprintf("%ss were not seen from %s to %s (%s)", g.Kind, text.Clock(g.From), text.Clock(g.To), g.Cause)
}

// closures runs from the most reassuring way to close a gap to the least.
var closures = []recording.Closure{
	recording.Unchanged, recording.Resumed, recording.Walked, recording.Relisted, recording.PartlyInferred,
}

// addGap lets a record replace the Open one before it. A server that is coming
// up may answer lists before watches, which makes a chain of gaps: those are one.
func (f *folded) addGap(g *recording.Gap, at time.Time) {
	gap := Gap{Span{earlier(g.From.UTC(), at), at}, g.Kind, g.Cause, g.Closure, g.Inferred}
	last := f.lastGap(g.Kind)
	if last >= 0 && f.gaps[last].Closure == recording.Open {
		gap.From = earlier(gap.From, f.gaps[last].From)
		f.gaps = slices.Delete(f.gaps, last, last+1)
		last = f.lastGap(g.Kind)
	}
	followsOn := last >= 0 && !gap.Blind() && !f.gaps[last].Blind() && !gap.From.After(f.gaps[last].To)
	if !followsOn || gap.Duration() > chainedWithin {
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

// OpenGap returns the gap in which a kind still is at the end, or nil.
func (t *Timeline) OpenGap(kind recording.Kind) *Gap {
	if i := slices.IndexFunc(t.Gaps, func(g Gap) bool { return g.Kind == kind && g.Closure == recording.Open }); i >= 0 {
		return &t.Gaps[i]
	}
	return nil
}
