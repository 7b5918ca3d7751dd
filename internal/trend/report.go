package trend

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Report is a trend. Its tags are the keys of the JSON output.
type Report struct {
	// Tally is of the runs outside the baseline.
	Tally
	// Verdict is Fail for a blocking regression, and Inconclusive for too few runs,
	// too many that could not be judged, or a panic.
	Verdict result.Outcome `json:"verdict"`
	// Regressions has the blocking ones first, and then the surest.
	Regressions []Regression `json:"regressions"`
	TooFew      *TooFew      `json:"tooFew,omitempty"`
	Unjudged    Unjudged     `json:"unjudged"`
	New         []News       `json:"new"`
	// Unfinished has each run whose upgrade never finished, with its root obstacle.
	Unfinished []Sighting `json:"unfinished"`
	// Inconclusive has the other runs that could not be judged, each with its cause.
	Inconclusive []Sighting `json:"inconclusive"`
	// Only has the operators whose cases are counted, or is empty if all are.
	Only    []string  `json:"only,omitempty"`
	Skipped []Skipped `json:"skipped"`
	Notes   []string  `json:"notes"`
	By      string    `json:"by,omitempty"`
	// Groups has the worst first.
	Groups []Group `json:"groups,omitempty"`
	// Baseline is nil if none was asked for.
	Baseline *Tally `json:"baseline,omitempty"`
	// Inputs and All have every run, the baseline's first, and then in time order.
	Inputs []Info `json:"inputs"`
	All    []*Run `json:"-"`
}

// Group is the runs that have one platform, say.
type Group struct {
	Name   string `json:"name"`
	Latest Info   `json:"latest"`
	// Cause is that of the newest run that did not pass, or nil.
	Cause *Sighting `json:"cause,omitempty"`
	Tally
}

// Options say what a report is to answer.
type Options struct {
	// Compare is set if a baseline was asked for, even if none of it could be read.
	Compare bool
	// By is one of Groupings, or empty.
	By string
	// Operators are those that the runs were summarized for, if not for all.
	Operators []string
}

var groupings = map[string]func(*Run) string{
	"platform":     func(r *Run) string { return r.Platform },
	"topology":     func(r *Run) string { return r.Topology },
	"architecture": func(r *Run) string { return r.Architecture },
	"release":      func(r *Run) string { return r.Release },
	"cluster":      func(r *Run) string { return r.ClusterID },
}

// Groupings lists what runs can be grouped by.
func Groupings() []string { return slices.Sorted(maps.Keys(groupings)) }

// New sums up runs, which are in time order.
func New(runs []Run, skipped []Skipped, opts Options) *Report {
	var current, baseline []*Run
	for i := range runs {
		if runs[i].Baseline {
			baseline = append(baseline, &runs[i])
		} else {
			current = append(current, &runs[i])
		}
	}
	all := slices.Concat(baseline, current)
	dropUnreached(all)
	r := &Report{
		Tally: tally(current), Verdict: result.Pass, Skipped: skipped, By: opts.By, Only: opts.Operators, All: all,
		Unjudged:   countUnjudged(all, skipped),
		Unfinished: sightings(current, func(run *Run) *Finding { return run.Kept.Obstacle }),
	}
	r.Inconclusive = sightings(current, func(run *Run) *Finding {
		if run.Kept.Outcome != result.Inconclusive || run.Kept.Obstacle != nil {
			return nil
		}
		return run.Kept.Cause
	})
	r.nameRuns(current)
	for _, run := range r.All {
		r.Inputs = append(r.Inputs, run.Info)
	}
	if opts.By != "" {
		r.Groups = group(current, groupings[opts.By])
	}
	if len(current) == 0 {
		r.Verdict = result.Inconclusive
	}
	if opts.Compare {
		r.Baseline = new(tally(baseline))
		r.compare(stratify(r.All))
		r.noteNews()
		for i := range r.Regressions {
			r.explain(&r.Regressions[i], current)
		}
	}
	if r.Verdict == result.Pass && r.Panicked() {
		r.Verdict = result.Inconclusive
	}
	r.notePolicies()
	return r
}

// Panicked reports whether a rule panicked on some input. The runs that are left
// can't pass: it may have panicked on just those that it would have failed.
func (r *Report) Panicked() bool {
	return slices.ContainsFunc(r.Skipped, func(s Skipped) bool { return s.Kind == RulePanicked })
}

func group(runs []*Run, by func(*Run) string) []Group {
	members := map[string][]*Run{}
	for _, run := range runs {
		name := cmp.Or(by(run), "unknown")
		members[name] = append(members[name], run)
	}
	var groups []Group
	for _, name := range slices.Sorted(maps.Keys(members)) {
		runs := members[name]
		g := Group{Name: name, Latest: runs[len(runs)-1].Info, Tally: tally(runs)}
		if causes := sightings(runs, func(run *Run) *Finding { return run.Kept.Cause }); len(causes) > 0 {
			g.Cause = &causes[0]
		}
		groups = append(groups, g)
	}
	slices.SortStableFunc(groups, func(a, b Group) int {
		// Shares are compared by multiplying across.
		return cmp.Or(b.Verdicts.Fail*a.Runs-a.Verdicts.Fail*b.Runs, b.Verdicts.Fail-a.Verdicts.Fail,
			b.Verdicts.Inconclusive*a.Runs-a.Verdicts.Inconclusive*b.Runs,
			b.Upgrades.NeverFinished-a.Upgrades.NeverFinished, len(b.Operators)-len(a.Operators),
			cmp.Compare(a.Latest.Name, b.Latest.Name))
	})
	return groups
}

func (r *Report) compare(strata []*stratum) {
	cases := allHistories(strata)
	regressions, tests := compareRates(strata, cases)
	r.Regressions = slices.Concat(regressions, compareDurations(strata))
	slices.SortStableFunc(r.Regressions, func(a, b Regression) int {
		return cmp.Or(falseFirst(b.Blocking, a.Blocking), cmp.Compare(a.P, b.P))
	})
	r.noteUncompared(strata)
	if len(r.Regressions) > 0 && r.Regressions[0].Blocking {
		r.Verdict = result.Fail
		return
	}
	r.TooFew = cmp.Or(tooFew(strata, tests), unanswered(strata, cases, tests))
	r.Unjudged.weigh(strata, r.Skipped, tests)
	r.Unjudged.weighCases(strata, tests)
	if r.TooFew != nil || r.Unjudged.Detail != "" {
		r.Verdict = result.Inconclusive
	}
}

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Report) noteUncompared(strata []*stratum) {
	for _, s := range strata {
		if len(s.baseline) == 0 && r.Baseline.Runs > 0 {
			r.note("Not compared, since the baseline has none like them: %s on %s.",
				text.Count(len(s.runs), "run"), s.name)
		}
	}
}

func (r *Report) notePolicies() {
	policies := map[string]bool{}
	for _, run := range r.All {
		if run.Policy != "" {
			policies[run.Policy] = true
		}
	}
	if len(policies) > 1 {
		r.note("The runs were judged by different policies (%s), since a result.json is not judged again.",
			text.List(slices.Sorted(maps.Keys(policies)), 5))
	}
}
