package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
)

// ErrUnwritable ends Follow when the recording fails. Finish gives the cause.
var ErrUnwritable = errors.New("the recording can no longer be written")

// Stop says why a run may stop.
type Stop struct {
	Reason string
	// CaughtUp is set if every kind has just been listed, so that Finish need not.
	CaughtUp bool
}

// Follow judges the recording again and again as it grows, and shows each
// judgement with what is still awaited. It returns once nothing is, even after a
// fresh list of every kind. If ctx ends first, the error wraps its cause and says
// what was awaited.
func (s *Session) Follow(ctx context.Context, goal Goal, show func(j *judge.Judgement, awaited string)) (Stop, error) {
	const tick = 200 * time.Millisecond
	progress := progress{Goal: goal}
	var last pace
	var d decision
	decide := func() *judge.Judgement {
		began, rec := time.Now(), s.log.Recording()
		j := s.judge.EvaluateAt(rec, s.recorder.Now())
		last = pace{events: len(rec.Events), at: time.Now(), cost: time.Since(began)}
		d = progress.decide(j)
		show(j, d.awaited)
		return j
	}
	for {
		if last.due(time.Now(), s.log.Recording().Events, progress.outdated(s.recorder.Now())) {
			j := decide()
			if d.abandoned && j.Timeline.Sight.Disconnected() {
				return Stop{Reason: d.reason}, nil
			}
			if d.awaited == "" && s.recorder.CatchUp(ctx) == nil {
				decide()
				if d.awaited == "" {
					return Stop{Reason: d.reason, CaughtUp: true}, nil
				}
			}
		}
		select {
		case <-ctx.Done():
			return Stop{}, fmt.Errorf("waiting for %s: %w", cmp.Or(d.awaited, awaitServer), context.Cause(ctx))
		case <-s.log.Failed():
			return Stop{}, ErrUnwritable
		case <-time.After(tick):
		}
	}
}
