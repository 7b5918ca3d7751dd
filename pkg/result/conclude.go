package result

import (
	"slices"
	"strings"
)

// Conclude adds a clause to what the rules put in Case.Unseen. The clause comes
// last and starts with fixed words, so that the next call can take it back, even
// on a result that was read from result.json.
const (
	clauseSeparator = "; "
	excusableClause = "the input ends during a known finding, which is excused only if it clears in time"
	unjudgedClause  = "could not judge "
)

// Conclude brings the outcomes and the verdict in line with the findings. Call
// it after changing which findings are excused. A second call changes nothing.
//
// A case with an Excusable finding says so in Unseen. If an operator's blocking
// case is inconclusive and not Suspect, so is the coverage case, unless skipped.
func (r *Result) Conclude() {
	for i := range r.Cases {
		r.Cases[i].conclude()
	}
	r.concludeCoverage()
	r.Verdict = r.verdict()
}

func (r *Result) verdict() Outcome {
	verdict := Pass
	for i := range r.Cases {
		c := &r.Cases[i]
		if c.Blocking && c.Outcome == Fail {
			return Fail
		}
		if c.Blocking && c.Outcome == Inconclusive {
			verdict = Inconclusive
		}
	}
	return verdict
}

func (c *Case) conclude() {
	if c.Outcome == Skip {
		return
	}
	c.dropClause(excusableClause)
	if slices.ContainsFunc(c.Findings, func(f Finding) bool { return f.Exception == "" && f.Excusable }) {
		c.addClause(excusableClause)
	}
	c.Outcome = c.outcome()
}

func (c *Case) outcome() Outcome {
	switch {
	case slices.ContainsFunc(c.Findings, func(f Finding) bool { return f.Exception == "" && !f.Excusable }):
		return Fail
	case c.Unseen != "":
		return Inconclusive
	case len(c.Findings) > 0:
		return Excused
	}
	return Pass
}

func (c *Case) addClause(clause string) {
	if c.Unseen != "" {
		c.Unseen += clauseSeparator
	}
	c.Unseen += clause
}

// dropClause takes back the clause that starts with these words.
func (c *Case) dropClause(start string) {
	if strings.HasPrefix(c.Unseen, start) {
		c.Unseen = ""
	}
	c.Unseen, _, _ = strings.Cut(c.Unseen, clauseSeparator+start)
}
