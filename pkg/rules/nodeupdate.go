package rules

import (
	"fmt"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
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
	nodes, pools := p.machineWork()
	if len(nodes)+len(pools) == 0 {
		p.skipIfQuiet("no node was seen to be updated")
	}
	for _, n := range nodes {
		took, limit := seconds(n.TotalSeconds), p.policy.NodeUpdate.Node
		if !p.workedOver(took, n.Open, limit) {
			continue
		}
		p.Report(result.Finding{
			From: n.From, To: n.To, Open: n.Open,
			Message: fmt.Sprintf("node %s %s %s, over the limit of %s",
				n.Name, tookOrNotDone(n.Open), text.Duration(took), text.Duration(limit)),
			Context: fmt.Sprintf("it drained for %s, and was down for %s",
				text.Duration(seconds(n.DrainSeconds)), text.Duration(seconds(n.DownSeconds))),
		})
	}
	for _, pool := range pools {
		limit := p.policy.NodeUpdate.Pool
		if !p.workedOver(pool.Duration(), pool.Open, limit) {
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

func tookOrNotDone(open bool) string {
	if open {
		return "was not done after"
	}
	return "took"
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
