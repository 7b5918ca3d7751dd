package session

import (
	"context"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster"
)

// budgetTimeout bounds the list of budgets, which holds up COMMAND and is optional.
const budgetTimeout = 10 * time.Second

// Look takes a snapshot of a cluster. It waits for the cluster as Start does.
func Look(
	ctx context.Context, opts cluster.Options, timeout time.Duration, waiting func(error),
) (*recording.Recording, error) {
	var rec *recording.Recording
	err := awaitCluster(ctx, timeout, waiting, func(ctx context.Context) (err error) {
		rec, err = cluster.Look(ctx, opts)
		return err
	})
	return rec, err
}

// Preflight judges a session that has just started, together with the budgets
// that can never allow an eviction.
func (s *Session) Preflight(ctx context.Context) *judge.Judgement {
	ctx, cancel := context.WithTimeout(ctx, budgetTimeout)
	defer cancel()
	budgets := s.recorder.StrictBudgets(ctx)
	rec := s.log.Recording()
	rec.Events = append(rec.Events, budgets...) // The log's slice is clipped, so this copies it.
	return s.judge.EvaluateAt(rec, s.recorder.Now())
}
