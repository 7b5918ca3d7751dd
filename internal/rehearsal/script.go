package rehearsal

import (
	"context"
	"fmt"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli/live"
	"github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// machineConfig is the one scripted operator. Its turn opens the reboot phase.
const machineConfig = "machine-config"

const (
	// boot is how long a new node, or one that reboots, is not Ready.
	boot = 3 * time.Second
	// beat lets the controllers and the operator see one state before the next.
	beat = time.Second
	tick = 250 * time.Millisecond
)

// script plays the parts of the cluster-version operator, machine-config and the machines.
// The actor's steps return no error: a failure ends the context, and the next wait returns it.
type script struct {
	*options
	policy *rules.Policy
	view   *live.View
	abort  func(error)

	cluster *cluster.Cluster
	act     *cluster.Actor
	process *operatorProcess
	status  *operatorStatus

	workers, upgrades int
}

func (s *script) say(format string, args ...any) { s.view.Say(fmt.Sprintf(format, args...)) }

func (s *script) release() string { return releaseAfter(s.upgrades) }

// bringUp starts the operator, and returns once it is Available and quiet.
func (s *script) bringUp(ctx context.Context) error {
	if err := s.startOperator(ctx); err != nil {
		return err
	}
	return s.awaitQuiet(ctx, s.quiet, 0)
}

// play ends once the acts are over, and unsettled shows that the recording has them whole.
func (s *script) play(ctx context.Context, unsettled func() string) error {
	for round := 1; round <= s.repeat; round++ {
		if s.repeat > 1 {
			s.say("round %d of %d", round, s.repeat)
		}
		if s.plays(actScaleUp) {
			if err := s.scaleUp(ctx); err != nil {
				return err
			}
		}
		if s.plays(actUpgrade) {
			if err := s.upgrade(ctx, round == s.repeat); err != nil {
				return err
			}
		}
	}
	return s.await(ctx, "the recording", s.stepTimeout, unsettled)
}

func (s *script) scaleUp(ctx context.Context) error {
	node := nodeName("worker", s.workers)
	s.workers++
	s.say("adding node %s", node)
	s.act.AddWorker(node)
	s.act.SyncPool("worker")
	if err := sleep(ctx, boot); err != nil {
		return err
	}
	s.act.SetReady(node, true)
	s.act.SyncPool("worker")
	return s.awaitQuiet(ctx, s.quiet, s.policy.ScaleUp.Settle+beat)
}

func (s *script) upgrade(ctx context.Context, last bool) error {
	s.upgrades++
	s.act.StartUpgrade(s.release())
	s.act.WaitOn(s.operator)
	s.process.stop()
	if err := s.startOperator(ctx); err != nil {
		return err
	}
	s.act.BeginRollout(machineConfig)
	if err := s.awaitQuiet(ctx, s.quiet, 0); err != nil {
		return err
	}
	s.act.BeginPoolUpdate("master")
	s.act.BeginPoolUpdate("worker")
	if err := s.updatePool(ctx, "master", poolSize); err != nil {
		return err
	}
	s.act.FinishRollout(machineConfig)
	s.act.CompleteUpgrade()
	if err := s.updatePool(ctx, "worker", s.workers); err != nil {
		return err
	}
	quiet := s.quiet
	if last {
		quiet = min(quiet, maxLastQuiet)
	}
	return s.awaitQuiet(ctx, quiet, s.policy.Upgrade.Settle+beat)
}

// startOperator returns once the operator is Available at the present release.
func (s *script) startOperator(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	s.say("starting COMMAND with RELEASE_VERSION=%s; its output goes to %s", s.release(), s.process.log.file.Name())
	if err := s.process.start(s.release()); err != nil {
		return err
	}
	return s.await(ctx, s.operator+" to be Available at "+s.release(), s.stepTimeout, func() string {
		return s.status.now().shortOf(s.release())
	})
}

func (s *script) updatePool(ctx context.Context, pool string, nodes int) error {
	for i := range nodes {
		if err := s.reboot(ctx, pool, nodeName(pool, i)); err != nil {
			return err
		}
		s.act.SyncPool(pool)
	}
	return nil
}

func (s *script) reboot(ctx context.Context, pool, node string) error {
	s.say("draining and rebooting node %s", node)
	s.act.Drain(node)
	s.act.SyncPool(pool)
	err := s.await(ctx, "node "+node+" to drain", s.stepTimeout, func() string { return pods(s.act.EvictFrom(node)) })
	if err != nil {
		return err
	}
	s.act.PowerOff(node)
	if err := sleep(ctx, boot); err != nil {
		return err
	}
	s.act.PowerOn(node)
	err = s.await(ctx, "the pods of node "+node, s.stepTimeout, func() string { return pods(s.act.StartingPods(node)) })
	if err != nil {
		return err
	}
	return sleep(ctx, beat)
}

// awaitQuiet returns once the operator is Available and not Progressing, and its status has
// been the same for quiet. It waits at least that long from now, and at least as long as atLeast.
func (s *script) awaitQuiet(ctx context.Context, quiet, atLeast time.Duration) error {
	s.say("waiting until %s has been quiet for %s", s.operator, text.Duration(quiet))
	atLeast, began := max(atLeast, quiet), time.Now()
	return s.await(ctx, s.operator+" to be quiet", atLeast+s.stepTimeout, func() string {
		state := s.status.now()
		switch short := state.shortOf(s.release()); {
		case short != "":
			return short
		case state.progressing == cluster.True:
			return "it is still Progressing"
		case time.Since(began) < atLeast || s.status.unchangedFor() < quiet:
			return "its conditions keep changing"
		}
		return ""
	})
}

// await polls until nothing is outstanding.
func (s *script) await(ctx context.Context, what string, timeout time.Duration, outstanding func() string) error {
	for deadline := time.Now().Add(timeout); ; {
		left := outstanding()
		if left == "" || ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if time.Now().After(deadline) {
			return setback{why: fmt.Sprintf("waited %s for %s, but %s (see --step-timeout)", text.Duration(timeout), what, left)}
		}
		if err := sleep(ctx, tick); err != nil {
			return err
		}
	}
}

func pods(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "that is held up by pod " + text.List(names, 3)
}

func nodeName(pool string, index int) string { return fmt.Sprintf("%s-%d", pool, index) }

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
