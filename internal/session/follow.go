package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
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
	var pace pace
	var d decision
	decide := func() *judge.Judgement {
		began, rec := time.Now(), s.log.Recording()
		j := s.judge.EvaluateAt(rec, s.recorder.Now())
		pace.judged(rec.Events, time.Since(began))
		d = progress.decide(j)
		show(j, d.awaited)
		return j
	}
	for {
		if pace.due(s.log.Recording().Events) {
			j := decide()
			if d.abandoned && disconnected(j.Timeline) {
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

// pace spaces judgements out, so that however large the recording, judging it
// takes a small share of a core.
type pace struct {
	// events, at and cost describe the last judgement.
	events int
	at     time.Time
	cost   time.Duration
}

func (p *pace) judged(events []recording.Event, cost time.Duration) {
	*p = pace{events: len(events), at: time.Now(), cost: min(cost, 30*time.Millisecond)}
}

func (p *pace) due(events []recording.Event) bool {
	idle := time.Since(p.at)
	if slices.ContainsFunc(events[p.events:], isNews) {
		return idle > 100*p.cost
	}
	return idle > max(time.Second/2, 300*p.cost)
}

// isNews is false for what is frequent, and seldom changes a verdict at once.
func isNews(e recording.Event) bool { return e.Node == nil && e.Type != recording.Heartbeat }
