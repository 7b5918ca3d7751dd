package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// flips finds where Progressing turned True inside the windows and outside the
// operator's own rollout. Lost history can blur the windows: a flip that is in
// the widest reading of them, but not in the sure one, is in doubt. context says
// what was going on at a flip.
func (s subject) flips(o *timeline.Operator, widest, sure []timeline.Span, context func(*timeline.Run) string) result.Case {
	var c result.Case
	maybeOwn, own := o.Rollouts()
	maybeOwn = append(maybeOwn, s.Unplaced()...)
	for i := range o.Progressing.Runs {
		run := &o.Progressing.Runs[i]
		// Across lost history, things are dated by timestamps with whole seconds.
		when := timeline.Span{From: run.From, To: run.From}
		if s.InferredAt(run.From) {
			when = timeline.Span{From: run.From.Add(-time.Second), To: run.From.Add(time.Second)}
		}
		switch {
		case run.Initial || !slices.ContainsFunc(widest, when.Overlaps) || len(when.Minus(own)) == 0:
		case len(when.Minus(sure)) > 0 || slices.ContainsFunc(maybeOwn, when.Overlaps):
			c.Unseen = "it went Progressing at " + text.Clock(run.From) + ", and too little was seen to tell what the cluster was doing then"
		default:
			f := s.runFinding(&o.Progressing, run)
			f.Context = context(run)
			// While its cause lasts, a flip has had no chance to clear.
			f.Open = f.Open && !timeline.AnyContains(widest, s.To)
			c.Findings = append(c.Findings, f)
			c.Unseen = cmp.Or(c.Unseen, doubtOf(&o.Progressing, run))
		}
	}
	if c.Unseen == "" && len(o.Progressing.Doubts) > 0 {
		c.Unseen = doubtIn(&o.Progressing, timeline.Without(widest, own))
	}
	return c
}
