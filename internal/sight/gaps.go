package sight

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// gap is a stretch in which one kind was not watched.
type gap struct {
	Span
	kind     recording.Kind
	cause    string
	closure  recording.Closure
	inferred []string
}

// blind reports whether anything may have happened to any object of the kind.
func (g *gap) blind() bool { return g.closure == recording.Open || g.closure == recording.Lost }

func (g *gap) losesHistory() bool {
	return g.blind() || g.closure == recording.PartlyInferred || g.closure == recording.Relisted
}

// gapsOf returns the chosen gaps of a kind. Each cause begins just after its gap does,
// since an event at that very moment was still seen.
func (m *Map) gapsOf(kind recording.Kind, chosen func(*gap) bool) []Cause {
	var causes []Cause
	for i := range m.gaps {
		if g := &m.gaps[i]; g.kind == kind && chosen(g) {
			words := fmt.Sprintf("%ss were not seen from %s to %s (%s)", kind, text.Clock(g.From), text.Clock(g.To), g.cause)
			causes = append(causes, Because(result.CauseGap, words).During(Span{Earlier(g.From.Add(1), g.To), g.To}))
		}
	}
	return causes
}

// addGap lets a record replace the Open one before it.
func (m *Map) addGap(record *recording.Gap, at time.Time) {
	g := gap{Span{Earlier(record.From.UTC(), at), at}, record.Kind, record.Cause, record.Closure, record.Inferred}
	if last := m.lastGap(g.kind); last >= 0 && m.gaps[last].closure == recording.Open {
		g.From = Earlier(g.From, m.gaps[last].From)
		m.gaps = slices.Delete(m.gaps, last, last+1)
	}
	m.gaps = append(m.gaps, g)
}

func (m *Map) lastGap(kind recording.Kind) int {
	for i, g := range slices.Backward(m.gaps) {
		if g.kind == kind {
			return i
		}
	}
	return -1
}

// Lost returns since when a kind is out of sight at the end, and why. The time is zero if it is in sight.
func (m *Map) Lost(kind recording.Kind) (since time.Time, why string) {
	if i := m.lastGap(kind); i >= 0 && m.gaps[i].closure == recording.Open {
		return m.gaps[i].From, m.gaps[i].cause
	}
	return time.Time{}, ""
}

// Disconnected reports whether a kind that a verdict needs is out of sight at the end.
func (m *Map) Disconnected() bool {
	return slices.ContainsFunc(m.gaps, func(g gap) bool {
		return g.closure == recording.Open && g.kind != recording.KindPod
	})
}

// Breaks lists every break in a watch, for a report.
func (m *Map) Breaks() []result.Gap {
	var all []result.Gap
	for _, g := range m.gaps {
		all = append(all, result.Gap{
			Kind: string(g.kind), From: g.From, To: g.To, Cause: g.cause, Closure: string(g.closure), Inferred: g.inferred,
		})
	}
	return all
}
