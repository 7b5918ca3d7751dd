package trend

import (
	"slices"
	"strings"
	"unique"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// How much is kept of one run, however large it is.
const (
	reasonsKept   = 8
	obstaclesKept = 20
	// messagesKept is how many cases keep a message, besides their reason and length.
	messagesKept = 50
)

const (
	timeLimitRule = "time-limit"
	coverageRule  = "coverage"
	// verdictRule stands for all the blocking rules together.
	verdictRule = "verdict"
)

// Run is what a trend knows of one run.
type Run = Judged[Summary]

// Summary is the little that is kept of a result. Its text is printable.
type Summary struct {
	// Outcome is the verdict on the cases that are kept.
	Outcome result.Outcome
	Cells   []Cell
	Turns   []Turn
	// Findings has one for each case that failed or was excused.
	Findings map[Key]Finding
	// Cause is why the run did not pass, and Obstacle why its upgrade did not finish. Either may be nil.
	Cause, Obstacle *Finding

	// wantsUpgrade is set if the run's scope has nothing to judge without one.
	wantsUpgrade bool

	upgrades  []upgrade
	obstacles []obstacle
	// slowestNode is the longest node update in seconds, or 0 if none was seen whole.
	slowestNode float64
	disruptions map[string]float64
}

// Key names a case.
type Key struct {
	Rule     string `json:"rule"`
	Operator string `json:"operator"`
}

// String reads like "etcd [degraded]".
func (k Key) String() string { return strings.TrimSpace(k.Operator + " [" + k.Rule + "]") }

// Cell is one case in one run. Most are alike from run to run, so they share memory.
type Cell struct{ handle unique.Handle[Case] }

// Case returns what the cell holds.
func (c Cell) Case() Case { return c.handle.Value() }

// Case is how a case came out in one run.
type Case struct {
	Key
	Outcome result.Outcome
	// Counted is Pass, Fail or Excused as a rate takes it, or empty if a rate leaves it out.
	Counted result.Outcome
	// unreached is set if the upgrade stopped before the operator's turn.
	unreached bool
	Blocking  bool
	Findings  int
	// Reasons are those of the findings, sorted and joined by "::".
	Reasons string
}

// judged reports whether the run could tell.
func (c Case) judged() bool { return c.Counted != "" }

func (c Case) violated() bool { return c.Counted == result.Fail || c.Counted == result.Excused }

// Turn is how long an operator took in one hop, by the longest reading. The shortest
// is 0 for an operator that shows no sign of work.
type Turn struct {
	Operator string
	Seconds  float64
	// LimitSeconds is 0 if there is none.
	LimitSeconds float64
}

type upgrade struct {
	// seconds is 0 unless it finished.
	seconds              float64
	finished, superseded bool
	// completedSeconds is 0 unless the control plane was seen to complete. The limit is on that.
	completedSeconds, limitSeconds float64
}

type obstacle struct {
	kind         result.ObstacleKind
	name, reason string
}

// Summarizer reduces results.
type Summarizer struct {
	// Policy gives the time limits that a result lacks.
	Policy *rules.Policy
	// Operators, if any, are those whose cases and turns are kept.
	Operators []string
}

// Summarize returns what a trend needs of a result.
func (s Summarizer) Summarize(r *result.Result) Summary {
	summary := Summary{
		Outcome: s.outcome(r), Cells: make([]Cell, 0, len(r.Cases)), Turns: s.turns(r), Findings: map[Key]Finding{},
		Cause: s.causeOf(r), Obstacle: rootObstacle(r), obstacles: obstaclesOf(r), disruptions: disruptions(r),
	}
	// With no release known, the ClusterVersion was not seen, and so the run can't tell whether one began.
	summary.wantsUpgrade = r.Scope == string(recording.ScopeUpgrade) && len(r.Cluster.Releases) > 0
	seen := make(map[Key]bool, len(r.Cases))
	unreached := unreachedOperators(r)
	for i := range r.Cases {
		c := caseOf(&r.Cases[i])
		if !s.wants(c.Operator) || seen[c.Key] {
			continue
		}
		seen[c.Key], c.unreached = true, unreached[r.Cases[i].Operator]
		summary.Cells = append(summary.Cells, Cell{unique.Make(c)})
		if c.violated() {
			f := findingOf(&r.Cases[i])
			if len(summary.Findings) >= messagesKept {
				f.Message = ""
			}
			summary.Findings[c.Key] = f
		}
	}
	for _, u := range r.Upgrades {
		hop := upgrade{finished: !u.Finished.IsZero(), superseded: u.Superseded}
		if hop.finished {
			hop.seconds = u.Finished.Sub(u.Started).Seconds()
		}
		if !u.Completed.IsZero() {
			hop.completedSeconds = u.Completed.Sub(u.Started).Seconds()
			hop.limitSeconds = s.Policy.UpgradeLimit(r.Cluster).Seconds()
		}
		summary.upgrades = append(summary.upgrades, hop)
	}
	for _, node := range r.Nodes {
		if !node.Open {
			summary.slowestNode = max(summary.slowestNode, node.TotalSeconds)
		}
	}
	return summary
}

// unreachedOperators are those whose turn never came.
func unreachedOperators(r *result.Result) map[string]bool {
	unreached := map[string]bool{}
	for _, t := range r.Turns {
		soFar, seen := unreached[t.Operator]
		unreached[t.Operator] = t.State == result.TurnWaiting && (soFar || !seen)
	}
	// A result that has no turns shows it by skipping time-limit.
	if len(r.Turns) == 0 && len(r.Upgrades) > 0 && r.Upgrades[len(r.Upgrades)-1].Completed.IsZero() {
		for i := range r.Cases {
			if c := &r.Cases[i]; c.Rule == timeLimitRule && c.Outcome == result.Skip {
				unreached[c.Operator] = true
			}
		}
	}
	return unreached
}

func (s Summarizer) wants(operator string) bool {
	return len(s.Operators) == 0 || slices.Contains(s.Operators, operator)
}

func caseOf(c *result.Case) Case {
	var reasons []string
	for i := range c.Findings {
		for _, reason := range c.Findings[i].Reasons {
			if reason != "" && len(reasons) < reasonsKept && !slices.Contains(reasons, name(reason)) {
				reasons = append(reasons, name(reason))
			}
		}
	}
	slices.Sort(reasons)
	return Case{
		Key: Key{name(c.Rule), name(c.Operator)}, Outcome: c.Outcome, Counted: counted(c), Blocking: c.Blocking,
		Findings: len(c.Findings), Reasons: strings.Join(reasons, "::"),
	}
}

// counted takes an operator's case that lacks only what came after the input as it stood
// then. Had it failed it would count, so leaving it out would make failures look commoner.
func counted(c *result.Case) result.Outcome {
	otherCause := func(cause result.Cause) bool { return cause.Code != result.CauseEarlyEnd }
	switch {
	case c.Outcome == result.Skip:
		return ""
	case c.Outcome != result.Inconclusive:
		return c.Outcome
	case c.Operator == "" || c.Suspect || len(c.Causes) == 0 || slices.ContainsFunc(c.Causes, otherCause):
		return ""
	case len(c.Findings) > 0:
		return result.Excused
	}
	return result.Pass
}

// outcome is the run's verdict, or under --operator that of those operators' cases.
func (s Summarizer) outcome(r *result.Result) result.Outcome {
	if len(s.Operators) == 0 {
		return r.Verdict
	}
	var outcomes []result.Outcome
	for i := range r.Cases {
		if c := &r.Cases[i]; c.Blocking && s.wants(c.Operator) {
			outcomes = append(outcomes, c.Outcome)
		}
	}
	switch {
	case slices.Contains(outcomes, result.Fail):
		return result.Fail
	case slices.Contains(outcomes, result.Inconclusive), len(outcomes) == 0 && r.Verdict == result.Inconclusive:
		return result.Inconclusive
	}
	return result.Pass
}

// dropUnreached takes out of a case's rate the runs that stopped before its operator's turn:
// they would thin out the failures of those that got that far. But if the case failed in
// even one of them, it can fail that early, and they all stay.
func dropUnreached(runs []*Run) {
	failsEarly := map[Key]bool{}
	for _, run := range runs {
		for _, cell := range run.Kept.Cells {
			if c := cell.Case(); c.unreached && c.violated() {
				failsEarly[c.Key] = true
			}
		}
	}
	for _, run := range runs {
		if run.Kept.finished() {
			continue
		}
		run.Kept.Cells = slices.Clone(run.Kept.Cells)
		for i, cell := range run.Kept.Cells {
			if c := cell.Case(); c.unreached && !failsEarly[c.Key] {
				c.Counted = ""
				run.Kept.Cells[i] = Cell{unique.Make(c)}
			}
		}
	}
}

// turns are those that were seen to end. One that never did counts too, for as long
// as it is known to have lasted, once that is over its limit: leaving out the very
// slowest would flatter the operator.
func (s Summarizer) turns(r *result.Result) []Turn {
	if len(r.Turns) == 0 {
		return s.elapsed(r)
	}
	var turns []Turn
	for _, t := range r.Turns {
		if !s.wants(t.Operator) {
			continue
		}
		if t.State == result.TurnDone && !t.Unbounded {
			turns = append(turns, Turn{name(t.Operator), t.LongestSeconds, t.LimitSeconds})
		} else if t.LimitSeconds > 0 && t.ShortestSeconds > t.LimitSeconds {
			turns = append(turns, Turn{name(t.Operator), t.ShortestSeconds, t.LimitSeconds})
		}
	}
	return turns
}

// elapsed is for a result that has no turns, where time-limit has each operator's longest.
func (s Summarizer) elapsed(r *result.Result) []Turn {
	var turns []Turn
	for i := range r.Cases {
		c := &r.Cases[i]
		if c.Rule != timeLimitRule || c.Elapsed == nil || !s.wants(c.Operator) ||
			c.Outcome == result.Skip || c.Outcome == result.Inconclusive {
			continue
		}
		seconds := c.Elapsed.MaxSeconds
		if slices.ContainsFunc(c.Findings, func(f result.Finding) bool { return f.Open }) {
			seconds = c.Elapsed.MinSeconds
		}
		turns = append(turns, Turn{name(c.Operator), float64(seconds), s.Policy.Limit(c.Operator).Seconds()})
	}
	return turns
}

// obstaclesOf leaves out symptoms, so that one cause is counted once.
func obstaclesOf(r *result.Result) []obstacle {
	var obstacles []obstacle
	for _, o := range r.Obstacles {
		next := obstacle{result.ObstacleKind(name(string(o.Kind))), name(o.Name), name(o.Reason)}
		if !o.Aside && o.CausedBy == "" && len(obstacles) < obstaclesKept && !slices.Contains(obstacles, next) {
			obstacles = append(obstacles, next)
		}
	}
	return obstacles
}

// finished reports whether the run had an upgrade, and its last was seen to finish.
func (s *Summary) finished() bool {
	return len(s.upgrades) > 0 && s.upgrades[len(s.upgrades)-1].finished
}
