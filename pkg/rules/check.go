package rules

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/internal/uptime"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// run is what all the passes over one timeline share.
type run struct {
	timeline *timeline.Timeline
	policy   *Policy
	// conditionTypes returns the well-known ones, and any other that an operator reported.
	conditionTypes func() []string
	probes         func() []result.Probe
}

// Check returns a case for each rule and operator, whose outcomes result.Conclude
// settles. It is how the monitor drives the rules; other modules get here through
// monitortests or rulestest.
//
// A rule that panics, or blocks on a misspelt name, is an error. The cases are
// whole all the same, with that rule's inconclusive.
func (p *Policy) Check(ref timeline.Ref) ([]result.Case, error) {
	t := timeline.Of(ref)
	shared := &run{timeline: t, policy: p, conditionTypes: sync.OnceValue(func() []string {
		seen, _ := t.ConditionTypes()
		return slices.Concat(wellKnownConditions, seen)
	})}
	shared.probes = sync.OnceValue(func() []result.Probe { return uptime.Of(t, p.OperatorOf) })
	var cases []result.Case
	var first error
	for _, rule := range p.Applied() {
		operators := t.Operators
		if rule.wholeRun {
			operators = []*timeline.Operator{nil}
		}
		for _, operator := range operators {
			pass := &Pass{run: shared, operator: operator}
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
	why := rule.lacking(p.timeline)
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
		p.giveUp("the rule " + words)
	}()
	rule.Check(p)
	if p.err != nil {
		p.giveUp("the rule is misspelt: " + p.err.Error())
		return fmt.Errorf("rule %q: %w", rule.Name, p.err)
	}
	return nil
}

// giveUp leaves the case with nothing but a fault of the rule's.
func (p *Pass) giveUp(why string) {
	p.result = result.Case{Rule: p.result.Rule, Operator: p.result.Operator, Blocking: p.result.Blocking}
	p.doubt(sight.Because(result.CauseOther, why))
}

// lacking says which of its needs the input cannot meet, or "".
func (r *Rule) lacking(t *timeline.Timeline) string {
	podsWatched, why := t.Sight.Watched(recording.KindPod)
	switch {
	case r.needsChanges && !t.Sight.Shows(sight.Changes):
		return "a snapshot shows no changes"
	case r.needsWholeStatus && !t.Sight.Shows(sight.WholeStatus):
		return "a log of changes does not show an operator's whole status"
	case r.needsPods && !podsWatched:
		return "pods were not watched: " + cmp.Or(why, "the input has none")
	case r.needsJudgedTime && len(t.Judged.Possible) == 0:
		return t.NothingJudged()[0].Words
	}
	return ""
}

// panicSite names the line that panicked, when called by a deferred function. If
// a Pass refused its arguments, that is the line which called it.
func panicSite() string {
	for depth := 2; ; depth++ { // Those of this function and the deferred one are 0 and 1.
		pc, file, line, more := runtime.Caller(depth)
		name := runtime.FuncForPC(pc).Name()
		if !more || !strings.HasPrefix(name, "runtime.") && !strings.Contains(name, "/rules.(*Pass).") {
			return fmt.Sprintf("%s:%d", filepath.Base(file), line)
		}
	}
}
