package trend

import (
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// ownersNamed is how many owners a regression in many cases names.
const ownersNamed = 3

// News is a case that did what the baseline never shows, however few runs there are.
type News struct {
	Key
	Blocking bool   `json:"blocking"`
	Owner    string `json:"owner"`
	Detail   string `json:"detail"`
}

// noteNews lists what is new, and dates from the baseline what is not.
func (r *Report) noteNews() {
	before := map[Key]*CaseTally{}
	for i := range r.Baseline.Cases {
		before[r.Baseline.Cases[i].Key] = &r.Baseline.Cases[i]
	}
	for i := range r.Cases {
		c, old := &r.Cases[i], before[r.Cases[i].Key]
		if c.Violated() == 0 || r.Baseline.Runs == 0 {
			continue
		}
		if old != nil && old.Violated() > 0 && old.FirstSeen.Before(c.FirstSeen) {
			c.FirstSeen = old.FirstSeen
		}
		if detail := novelty(c, old); detail != "" {
			r.New = append(r.New, News{c.Key, c.Blocking, describe.CaseOwner(c.Rule, c.Operator), detail})
		}
	}
}

// novelty says what is new in a case that failed or was excused, or is "". old may be nil.
func novelty(c, old *CaseTally) string {
	did := "failed in " + share(c.Failed, c.Judged)
	if c.Failed == 0 {
		did = "was excused in " + share(c.Excused, c.Judged)
	}
	switch {
	case old == nil || old.Judged == 0:
		return did + ", and the baseline never judged it"
	case old.Violated() == 0:
		return did + ", and in none of the baseline's " + text.Count(old.Judged, "run")
	case c.Failed > 0 && old.Failed == 0:
		return did + ", and in the baseline was always excused"
	}
	unknown := slices.DeleteFunc(slices.Clone(c.allReasons), func(r string) bool {
		return slices.Contains(old.allReasons, r)
	})
	if len(unknown) > 0 {
		return did + ", with a reason that the baseline lacks: " + text.List(unknown, reasonsListed)
	}
	return ""
}

// explain gives a regression its owner, and the runs that show it.
func (r *Report) explain(g *Regression, runs []*Run) {
	g.Owner = describe.CaseOwner(g.Rule, g.Operator)
	switch g.Kind {
	case FailsMore:
		g.Runs = r.Case(g.Key).Runs
	case Slower:
		g.Runs = slowestRuns(runs, g.Operator)
	case Unfinished:
		g.Runs = sightings(runs, func(run *Run) *Finding {
			if run.Kept.Obstacle == nil && neverBegan(run) {
				return &Finding{Message: "no upgrade began"}
			}
			return run.Kept.Obstacle
		})
	case MoreRunsFail:
		g.Runs = sightings(runs, func(run *Run) *Finding {
			if run.Kept.Outcome != result.Fail {
				return nil
			}
			return run.Kept.Cause
		})
		var owners []string
		for _, o := range r.Operators {
			if owner := describe.Owner(o.Operator); !slices.Contains(owners, owner) {
				owners = append(owners, owner)
			}
		}
		if len(owners) > 0 {
			g.Owner = text.List(owners, ownersNamed)
		}
	}
}
