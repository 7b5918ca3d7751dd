package estimate

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// usualTurns are the operators that set their stages' lengths, as four upgrades of 4.18 and
// 4.20 in OpenShift's CI show them. machine-config's is an assumption, and covers only the
// time until it gives the pools their work.
var usualTurns = map[string]time.Duration{
	"config-operator": 20 * time.Second, "etcd": 6 * time.Minute, "kube-apiserver": 11 * time.Minute,
	"kube-controller-manager": 5 * time.Minute, "kube-scheduler": 5 * time.Minute,
	"cloud-controller-manager": 160 * time.Second, "machine-api": 3 * time.Minute, "baremetal": 20 * time.Second,
	"authentication": 4 * time.Minute, "monitoring": 4 * time.Minute, "openshift-apiserver": 7 * time.Minute,
	"olm": 150 * time.Second, "dns": 210 * time.Second, "network": 8 * time.Minute, sight.MachineConfig: 2 * time.Minute,
}

const (
	usualTurn = time.Minute
	// usualNode is an assumption, which the first node to be updated replaces.
	usualNode = 5 * time.Minute
	// priorWeight is how much usual work must be done before this upgrade's own pace counts for half.
	priorWeight = 15 * time.Minute
	// upgradesRecalled is how many earlier upgrades are gone by.
	upgradesRecalled = 5
	// heldUp is how many times the usual length an earlier upgrade may have taken. One
	// that took longer was waiting for a person, and says nothing of the cluster's pace.
	heldUp = 6
)

// stage is the operators that are updated side by side.
type stage struct {
	// usual is the length of its slowest operator, and unfinished that of the slowest which is not done.
	usual, unfinished time.Duration
	// began is zero if it has not, or if that was not seen.
	began         time.Time
	running       bool
	machineConfig bool
}

func stagesOf(t *timeline.Timeline, u *timeline.Upgrade) []*stage {
	counted := []result.TurnState{result.TurnWaiting, result.TurnRunning, result.TurnDone}
	byIndex := map[int]*stage{}
	for _, o := range t.Operators {
		turn := o.TurnIn(u)
		if turn == nil || !slices.Contains(counted, turn.State) || neverLeft(o, u) {
			continue
		}
		s := cmp.Or(byIndex[o.Stage], &stage{})
		byIndex[o.Stage] = s
		usual := cmp.Or(usualTurns[o.Name], usualTurn)
		s.usual, s.machineConfig = max(s.usual, usual), s.machineConfig || o.Name == sight.MachineConfig
		if turn.State != result.TurnDone && u.Completed.IsZero() {
			s.unfinished = max(s.unfinished, usual)
		}
		s.running = s.running || turn.State == result.TurnRunning
		wasSeen := t.Sight.Shows(sight.Changes) && !turn.Earliest.Before(t.From) && !turn.Blurred
		if turn.State != result.TurnWaiting && wasSeen {
			s.began = sight.Later(s.began, turn.Earliest)
		}
	}
	var stages []*stage
	for _, i := range slices.Sorted(maps.Keys(byIndex)) {
		stages = append(stages, byIndex[i])
	}
	return stages
}

// neverLeft reports whether the operator was still at the release that a rollback returns to.
func neverLeft(o *timeline.Operator, u *timeline.Upgrade) bool {
	if o == nil || u.SameVersion() || !u.Replaces(u.ToVersion) {
		return false
	}
	before := o.History.At(u.Opened)
	return before != nil && before.Version(sight.OwnVersion) == u.ToVersion && before.Progressing.Status != recording.True
}

func planOf(t *timeline.Timeline, u *timeline.Upgrade) plan {
	stages, pools := stagesOf(t, u), poolsOf(t, u)
	earlier, samples := earlierPace(t, stages)
	pace := paceOf(t, u, stages, earlier)
	if neverLeft(t.Operator(sight.MachineConfig), u) {
		pools = slices.DeleteFunc(pools, func(p pool) bool { return p.pending })
	}
	p := plan{pools: pools}
	nodesBegun := slices.ContainsFunc(pools, func(p pool) bool { return !p.pending })
	for _, s := range stages {
		if s.unfinished == 0 || s.machineConfig && nodesBegun {
			continue
		}
		w := work{typical: scaled(s.unfinished, pace), samples: samples}
		if !s.began.IsZero() {
			w.elapsed = t.To.Sub(s.began)
		} else if s.running {
			w.elapsed = min(w.typical/2, t.To.Sub(u.Opened))
		}
		p.stages = append(p.stages, w)
	}
	// A reboot takes what the machine makes it take, so it follows the operators' pace only in part.
	timeNodes(p.pools, work{typical: scaled(usualNode, math.Sqrt(earlier*pace)), samples: samples})
	return p
}

// earlierPace is how many times the usual length the cluster's last upgrades took, and how many those are.
func earlierPace(t *timeline.Timeline, stages []*stage) (pace float64, samples int) {
	var usual time.Duration
	for _, s := range stages {
		usual += s.usual
	}
	for _, n := range t.Nodes {
		if n.ControlPlane && n.Last() != nil {
			usual += usualNode
		}
	}
	lengths := slices.DeleteFunc(earlierUpgrades(t.Version), func(d time.Duration) bool { return d > heldUp*usual })
	if len(lengths) == 0 || usual == 0 {
		return 1, 0
	}
	return float64(median(lengths)) / float64(usual), len(lengths)
}

// earlierUpgrades returns how long the control plane took in the last upgrades that ran from one
// whole release to another. The oldest entry is the installation.
func earlierUpgrades(v *recording.ClusterVersion) []time.Duration {
	var lengths []time.Duration
	for i := 1; v != nil && i+1 < len(v.History) && len(lengths) < upgradesRecalled; i++ {
		entry, before := v.History[i], v.History[i+1]
		whole := entry.Completed && before.Completed && entry.Version != before.Version
		if whole && !entry.Started.IsZero() && entry.Ended.After(entry.Started) {
			lengths = append(lengths, entry.Ended.Sub(entry.Started))
		}
	}
	return lengths
}

// paceOf is how many times their usual lengths the stages take: a geometric mean of the earlier pace and of
// this upgrade's stages, by their weight. Stages whose edges were not seen are measured together.
func paceOf(t *timeline.Timeline, u *timeline.Upgrade, stages []*stage, earlier float64) float64 {
	weight, sum := priorWeight.Seconds(), priorWeight.Seconds()*math.Log(earlier)
	measure := func(took, usual time.Duration) {
		if took > 0 && usual > 0 {
			weight, sum = weight+usual.Seconds(), sum+usual.Seconds()*math.Log(float64(took)/float64(usual))
		}
	}
	from, usual := u.Opened, time.Duration(0)
	for _, s := range stages {
		if !s.began.IsZero() {
			measure(s.began.Sub(from), usual)
			from, usual = s.began, 0
		}
		if s.unfinished > 0 && s.began.IsZero() && !s.machineConfig {
			measure(t.To.Sub(from), usual+s.usual/2)
		}
		if s.unfinished > 0 {
			break
		}
		usual += s.usual
	}
	return math.Exp(sum / weight)
}
