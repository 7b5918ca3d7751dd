package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var nodeUpdate = Rule{
	Name:     "node-update",
	Sentence: "nodes and pools should be updated within the time limit",
	Level:    Informing,
	describe: func(p *Policy) string {
		return fmt.Sprintf("One case for the whole run. A node's update takes longer than %s, or a pool that is not "+
			"paused still has work %s after the ClusterVersion is Completed or the pool is unpaused.",
			text.Duration(p.NodeUpdate.Node), text.Duration(p.NodeUpdate.Pool))
	},
	Remedy: "For a long drain, see the obstacles for a budget or a pod. For a long reboot, see the node's journal. " +
		"For a large pool, raise its maxUnavailable.",
	wholeRun: true,
	Check:    checkNodeUpdate,
}

func checkNodeUpdate(p *Pass) {
	t := p.timeline
	nodes := slices.DeleteFunc(t.NodeWork(), func(w timeline.NodeWork) bool { return w.When.Meets(t.Judged) != sight.Yes })
	pools := t.PoolsAfterCompleted()
	if len(nodes)+len(pools) == 0 {
		p.Skip("no node was seen to be updated")
		return
	}
	p.needsKind(recording.KindNode)
	if !t.Cluster.Hosted() {
		p.needsKind(recording.KindPool)
	}
	for _, n := range nodes {
		limit := p.policy.NodeUpdate.Node
		if !p.workedOver(n.When, limit, "node "+n.Name) {
			continue
		}
		p.Report(result.Finding{
			From: n.From, To: n.To, Open: n.Open,
			Message: fmt.Sprintf("node %s %s %s, over the limit of %s",
				n.Name, tookOrNotDone(n.Open), text.Duration(n.When.Sure.Longest()), text.Duration(limit)),
			Context: fmt.Sprintf("it drained for %s, and was down for %s",
				text.Duration(seconds(n.DrainSeconds)), text.Duration(seconds(n.DownSeconds))),
		})
	}
	for _, pool := range pools {
		limit := p.policy.NodeUpdate.Pool
		if !p.workedOver(pool.When, limit, "pool "+pool.Name) {
			continue
		}
		verb := "finished"
		if pool.Open {
			verb = "was still not done"
		}
		p.Report(result.Finding{
			From: pool.From, To: pool.To, Open: pool.Open,
			Message: fmt.Sprintf("pool %s %s %s after the control plane, over the limit of %s",
				pool.Name, verb, text.Duration(pool.Duration()), text.Duration(limit)),
		})
	}
}

func (p *Pass) workedOver(work sight.Set, limit time.Duration, who string) bool {
	return p.surely(work.LongerThan(limit), func() sight.Cause {
		return sight.Because(result.CauseCloseCall, "the input does not show just how long "+who+" took")
	})
}

func tookOrNotDone(open bool) string {
	if open {
		return "was not done after"
	}
	return "took"
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
