package rules

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
)

var wellKnownConditions = vocabulary.Names(configv1.OperatorAvailable, configv1.OperatorDegraded,
	configv1.OperatorProgressing, configv1.OperatorUpgradeable, configv1.EvaluationConditionsDetected)

// misspelt returns the well-known type that a condition misses only by its case or by one letter, or "".
func misspelt(condition string) string {
	for _, name := range wellKnownConditions {
		if name != condition && levenshtein.ComputeDistance(strings.ToLower(condition), strings.ToLower(name)) <= 1 {
			return name
		}
	}
	return ""
}

// refuseNearMiss makes it an error for a blocking rule to name something that is nearly
// one of the real names. The rule would match nothing, and pass.
func (p *Pass) refuseNearMiss(kind, name string, realNames []string) {
	if meant := vocabulary.NearMiss(name, realNames); meant != "" && p.result.Blocking && p.err == nil {
		p.err = fmt.Errorf("it names the %s %q, which this run does not have: did you mean %q?",
			kind, text.Line(name, maxSentence), text.Line(meant, maxSentence))
	}
}
