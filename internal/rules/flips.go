package rules

import (
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// flips finds where Progressing turned True inside the windows and outside the
// operator's own rollout. context says what was going on at a flip.
func (s subject) flips(o *timeline.Operator, windows []timeline.Span, context func(*timeline.Run) string) result.Case {
	var c result.Case
	widest, sure := o.Rollouts()
	for i := range o.Progressing.Runs {
		run := &o.Progressing.Runs[i]
		switch {
		case run.Initial || !timeline.AnyContains(windows, run.From) || timeline.AnyContains(sure, run.From):
		case timeline.AnyContains(widest, run.From):
			c.Unseen = "it went Progressing at " + text.Clock(run.From) + ", and too little was seen to tell whether that was its own rollout"
		default:
			f := s.runFinding(&o.Progressing, run)
			f.Context = context(run)
			// While its cause lasts, a flip has had no chance to clear.
			f.Open = f.Open && !timeline.AnyContains(windows, s.To)
			c.Findings = append(c.Findings, f)
		}
	}
	for _, window := range windows {
		if c.Unseen == "" {
			c.Unseen = doubtIn(&o.Progressing, window.Minus(sure))
		}
	}
	return c
}
