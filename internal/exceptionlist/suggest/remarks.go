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

// Remarks says, in printable lines, what the drafts for a run leave to a person.
func Remarks(r *result.Result, drafts exceptionlist.Document) []string {
	var remarks []string
	some := func(is func(exceptionlist.Written) bool) bool { return slices.ContainsFunc(drafts.Exceptions, is) }
	if len(drafts.Exceptions) == 0 {
		remarks = append(remarks, "There is no blocking finding that a new entry could excuse.")
	} else if seenOn := clusterFacts(&r.Cluster); seenOn != "" {
		remarks = append(remarks, "Seen on "+seenOn+". If the bug is confined to such clusters, add topologies, "+
			"platforms or architectures.")
	}
	if operators := operatorsOf(drafts); len(operators) > 1 && len(r.Operators) == 0 {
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
	return slices.Concat(remarks, nearMisses(r), beyondExcuse(r))
}

func operatorsOf(drafts exceptionlist.Document) []string {
	var operators []string
	for i := range drafts.Exceptions {
		operators = append(operators, drafts.Exceptions[i].Operator)
	}
	slices.Sort(operators)
	return slices.Compact(operators)
}

func clusterFacts(c *result.Cluster) string {
	facts := append([]string{c.Topology, c.Platform}, c.Architectures...)
	known := slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	return text.Line(strings.Join(known, ", "), maxCause)
}

// nearMisses names each entry once that it may be better to amend.
func nearMisses(r *result.Result) []string {
	var remarks []string
	named := map[string]bool{}
	for i := range r.Cases {
		if !blocks(&r.Cases[i]) {
			continue
		}
		for _, f := range r.Cases[i].Findings {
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

// beyondExcuse lists the cases that will keep the run from passing. That takes
// in a failed case that was also seen too little.
func beyondExcuse(r *result.Result) []string {
	var remarks, inconclusive []string
	cause := ""
	for i := range r.Cases {
		c := &r.Cases[i]
		name := text.Line(fmt.Sprintf("%s [%s]", c.Operator, c.Rule), maxQuoted)
		switch {
		case blocks(c) && c.Operator == "":
			remarks = append(remarks,
				"Cannot excuse "+name+": it is about the whole run, so set its limit or level in a policy file.")
		case blocks(c) && !nameable(c.Operator):
			remarks = append(remarks, "Cannot excuse "+name+": an entry cannot have that operator's name.")
		case !c.Blocking || c.Outcome == result.Skip || c.Unseen == "":
			continue
		case c.Operator == "" || cause == "":
			// The whole run's cause tends to explain the others.
			inconclusive, cause = slices.Insert(inconclusive, 0, name), c.Unseen
		default:
			inconclusive = append(inconclusive, name)
		}
	}
	if len(inconclusive) > 0 {
		remarks = append(remarks, fmt.Sprintf(
			"Cannot excuse what was not seen, so the run stays inconclusive: %s. For %s, %s.",
			text.List(inconclusive, 5), inconclusive[0], text.Line(cause, maxCause)))
	}
	return remarks
}

// nameable is false for a name that no API server would have accepted.
func nameable(operator string) bool {
	name, err := vocabulary.Operator(operator)
	return err == nil && name == operator
}
