package describe

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Verdict is the line that a report leads with.
func Verdict(r *result.Result) string {
	if limits := Limits(r); limits != "" {
		return Outcome(r) + " (" + limits + ")"
	}
	return Outcome(r)
}

// Limits says what a verdict does not cover, or is "". Only a pass needs to name the
// rules that were not applied.
func Limits(r *result.Result) string {
	var limits []string
	if len(r.Operators) > 0 {
		limits = append(limits, "judged for "+text.Line(text.List(r.Operators, maxItems), maxSentence)+" only")
	}
	for _, rule := range r.Rules {
		if rule.NotApplied != "" && r.Verdict == result.Pass {
			limits = append(limits, text.Line(rule.Name+" not applied: "+rule.NotApplied, maxSentence))
		}
	}
	return strings.Join(limits, "; ")
}

// Outcome is the part of Verdict that holds no text from a cluster, a file or a flag.
func Outcome(r *result.Result) string {
	count := func(outcome result.Outcome) (n int) {
		for i := range r.Cases {
			if r.Cases[i].Blocking && r.Cases[i].Outcome == outcome {
				n++
			}
		}
		return n
	}
	if r.Verdict == result.Fail {
		return "FAIL: " + text.Count(count(result.Fail), "blocking case") + " failed"
	}
	if r.Verdict == result.Inconclusive {
		return "INCONCLUSIVE: no blocking case failed, but too little was seen of " +
			text.Count(count(result.Inconclusive), "case")
	}
	line := "PASS: conforms"
	if excused := count(result.Excused); excused > 0 {
		line += ", with " + text.Count(excused, "case") + " excused"
	}
	if open := len(openNames(r, isRoot)); open > 0 {
		line += ", but with " + text.Count(open, "obstacle") + " still in the way"
	}
	if outages := len(r.OutsideWindows); outages > 0 {
		line += ", with " + text.Count(outages, "outage") + " outside the judged time"
	}
	return line
}

// Hop names an index into r.Upgrades, as in "Upgrade 4.20.8 to 4.21.1".
func Hop(r *result.Result, hop int) string {
	u := &r.Upgrades[hop]
	from, to := u.FromVersion, release(u.ToVersion)
	switch u.Kind {
	case result.MultiArch:
		return "Move of " + to + " to multi-arch"
	case result.Rollback:
		// FromVersion is the last release that completed, which is not the one that is given up.
		if hop > 0 && r.Upgrades[hop-1].Superseded {
			from = r.Upgrades[hop-1].ToVersion
		}
		if from == u.ToVersion {
			return "Rollback to " + to
		}
		return "Rollback from " + release(from) + " to " + to
	}
	if from == u.ToVersion && from != "" {
		return "Update of " + to + " to a new image"
	}
	return "Upgrade " + release(from) + " to " + to
}

// Run says what was judged: a line for each upgrade, and one for the cluster.
func Run(r *result.Result) []string {
	var lines []string
	for hop, u := range r.Upgrades {
		end := cmp.Or(HeldUp(r), "not seen to finish")
		switch {
		case u.Superseded:
			end = "superseded by the next"
		case !u.Finished.IsZero():
			end = "finished after " + text.Duration(u.Finished.Sub(u.Started))
		}
		lines = append(lines, fmt.Sprintf("%s, began %s, %s", Hop(r, hop), date(u.Started), end))
	}
	seen := "Observed from " + date(r.From) + " for " + text.Duration(r.To.Sub(r.From))
	if r.From.Equal(r.To) {
		seen = "Observed at " + date(r.From)
	}
	parts := []string{seen}
	for _, fact := range append([]string{r.Cluster.Topology, r.Cluster.Platform}, r.Cluster.Architectures...) {
		if fact != "" {
			parts = append(parts, fact)
		}
	}
	if r.Cluster.Nodes > 0 {
		parts = append(parts, text.Count(r.Cluster.Nodes, "node"))
	}
	return append(lines, text.Line(strings.Join(parts, ", "), maxSentence))
}

func release(version string) string { return text.Line(cmp.Or(version, "an unknown release"), maxName) }

func date(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05Z") }

// Counts tallies the cases by outcome.
func Counts(r *result.Result) string {
	const undecided, known = "inconclusive but not blocking", "excused but not blocking"
	counts := map[string]int{}
	for i := range r.Cases {
		switch c := &r.Cases[i]; {
		case !c.Blocking && c.Outcome == result.Fail:
			counts["informing"]++
		case !c.Blocking && c.Outcome == result.Inconclusive:
			counts[undecided]++
		case !c.Blocking && c.Outcome == result.Excused:
			counts[known]++
		default:
			counts[string(c.Outcome)]++
		}
	}
	var parts []string
	for _, outcome := range []string{"fail", "inconclusive", "informing", "excused", "pass", "skip", known, undecided} {
		if counts[outcome] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[outcome], outcome))
		}
	}
	return text.Count(len(r.Cases), "case") + ": " + strings.Join(parts, ", ")
}

// Case names a case, as in "etcd [degraded]".
func Case(c *result.Case) string {
	return text.Line(c.Operator+" ["+c.Rule+"]", 2*maxName)
}

// Gap says what was not watched, why, and how that was made good.
func Gap(g result.Gap) string {
	how := map[recording.Closure]string{
		recording.Unchanged:      "nothing had changed",
		recording.Resumed:        "the watch resumed, and nothing was lost",
		recording.Walked:         "every missed revision was read back",
		recording.PartlyInferred: "history was gone, so changes were inferred for " + text.List(g.Inferred, maxItems),
		recording.Relisted:       "their present state was listed again",
		recording.Lost:           "what happened in it is lost",
		recording.Open:           "never closed",
	}[recording.Closure(g.Closure)]
	line := fmt.Sprintf("%s %s (%s): %s", g.Kind, span(g.From, g.To), g.Cause, cmp.Or(how, g.Closure))
	return text.Line(line, 2*maxSentence)
}

// Lossless reports whether nothing can have been missed in the gap.
func Lossless(g result.Gap) bool {
	closure := recording.Closure(g.Closure)
	return closure == recording.Unchanged || closure == recording.Resumed || closure == recording.Walked
}
