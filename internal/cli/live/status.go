package live

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const (
	maxTurnRows = 8
	barWidth    = 20
)

// status is the state of a run, as printable text and numbers.
type status struct {
	// upgrade is "" if there has been none.
	upgrade     string
	done, total int
	// running has the operator nearest to its limit first.
	running             []runningTurn
	failing             []string
	excused, informing  int
	disconnectedBecause string
}

type runningTurn struct {
	operator string
	// used is the longest reading, so that an overrun comes as no surprise.
	used, limit time.Duration
}

func (t runningTurn) share() float64 { return float64(t.used) / float64(max(t.limit, 1)) }

func statusOf(j *judge.Judgement) status {
	var s status
	t := j.Timeline
	if u := t.LastUpgrade(); u != nil {
		s.upgrade = text.Line(fmt.Sprintf("%s to %s, %s so far", u.FromVersion, u.ToVersion, text.Duration(t.To.Sub(u.Opened).Round(time.Second))), 200)
		for _, o := range t.Operators {
			turn := o.TurnIn(u)
			if turn == nil {
				continue
			}
			switch s.total++; turn.State {
			case timeline.Done:
				s.done++
			case timeline.Running:
				s.running = append(s.running, runningTurn{text.Line(o.Name, 100), turn.Longest.Round(time.Second), j.Policy.Limit(o.Name)})
			default:
			}
		}
	}
	slices.SortStableFunc(s.running, func(a, b runningTurn) int { return cmp.Compare(b.share(), a.share()) })
	for i := range j.Cases {
		switch c := &j.Cases[i]; {
		case len(c.Findings) == 0 || provisional(c):
		case c.Outcome == result.Excused:
			s.excused++
		case c.Outcome == result.Fail && c.Blocking:
			s.failing = append(s.failing, describe.Case(c))
		case c.Outcome == result.Fail:
			s.informing++
		}
	}
	for _, gap := range t.Gaps {
		if gap.Closure == recording.Open {
			s.disconnectedBecause = text.Line(fmt.Sprintf("%ss not seen since %s: %s", gap.Kind, text.Clock(gap.From), gap.Cause), 300)
			break
		}
	}
	return s
}

func (s status) violations() string {
	return fmt.Sprintf("%d failing, %d excused, %d informing", len(s.failing), s.excused, s.informing)
}

// line is the status for a log.
func (s status) line() string {
	var parts []string
	if s.upgrade != "" {
		parts = append(parts, fmt.Sprintf("%d of %d operators done", s.done, s.total))
	}
	if len(s.running) > 0 {
		t := s.running[0]
		parts = append(parts, fmt.Sprintf("%s has used %s of %s", t.operator, text.Duration(t.used), text.Duration(t.limit)))
	}
	return strings.Join(append(parts, s.violations(), cmp.Or(s.disconnectedBecause, "connected")), "; ")
}

// panel is the status for a terminal, in at most height rows.
func (s status) panel(awaited string, height int) []row {
	rows := []row{{}}
	if s.upgrade != "" {
		rows = append(rows, row{fmt.Sprintf("Upgrade     %s; %d of %d operators done", s.upgrade, s.done, s.total), result.Skip})
	}
	rows = append(rows, row{text: "Waiting for " + text.Line(awaited, 500)})
	shown := s.running[:max(min(len(s.running), maxTurnRows, height-6), 0)]
	width := 0
	for _, t := range shown {
		width = max(width, len(t.operator))
	}
	for _, t := range shown {
		filled := min(int(t.share()*barWidth), barWidth)
		r := row{text: fmt.Sprintf("  %-*s [%s%s] %s of %s", width, t.operator,
			strings.Repeat("#", filled), strings.Repeat(".", barWidth-filled), text.Duration(t.used), text.Duration(t.limit))}
		if t.share() > 0.8 {
			r.tone = result.Inconclusive
		}
		rows = append(rows, r)
	}
	if more := len(s.running) - len(shown); more > 0 {
		rows = append(rows, row{text: fmt.Sprintf("  and %d more", more)})
	}
	violations := row{text: "Violations  " + s.violations()}
	if len(s.failing) > 0 {
		violations = row{violations.text + ": " + text.List(s.failing, 6), result.Fail}
	}
	connection := row{text: "Connection  ok"}
	if s.disconnectedBecause != "" {
		connection = row{"Connection  retrying; " + s.disconnectedBecause, result.Inconclusive}
	}
	rows = append(rows, violations, connection)
	return rows[max(len(rows)-max(height, 0), 0):]
}
