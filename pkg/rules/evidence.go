package rules

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// evidencePerKind keeps a finding to its few most telling pods, nodes and pools.
const evidencePerKind = 3

// findingsWithEvidence bounds the work for a case: each finding looks at every pod and node.
const findingsWithEvidence = 50

// candidate is a piece of evidence. A lower rank is more telling, and then a
// longer overlap. It is worded only if it is chosen.
type candidate struct {
	rank    int
	overlap time.Duration
	word    func() result.Evidence
}

func (c candidate) compare(other candidate) int {
	return cmp.Or(cmp.Compare(c.rank, other.rank), cmp.Compare(other.overlap, c.overlap))
}

func best(candidates []candidate) []result.Evidence {
	slices.SortStableFunc(candidates, candidate.compare)
	var chosen []result.Evidence
	for _, c := range candidates[:min(len(candidates), evidencePerKind)] {
		chosen = append(chosen, c.word())
	}
	return chosen
}

// evidence lists what overlapped or just preceded a finding of the operator's.
func (p *Pass) evidence(during timeline.Span) []result.Evidence {
	if len(p.result.Findings) >= findingsWithEvidence {
		return nil
	}
	if p.operator.Name != sight.MachineConfig {
		pods := append(p.eviction(during.From), best(p.troubledPods(during, nil))...)
		return append(pods, best(p.absentNodes(during, pods))...)
	}
	drains := best(p.drainingNodes(during))
	pods := best(p.troubledPods(during, drains))
	nodes := slices.Concat(drains, best(p.absentNodes(during, pods)))
	return slices.Concat(nodes[:min(len(nodes), evidencePerKind)], pods, best(p.busyPools(during)))
}

// evictionLead is how long before a finding the eviction of an operator's pod may have set it off.
const evictionLead = time.Minute

// eviction returns the last of an operator's pods to be evicted just before a moment, and
// the drain that did it, or nothing.
func (p *Pass) eviction(before time.Time) []result.Evidence {
	lead := timeline.Span{From: before.Add(-evictionLead), To: before.Add(sight.RaceWindow)}
	for i := range slices.Backward(p.timeline.Pods) {
		pod := &p.timeline.Pods[i]
		evicted := pod.Kind == recording.Evicted && lead.Contains(pod.From)
		if !evicted || !slices.Contains(p.operator.Namespaces, pod.Namespace) {
			continue
		}
		evidence := []result.Evidence{podEvidence(pod)}
		for _, node := range p.timeline.Nodes {
			if drains := node.Drains.Overlapping(sight.At(pod.From)); node.Name == pod.Node && len(drains) > 0 {
				evidence = append(evidence, nodeEvidence(node, drains[0], "Draining", "draining"))
			}
		}
		return evidence
	}
	return nil
}

// troubledPods are the operator's own, and any that holds up one of the drains.
func (p *Pass) troubledPods(during timeline.Span, drains []result.Evidence) []candidate {
	// Failed pods lie about for days, so they say least.
	order := []recording.TroubleKind{recording.CrashLoop, recording.ImagePull, recording.Unschedulable,
		recording.Terminating, recording.Failed}
	var candidates []candidate
	for i := range p.timeline.Pods {
		pod := &p.timeline.Pods[i]
		if !pod.Overlaps(during) || pod.Kind == recording.Evicted {
			continue
		}
		c := candidate{slices.Index(order, pod.Kind), pod.Intersect(during).Duration(), func() result.Evidence {
			return podEvidence(pod)
		}}
		onDrain := slices.ContainsFunc(drains, func(node result.Evidence) bool { return node.Name == pod.Node })
		switch {
		case onDrain && pod.Kind == recording.Terminating:
			c.rank = -1
		case !slices.Contains(p.operator.Namespaces, pod.Namespace) && (!onDrain || pod.Kind != recording.Failed):
			continue
		case pod.NonCritical:
			c.rank += len(order)
		}
		candidates = append(candidates, c)
	}
	return candidates
}

