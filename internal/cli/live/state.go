package live

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/estimate"
	"github.com/upgrade-conformance/upgrade-monitor/internal/events"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/status"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/uptime"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// state is how a run stands. Its strings are printable.
type state struct {
	status.Progress
	now time.Time
	// upgrade is "" if there has been none.
	upgrade string
	// finish is "" if there is no estimate.
	finish              string
	probes              []row
	holding, aside      []result.Obstacle
	failing             []string
	excused, informing  int
	disconnectedBecause string
}

func stateOf(j *judge.Judgement) state {
	t := j.Timeline
	s := state{Progress: status.ProgressOf(j), now: t.To}
	s.holding, s.aside = status.SplitAside(events.InTheWay(j))
	if n := len(j.Upgrades); n > 0 {
		u := &j.Upgrades[n-1]
		length := text.Duration(cmp.Or(u.Finished, t.To).Sub(u.Started).Round(time.Second))
		s.upgrade = events.Hop(j, n-1) + ", " + length + " so far"
		if !u.Finished.IsZero() {
			s.upgrade = events.Hop(j, n-1) + ", finished after " + length
		}
	}
	if e := estimate.Of(j); e != nil {
		s.finish = estimate.Words(e, t.To)
	}
	for i := range j.Probes {
		s.probes = append(s.probes, probeRow(&j.Probes[i]))
	}
	// What is amiss comes first, in case the list is shortened.
	slices.SortStableFunc(s.probes, func(a, b row) int { return cmp.Compare(b.tone, a.tone) })
	for i := range j.Cases {
		c := &j.Cases[i]
		if len(c.Findings) == 0 || events.Provisional(c) {
			continue
		}
		switch {
		case c.Outcome == result.Excused:
			s.excused++
		case c.Outcome == result.Fail && c.Blocking:
			s.failing = append(s.failing, describe.Case(c))
		case c.Outcome == result.Fail:
			s.informing++
		}
	}
	for _, gap := range j.Gaps {
		if gap.Closure == string(recording.Open) {
			why := fmt.Sprintf("%ss not seen since %s: %s", gap.Kind, text.Clock(gap.From), gap.Cause)
			s.disconnectedBecause = text.Line(why, 300)
			break
		}
	}
	return s
}

func probeRow(p *result.Probe) row {
	r := row{text: text.Line(p.Name, 100) + ": " + uptime.Total(p)}
	if n := len(p.Outages); n > 0 && p.Outages[n-1].Open {
		r.text, r.tone = r.text+", and last went down at "+text.Clock(p.Outages[n-1].From), result.Inconclusive
	}
	return r
}

func (s *state) violations() string {
	return fmt.Sprintf("%d failing, %d excused, %d informing", len(s.failing), s.excused, s.informing)
}

func (s *state) operatorsDone() string {
	return fmt.Sprintf("%d of %d operators done", s.Operators.Done, s.Operators.Total)
}

// subjectsOf names the first few objects, each once.
func subjectsOf(obstacles []result.Obstacle) string {
	return text.List(describe.ObstacleNames(obstacles), 3)
}

// line is the state for a log.
func (s *state) line() string {
	var parts []string
	if s.Operators != nil {
		parts = append(parts, s.operatorsDone())
		if len(s.Operators.Updating) > 0 {
			t := s.Operators.Updating[0]
			parts = append(parts, text.Line(t.Operator, 100)+" has used "+t.Used())
		}
	}
	for _, pool := range s.Pools {
		if !pool.Pending && pool.Updated < pool.Machines {
			parts = append(parts, "pool "+text.Line(pool.Name, 100)+" "+pool.Progress(s.now))
		}
	}
	if s.finish != "" {
		parts = append(parts, "should finish "+s.finish)
	}
	if len(s.holding) > 0 {
		parts = append(parts, "in the way: "+subjectsOf(s.holding))
	}
	if len(s.aside) > 0 {
		parts = append(parts, "also wrong: "+subjectsOf(s.aside))
	}
	return strings.Join(append(parts, s.violations(), cmp.Or(s.disconnectedBecause, "connected")), "; ")
}
