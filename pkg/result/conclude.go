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
	perhapsClause   = "a finding is perhaps excused by "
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
	c.dropClause(perhapsClause)
	if clause := c.whyExcusable(); clause != "" {
		c.addClause(clause)
	}
	c.Outcome = c.outcome()
}

// whyExcusable says what would settle the case's Excusable findings, or is "". An
// unknown fact comes before an open finding, since waiting would not settle it.
func (c *Case) whyExcusable() string {
	clause := ""
	for i := range c.Findings {
		f := &c.Findings[i]
		if f.Exception != "" || !f.Excusable {
			continue
		}
		clause = excusableClause
		for _, miss := range f.NearMisses {
			if !miss.waits() {
				return perhapsClause + miss.ID + ": " + miss.Detail
			}
		}
	}
	return clause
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
