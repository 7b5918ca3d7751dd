package status

import (
	"fmt"
	"slices"
	"time"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Unchecked is a kind of object that was not seen, or not all of it, or not to the end.
type Unchecked struct {
	Kind recording.Kind `json:"kind"`
	Why  string         `json:"why"`
	// Needed is set if there can be no all-clear without it.
	Needed bool `json:"needed,omitzero"`
	// Remedy says what to save or to grant.
	Remedy string `json:"remedy,omitempty"`
}

// resources are what oc and RBAC call the kinds.
var resources = map[recording.Kind]string{
	recording.KindClusterVersion: "clusterversion",
	recording.KindOperator:       "clusteroperators",
	recording.KindPool:           "machineconfigpools,infrastructure",
	recording.KindNode:           "nodes",
	recording.KindBudget:         "poddisruptionbudgets --all-namespaces",
}

func (g *Gate) unchecked(t *timeline.Timeline) []Unchecked {
	var all []Unchecked
	// check is told whether any of the kind were seen, and what shows that some were not.
	check := func(kind recording.Kind, present bool, lacking string) {
		watched, why := t.Sight.Watched(kind)
		lost, cause := t.Sight.Lost(kind)
		switch {
		case !lost.IsZero():
			why = "not seen since " + date(lost) + ": " + cause
		case why != "" && !watched:
		case !present:
			why = "not in the input"
		case !t.Sight.Shows(sight.WholeStatus):
			why = "a log shows only those that changed"
		case len(t.Sight.Missing) > 0:
			why = "the input lacks some of its events"
		case lacking != "":
			why = lacking
		default:
			return
		}
		remedy := "Save them with `oc get " + resources[kind] + " -o yaml`, or run status with permission to list them."
		all = append(all, Unchecked{kind, why, true, remedy})
	}
	check(recording.KindClusterVersion, t.Version != nil, lackingConditions(t))
	check(recording.KindOperator, len(t.Operators) > 0, lackingOperators(t))
	if !t.Cluster.Hosted() {
		check(recording.KindPool, len(t.Pools) > 0, lackingPools(t))
	}
	nodesListed, _ := t.Sight.Watched(recording.KindNode)
	check(recording.KindNode, len(t.Nodes) > 0 || nodesListed, lackingNodes(t))

	// During an upgrade a budget counts only where there is a drain, and there a run
	// that reads pods reads budgets too, or says why not.
	draining := slices.ContainsFunc(t.Nodes, func(n *timeline.Node) bool { return n.Last() != nil && n.Last().Draining })
	budgets, _ := t.Sight.Watched(recording.KindBudget)
	pods, whyNot := t.Sight.Watched(recording.KindPod)
	if PhaseOf(t) != Upgrading {
		check(recording.KindBudget, budgets, "")
		all = append(all, g.undecidedBudgets(t)...)
	} else if draining {
		check(recording.KindBudget, budgets || pods && t.Sight.Shows(sight.Changes), "")
	}
	if whyNot != "" {
		all = append(all, Unchecked{Kind: recording.KindPod, Why: whyNot})
	}
	return append(all, Unchecked{Kind: "Alert", Why: "never read; `oc adm upgrade recommend` lists critical ones"})
}

// undecidedBudgets has those that would stop a drain if they share a pod, unless that risk is accepted.
func (g *Gate) undecidedBudgets(t *timeline.Timeline) []Unchecked {
	var undecided []string
	for _, b := range t.Sight.Budgets {
		if b.MayOverlap != "" && !g.accepts(budgetID(b.Key())) && !g.accepts(budgetID(b.Namespace+"/"+b.MayOverlap)) {
			undecided = append(undecided, b.Key())
		}
	}
	if len(undecided) == 0 || isSingleNode(t) {
		return nil
	}
	why := "budgets " + text.List(undecided, nodesNamed) + " may share a pod, which could then never be evicted"
	return []Unchecked{{recording.KindPod, why, true, "Run status on saved files that include " +
		"`oc get pods --all-namespaces -o yaml`, or take the risk with --accept budget/NAMESPACE/NAME."}}
}

func budgetID(key string) string { return string(result.ObstacleBudget) + "/" + key }

// isSingleNode reports whether the cluster is one that is never drained.
func isSingleNode(t *timeline.Timeline) bool {
	return t.Cluster.Topology == string(configv1.SingleReplicaTopologyMode)
}

func lackingConditions(t *timeline.Timeline) string {
	if t.Version != nil && t.Version.Progressing.Status == "" && t.Version.Failing.Status == "" {
		return "it has no conditions"
	}
	return ""
}

func lackingOperators(t *timeline.Timeline) string {
	if absent := t.Sight.AbsentOperators(); len(absent) > 0 {
		return "the input lacks " + text.List(absent, nodesNamed)
	}
	if len(t.Operators) == 1 {
		return "the input has only " + t.Operators[0].Name
	}
	return ""
}

func lackingPools(t *timeline.Timeline) string {
	for _, n := range t.Nodes {
		if n.Last() != nil && n.Pool != "" && t.Sight.Pools[n.Pool] == nil {
			return "the input lacks " + n.Pool + ", which is that of node " + n.Name
		}
	}
	for _, p := range t.Pools {
		if last := p.Last(); last != nil && last.Machines == nil && last.Updated.Status == "" {
			return p.Name + " has no status"
		}
	}
	onControlPlane := func(n *timeline.Node) bool { return n.ControlPlane }
	if t.Sight.Pools["master"] == nil && !slices.ContainsFunc(t.Nodes, onControlPlane) {
		return "the input lacks master, and its nodes"
	}
	return ""
}

func lackingNodes(t *timeline.Timeline) string {
	seen, counted := 0, 0
	for _, n := range t.Nodes {
		if n.Last() == nil {
			continue
		}
		if n.Last().Created.Sub(t.To) > time.Hour {
			return "node " + n.Name + " is newer than the rest of the input"
		}
		seen++
	}
	for _, p := range t.Pools {
		counted += sight.Machines(p.Last())
	}
	if seen >= counted {
		return ""
	}
	return fmt.Sprintf("the input has %d, and the pools count %d", seen, counted)
}

// passingBudgets has a note of those that refuse an eviction, but not yet for long enough to be obstacles.
func passingBudgets(t *timeline.Timeline, obstacles []result.Obstacle) []string {
	named := map[string]bool{}
	for i := range obstacles {
		named[obstacles[i].ID()] = true
	}
	var passing []string
	for _, b := range t.Sight.Budgets {
		if !named[budgetID(b.Key())] && b.MayOverlap == "" {
			passing = append(passing, b.Key())
		}
	}
	if len(passing) == 0 || t.UnderWay() != nil || isSingleNode(t) {
		return nil
	}
	return []string{"These budgets have only just reached their limit, as after any eviction: " +
		text.List(passing, nodesNamed) + ". Look again in two minutes."}
}
