package rules

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Check returns a case for each rule and operator, whose outcomes result.Conclude
// settles. It is how the monitor drives the rules; other modules get here through
// monitortests or rulestest.
//
// A rule that panics is an error. The cases are whole all the same, with that
// rule's inconclusive.
func (p *Policy) Check(run timeline.Ref) ([]result.Case, error) {
	t := timeline.Of(run)
	var cases []result.Case
	var first error
	for _, rule := range p.Applied() {
		operators := t.Operators
		if rule.wholeRun {
			operators = []*timeline.Operator{nil}
		}
		for _, operator := range operators {
			pass := &Pass{timeline: t, policy: p, operator: operator}
			pass.result.Rule, pass.result.Blocking = rule.Name, rule.Level == Blocking
			if operator != nil {
				pass.result.Operator = operator.Name
			}
			first = cmp.Or(first, pass.apply(&rule))
			cases = append(cases, pass.finish())
		}
	}
	return cases, first
}

func (p *Pass) apply(rule *Rule) (err error) {
	why := lacking(p.timeline, rule.needs)
	if rule.Level == Off {
		why = "the policy turns this rule off"
	}
	if why != "" {
		p.Skip(why)
		return nil
	}
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		words := fmt.Sprintf("panicked at %s: %s", panicSite(), text.Line(text.Redact(fmt.Sprint(cause)), 500))
		err = fmt.Errorf("rule %q, on %s, %s; fix its Check function, or turn it off in a policy file",
			rule.Name, cmp.Or(p.result.Operator, "the whole run"), words)
		p.result = result.Case{Rule: rule.Name, Operator: p.result.Operator, Blocking: p.result.Blocking,
			Unseen: "the rule " + words}
	}()
	rule.Check(p)
	return nil
}

// panicSite names the line that panicked, when called by a deferred function. If
// Intervals refused its arguments, that is the line which called it.
func panicSite() string {
	const deferring = 3 // runtime.Callers, this function, and the deferred one
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(deferring, callers)])
	for {
		frame, more := frames.Next()
		ours := strings.HasPrefix(frame.Function, "runtime.") || strings.HasSuffix(frame.Function, ".(*Pass).Intervals")
		if !more || !ours {
			return fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line)
		}
	}
}
