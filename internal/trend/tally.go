package trend

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// How many of the commonest are listed.
const (
	reasonsListed   = 3
	obstaclesListed = 20
)

// Tally is what a set of runs shows. Its tags are the keys of the JSON output.
type Tally struct {
	Runs     int       `json:"runs"`
	From     time.Time `json:"from,omitzero"`
	To       time.Time `json:"to,omitzero"`
	Verdicts Verdicts  `json:"verdicts"`
	Upgrades Upgrades  `json:"upgrades"`
	// SlowestNodes has each run's longest node update.
	SlowestNodes Durations    `json:"slowestNodes"`
	Probes       []ProbeTally `json:"probes,omitempty"`
	// Operators are those that failed a blocking case, most often first.
	Operators []OperatorTally `json:"operators"`
	// Cases has first those that failed most, blocking before informing.
	Cases []CaseTally `json:"cases"`
	// Turns has first the operators that come nearest their limits.
	Turns     []TurnTally     `json:"turns"`
	Obstacles []ObstacleTally `json:"obstacles"`
}

// Verdicts counts runs.
type Verdicts struct {
	Pass         int `json:"pass"`
	Fail         int `json:"fail"`
	Inconclusive int `json:"inconclusive"`
}

// OperatorTally counts the runs in which a blocking case of an operator was judged, and failed.
type OperatorTally struct {
	Operator string `json:"operator"`
	Judged   int    `json:"judged"`
	Failed   int    `json:"failed"`
}

// CaseTally counts runs. Failed and Excused are apart, and both among Judged.
type CaseTally struct {
	Key
	Blocking     bool `json:"blocking"`
	Judged       int  `json:"judged"`
	Failed       int  `json:"failed"`
	Excused      int  `json:"excused"`
	Inconclusive int  `json:"inconclusive"`
	// Rate is nil if the case was never judged.
	*Rate
	Reasons []ReasonTally `json:"reasons,omitempty"`
	// FirstSeen and LastSeen are the starts of the first and last run that failed or was excused.
	FirstSeen time.Time `json:"firstSeen,omitzero"`
	LastSeen  time.Time `json:"lastSeen,omitzero"`
	// Runs are those that failed and then those that were excused, the newest first. A group and the baseline have none.
	Runs []Sighting `json:"runs,omitempty"`

	allReasons []string
}

// Violated is how many runs failed or were excused.
func (c *CaseTally) Violated() int { return c.Failed + c.Excused }

// ReasonTally counts the runs that failed or were excused with a reason.
type ReasonTally struct {
	Reason string `json:"reason"`
	Runs   int    `json:"runs"`
}

// ObstacleTally counts the runs that something held up.
type ObstacleTally struct {
	Kind   result.ObstacleKind `json:"kind"`
	Name   string              `json:"name"`
	Reason string              `json:"reason"`
	Runs   int                 `json:"runs"`
}

// tally is given runs in time order.
func tally(runs []*Run) Tally {
	t := Tally{
		Runs: len(runs), Upgrades: tallyUpgrades(runs), SlowestNodes: tallyNodes(runs), Operators: tallyOperators(runs),
		Probes: tallyProbes(runs),
		Cases:  tallyCases(runs), Turns: tallyTurns(runs), Obstacles: tallyObstacles(runs),
	}
	for _, run := range runs {
		t.From = cmp.Or(t.From, run.From)
		if run.To.After(t.To) {
			t.To = run.To
		}
		switch run.Verdict {
		case result.Pass:
			t.Verdicts.Pass++
		case result.Fail:
			t.Verdicts.Fail++
		default:
			t.Verdicts.Inconclusive++
		}
	}
	return t
}

func tallyCases(runs []*Run) []CaseTally {
	counters := map[Key]*caseCounter{}
	for _, run := range runs {
		for _, cell := range run.Kept.Cells {
			c := cell.Case()
			if counters[c.Key] == nil {
				counters[c.Key] = &caseCounter{CaseTally{Key: c.Key}, map[string]int{}}
			}
			counters[c.Key].add(c, run.From)
		}
	}
	var cases []CaseTally
	for _, counter := range counters {
		cases = append(cases, counter.total())
	}
	slices.SortFunc(cases, func(a, b CaseTally) int {
		return cmp.Or(falseFirst(b.Violated() > 0, a.Violated() > 0), falseFirst(b.Blocking, a.Blocking),
			b.Failed-a.Failed, b.Excused-a.Excused, compareKeys(a.Key, b.Key))
	})
	return cases
}

