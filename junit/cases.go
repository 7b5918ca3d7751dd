package junit

import (
	"cmp"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/blame"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// test is a case on its way into the report.
type test struct {
	*result.Case
	name, class string
	remedy      string
	flake       bool
	// informing is set if the test is marked so, and may then fail.
	informing bool
	// summary is the message attribute, and body the text that there is room for.
	summary string
	body    escaped
	// obstacles are the lines in which the coverage test says what held the upgrade up.
	obstacles []string
}

func newTests(r *result.Result, suiteName string, opts Options) []*test {
	assigned := blame.Assign(r)
	tests := make([]*test, len(r.Cases))
	names := nameSet{}
	for i := range r.Cases {
		c := &assigned.Cases[i]
		rule := r.Rule(c.Rule)
		tests[i] = &test{
			Case:   c,
			name:   names.claim(testName(c.Rule, c.Operator, cmp.Or(rule.Sentence, c.Rule))),
			class:  suiteName,
			remedy: rule.Remedy,
			flake:  opts.ExcusedAsFlake && c.Blocking && c.Outcome == result.Excused,
			// Assign moves the blame for a run seen in part, which changes no rule's level.
			informing: opts.InformingAsFailure && !c.Blocking && !r.Cases[i].Blocking,
			summary:   summary(c),
		}
		if c.Rule == "coverage" && c.Operator == "" {
			tests[i].tellObstacles(r)
		}
	}
	return tests
}

// violated reports whether the case would fail the run if it were blocking.
func (t *test) violated() bool { return t.Outcome == result.Fail || t.Outcome == result.Inconclusive }

func (t *test) fails() bool { return t.Blocking && t.violated() }

func (t *test) failsToInform() bool { return t.informing && t.violated() && !t.unjudged() }

// unjudged reports whether it is an operator's test that is skipped because too
// little was seen.
func (t *test) unjudged() bool {
	return t.Operator != "" && t.Outcome == result.Inconclusive && !t.Blocking
}

// elements is the test's one element, or the two of a flake.
func (t *test) elements() []testCase {
	plain := testCase{Name: t.name, Class: t.class}
	c := plain
	if t.informing {
		c.Lifecycle = "informing"
	}
	if t.fails() || t.failsToInform() || t.flake {
		c.Failure = &content{Type: string(t.Outcome), Message: t.summary, XML: t.body}
	} else if len(t.body) > 0 {
		c.Output = &content{XML: t.body}
	}
	if t.Outcome == result.Skip || t.unjudged() {
		c.Skipped = &content{Message: t.summary}
	}
	if t.flake {
		return []testCase{c, plain}
	}
	return []testCase{c}
}
