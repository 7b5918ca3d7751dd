package conformance

import (
	"errors"
	"fmt"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/blame"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Conform matches a *result.Result whose verdict is pass. Negated, it matches
// one whose verdict is fail. An inconclusive one fails the assertion either way.
func Conform() types.GomegaMatcher {
	return matcher{"the run", "to conform", func(r *result.Result) (bool, string, error) {
		why := strings.TrimSpace(describe.Verdict(r) + "\n" + cases(blame.Assign(r).Cases).where(blocks).explain(r))
		if r.Verdict != result.Pass && r.Verdict != result.Fail {
			return false, "", errors.New("cannot tell whether the run conforms:\n" + why)
		}
		return r.Verdict == result.Pass, why, nil
	}}
}

// PassRule matches a *result.Result in which the operators kept to a rule,
// blocking or not, or were excused. With none named, that is every operator to
// which the rule applied. Negated, it matches if any of them failed.
//
// Unless one failed, the assertion fails either way if one is inconclusive, or
// if the rule applied to none. So it does for a name that the result lacks.
func PassRule(rule string, operators ...string) types.GomegaMatcher {
	who := "the run"
	if len(operators) > 0 {
		who = strings.Join(operators, ", ")
	}
	return matcher{who, "to pass " + rule, func(r *result.Result) (bool, string, error) {
		selected, err := casesOf(r, rule, operators...)
		bad := selected.where(violated)
		switch {
		case err != nil:
			return false, "", err
		case len(bad.with(result.Fail)) > 0:
			return false, bad.explain(r), nil
		case len(bad) > 0:
			return false, "", fmt.Errorf("cannot tell whether %s passed %s:\n%s", who, rule, bad.explain(r))
		case len(selected.with(result.Skip)) == len(selected):
			return false, "", fmt.Errorf("%s did not apply to %s: %s", rule, who, selected.whySkipped())
		}
		return true, selected.explain(r), nil
	}}
}

// matcher reports what is neither a pass nor a failure as an error, which is
// the one answer that Gomega does not invert.
type matcher struct {
	who, what string
	judge     func(*result.Result) (passed bool, why string, err error)
}

func (m matcher) evaluate(actual any) (passed bool, why string, err error) {
	r, ok := actual.(*result.Result)
	switch {
	case !ok:
		return false, "", fmt.Errorf("expected a *result.Result, and got %T", actual)
	case r == nil || len(r.Cases) == 0:
		return false, "", errNothingJudged
	}
	return m.judge(r)
}

func (m matcher) Match(actual any) (bool, error) {
	passed, _, err := m.evaluate(actual)
	return passed, err
}

func (m matcher) FailureMessage(actual any) string { return m.message(actual, m.what) }

func (m matcher) NegatedFailureMessage(actual any) string { return m.message(actual, "not "+m.what) }

func (m matcher) message(actual any, expectation string) string {
	_, why, err := m.evaluate(actual)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("Expected %s %s, but:\n%s", m.who, expectation, why)
}