func podEvidence(pod *timeline.PodTrouble) result.Evidence {
	summary := "pod " + pod.Namespace + "/" + pod.Name
	if pod.Node != "" {
		summary += " on " + pod.Node
	}
	if pod.Container != "" {
		summary += ", container " + pod.Container
	}
	if pod.Kind == recording.Evicted {
		summary += ": evicted"
	} else {
		summary += ": " + pod.Reason
	}
	if pod.Kind == recording.Terminating {
		summary += " past its grace period"
	}
	if pod.Restarts > 0 {
		summary += ", " + text.Count(pod.Restarts, "restart")
	}
	if pod.LastTermination != "" {
		summary += ", last terminated as " + pod.LastTermination
	}
	return result.Evidence{
		Kind: "pod", Name: pod.Name, Namespace: pod.Namespace, Node: pod.Node, Container: pod.Container,
		Reason: pod.Reason, Restarts: pod.Restarts, LastTermination: pod.LastTermination,
		From: pod.From, To: pod.To, Summary: summary,
	}
}

// absentNodes puts first those that the pods were on, then the control plane.
func (p *Pass) absentNodes(during timeline.Span, pods []result.Evidence) []candidate {
	var candidates []candidate
	for _, node := range p.timeline.Nodes {
		i := sort.Search(len(node.Outages), func(i int) bool { return !node.Outages[i].To.Before(during.From) })
		if i == len(node.Outages) || !node.Outages[i].Overlaps(during) {
			continue
		}
		outage, rank := &node.Outages[i], 2
		if slices.ContainsFunc(pods, func(pod result.Evidence) bool { return pod.Node == node.Name }) {
			rank = 0
		} else if node.ControlPlane {
			rank = 1
		}
		c := candidate{rank: rank, overlap: outage.Intersect(during).Duration()}
		if len(candidates) >= evidencePerKind && c.compare(candidates[evidencePerKind-1]) >= 0 {
			continue // Every node of a large cluster may be down.
		}
		reason, words := "NotReady", "not Ready"
		if outage.Rebooted {
			reason, words = "Rebooting", "rebooting"
		} else if outage.Joining {
			words = "new, and not yet Ready"
		}
		c.word = func() result.Evidence { return nodeEvidence(node, outage.Span, reason, words) }
		candidates = append(candidates[:min(len(candidates), evidencePerKind)], c)
		slices.SortStableFunc(candidates, candidate.compare)
	}
	return candidates
}

// drainingNodes puts first those that were still draining at the end.
func (p *Pass) drainingNodes(during timeline.Span) []candidate {
	var candidates []candidate
	for _, node := range p.timeline.Nodes {
		for _, drain := range node.Drains.Overlapping(during) {
			rank, words := 1, "draining"
			if drain.Contains(during.To) {
				rank, words = 0, "still draining"
			}
			candidates = append(candidates, candidate{rank, drain.Intersect(during).Duration(), func() result.Evidence {
				return nodeEvidence(node, drain, "Draining", words)
			}})
		}
	}
	return candidates
}

func nodeEvidence(node *timeline.Node, span timeline.Span, reason, words string) result.Evidence {
	return result.Evidence{Kind: "node", Name: node.Name, Reason: reason, From: span.From, To: span.To,
		Summary: "node " + node.Name + ": " + words}
}

func (p *Pass) busyPools(during timeline.Span) []candidate {
	var candidates []candidate
	unsettled := func(p *recording.Pool) bool { return sight.HasWork(p) || p.Degraded.Status == recording.True }
	apart := func(_, _ *recording.Pool) bool { return false } // Each state is a stretch of its own.
	for _, pool := range p.timeline.Pools {
		states := pool.During(during).Stretches(during.To, unsettled, apart)
		if len(states) == 0 {
			continue
		}
		held, state := states[len(states)-1].Span, states[len(states)-1].Last
		e := result.Evidence{Kind: "pool", Name: pool.Name, Reason: "Updating", From: held.From, To: held.To}
		rank, says := 1, []string{"not updated"}
		if state.Machines != nil {
			says[0] = fmt.Sprintf("%d of %d machines updated", state.UpdatedMachines, *state.Machines)
		}
		if state.Paused {
			rank, e.Reason, says = 2, "Paused", append(says, "paused")
		}
		if state.Degraded.Status == recording.True || state.NodeDegraded.Status == recording.True {
			why := cmp.Or(state.NodeDegraded.Message, state.Degraded.Message, state.NodeDegraded.Reason, "no message")
			rank, e.Reason, says = 0, "Degraded", append(says, "degraded: "+text.Cut(why, 400))
		}
		e.Summary = "pool " + pool.Name + ": " + strings.Join(says, ", ")
		candidates = append(candidates, candidate{rank, held.Duration(), func() result.Evidence { return e }})
	}
	return candidates
}
