package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const (
	// maxQuoted bounds a name from the cluster, and maxCause an explanation, in bytes.
	maxQuoted = 80
	maxCause  = 500
)

func remarksOn(runs []*result.Result, drafts exceptionlist.Document) []string {
	var remarks []string
	some := func(is func(exceptionlist.Written) bool) bool { return slices.ContainsFunc(drafts.Exceptions, is) }
	if len(drafts.Exceptions) == 0 {
		remarks = append(remarks, "There is no blocking finding that a new entry could excuse.")
	} else if seenOn := clusterFacts(runs); seenOn != "" {
		remarks = append(remarks, "Seen on "+seenOn+". If the bug is confined to such clusters, add topologies, "+
			"platforms or architectures.")
	}
	if operators := operatorsOf(drafts); len(operators) > 1 && len(runs[0].Operators) == 0 {
		remarks = append(remarks, fmt.Sprintf("These entries are for %d operators (%s), and all cite the one bug. "+
			"Pass --operator NAME for the entries of one.", len(operators), text.List(operators, 5)))
	}
	if some(func(e exceptionlist.Written) bool { return len(e.Releases) == 0 }) {
		remarks = append(remarks, "The input does not give the release, "+
			"so an entry without releases is for all of them; --release narrows it.")
	}
	if some(func(e exceptionlist.Written) bool { return e.Persistent }) {
		remarks = append(remarks, `"persistent: true" excuses an operator that was broken beforehand `+
			`or never recovered. Make sure that you mean it.`)
	}
	return slices.Concat(remarks, nearMisses(runs), beyondExcuse(runs))
}

func operatorsOf(drafts exceptionlist.Document) []string {
	var operators []string
	for i := range drafts.Exceptions {
		operators = append(operators, drafts.Exceptions[i].Operator)
	}
	slices.Sort(operators)
	return slices.Compact(operators)
}

// clusterFacts lists the kinds of cluster on which a run failed.
func clusterFacts(runs []*result.Result) string {
	var kinds []string
	for _, r := range runs {
		facts := append([]string{r.Cluster.Topology, r.Cluster.Platform}, r.Cluster.Architectures...)
		known := strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), ", ")
		failed := slices.ContainsFunc(r.Cases, func(c result.Case) bool { return blocks(&c) })
		if failed && known != "" && !slices.Contains(kinds, known) {
			kinds = append(kinds, known)
		}
	}
	return text.Line(strings.Join(kinds, "; "), maxCause)
}

func casesOf(runs []*result.Result) []*result.Case {
	var cases []*result.Case
	for _, r := range runs {
		for i := range r.Cases {
			cases = append(cases, &r.Cases[i])
		}
	}
	return cases
}

// nearMisses names each entry once that it may be better to amend.
func nearMisses(runs []*result.Result) []string {
	var remarks []string
	named := map[string]bool{}
	for _, c := range casesOf(runs) {
		if !blocks(c) {
			continue
		}
		for _, f := range c.Findings {
			if len(f.NearMisses) > 0 && !f.Excusable && !named[f.NearMisses[0].ID] {
				miss := f.NearMisses[0]
				named[miss.ID] = true
				remarks = append(remarks, fmt.Sprintf("Entry %s nearly matched (%s). If this is the same bug, "+
					"change its %s instead.", miss.ID, miss.Detail, miss.Field))
			}
		}
	}
	return remarks
}

// beyondExcuse lists, once each, the cases that will keep a run from passing. That takes
// in a failed case that was also seen too little.
func beyondExcuse(runs []*result.Result) []string {
	var remarks, inconclusive []string
	cause := ""
	for _, c := range casesOf(runs) {
		name := text.Line(fmt.Sprintf("%s [%s]", c.Operator, c.Rule), maxQuoted)
		switch {
		case blocks(c) && c.Operator == "":
			remarks = append(remarks,
				"Cannot excuse "+name+": it is about the whole run, so set its limit or level in a policy file.")
		case blocks(c) && !nameable(c.Operator):
			remarks = append(remarks, "Cannot excuse "+name+": an entry cannot have that operator's name.")
		case !c.Blocking || c.Outcome == result.Skip || c.Unseen == "" || slices.Contains(inconclusive, name):
			continue
		case c.Operator == "" || cause == "":
			// The whole run's cause tends to explain the others.
			inconclusive, cause = slices.Insert(inconclusive, 0, name), c.Unseen
		default:
			inconclusive = append(inconclusive, name)
		}
	}
	remarks = slices.Compact(slices.Sorted(slices.Values(remarks)))
	if len(inconclusive) > 0 {
		remarks = append(remarks, fmt.Sprintf(
			"Cannot excuse what was not seen, so its run stays inconclusive: %s. For %s, %s.",
			text.List(inconclusive, 5), inconclusive[0], text.Line(cause, maxCause)))
	}
	return remarks
}

// nameable is false for a name that no API server would have accepted.
func nameable(operator string) bool {
	name, err := vocabulary.Operator(operator)
	return err == nil && name == operator
}