// Case returns a case's tally, or nil.
func (t *Tally) Case(key Key) *CaseTally {
	if i := slices.IndexFunc(t.Cases, func(c CaseTally) bool { return c.Key == key }); i >= 0 {
		return &t.Cases[i]
	}
	return nil
}

// nameRuns gives each case the runs in which it failed or was excused.
func (t *Tally) nameRuns(runs []*Run) {
	byKey := map[Key][]Sighting{}
	for _, outcome := range []result.Outcome{result.Fail, result.Excused} {
		for _, run := range slices.Backward(runs) {
			for _, cell := range run.Kept.Cells {
				if c := cell.Case(); c.Counted == outcome {
					byKey[c.Key] = append(byKey[c.Key], sighting(run, outcome, run.Kept.Findings[c.Key]))
				}
			}
		}
	}
	for i := range t.Cases {
		t.Cases[i].Runs = byKey[t.Cases[i].Key]
	}
}

func compareKeys(a, b Key) int {
	return cmp.Or(cmp.Compare(a.Operator, b.Operator), cmp.Compare(a.Rule, b.Rule))
}

type caseCounter struct {
	CaseTally
	reasons map[string]int
}

func (t *caseCounter) add(c Case, at time.Time) {
	if c.judged() {
		t.Judged++
	} else if c.Outcome != result.Skip {
		t.Inconclusive++
	}
	t.Blocking = t.Blocking || c.Blocking
	if !c.violated() {
		return
	}
	if c.Outcome == result.Fail {
		t.Failed++
	} else {
		t.Excused++
	}
	t.FirstSeen, t.LastSeen = cmp.Or(t.FirstSeen, at), at
	for reason := range strings.SplitSeq(c.Reasons, "::") {
		if reason != "" {
			t.reasons[reason]++
		}
	}
}

func (t *caseCounter) total() CaseTally {
	total := t.CaseTally
	if total.Judged > 0 {
		total.Rate = new(RateOf(total.Violated(), total.Judged))
	}
	commonest := slices.SortedFunc(maps.Keys(t.reasons), func(a, b string) int {
		return cmp.Or(t.reasons[b]-t.reasons[a], cmp.Compare(a, b))
	})
	total.allReasons = commonest
	for _, reason := range commonest[:min(len(commonest), reasonsListed)] {
		total.Reasons = append(total.Reasons, ReasonTally{reason, t.reasons[reason]})
	}
	return total
}

func tallyOperators(runs []*Run) []OperatorTally {
	judged, failed := map[string]int{}, map[string]int{}
	for _, run := range runs {
		failedHere := map[string]bool{}
		for _, cell := range run.Kept.Cells {
			if c := cell.Case(); c.Blocking && c.judged() && c.Operator != "" {
				failedHere[c.Operator] = failedHere[c.Operator] || c.Outcome == result.Fail
			}
		}
		for operator, didFail := range failedHere {
			judged[operator]++
			if didFail {
				failed[operator]++
			}
		}
	}
	var operators []OperatorTally
	for operator := range failed {
		operators = append(operators, OperatorTally{operator, judged[operator], failed[operator]})
	}
	slices.SortFunc(operators, func(a, b OperatorTally) int {
		return cmp.Or(b.Failed-a.Failed, a.Judged-b.Judged, cmp.Compare(a.Operator, b.Operator))
	})
	return operators
}

func tallyObstacles(runs []*Run) []ObstacleTally {
	counts := map[obstacle]int{}
	for _, run := range runs {
		for _, o := range run.Kept.obstacles {
			counts[o]++
		}
	}
	var obstacles []ObstacleTally
	for o, count := range counts {
		obstacles = append(obstacles, ObstacleTally{o.kind, o.name, o.reason, count})
	}
	slices.SortFunc(obstacles, func(a, b ObstacleTally) int {
		return cmp.Or(b.Runs-a.Runs, cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Reason, b.Reason))
	})
	return obstacles[:min(len(obstacles), obstaclesListed)]
}
