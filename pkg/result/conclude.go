package result

import "slices"

// Conclude brings the outcomes and the verdict in line with the findings. Call
// it after changing which findings are excused. A second call changes nothing.
//
// A case with an Excusable finding says so among its Causes. If an operator's blocking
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
	if c.Outcome != Skip {
		c.migrateUnseen()
		c.setCause(CauseExcusable, c.whyExcusable())
	}
}

// setCause replaces the cause that has a code, or with no message removes it, and
// brings Unseen and the outcome in line.
func (c *Case) setCause(code CauseCode, message string) {
	var causes []Cause
	for _, cause := range c.Causes {
		if cause.Code != code {
			causes = append(causes, cause)
		}
	}
	if message != "" {
		causes = append(causes, Cause{code, message})
	}
	c.Causes, c.Unseen = causes, messages(causes)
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
	case len(c.Causes) > 0:
		return Inconclusive
	case len(c.Findings) > 0:
		return Excused
	}
	return Pass
}
