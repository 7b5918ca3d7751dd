package junit

import (
	"crypto/sha256"
	"fmt"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// maxName is the longest name that Kubernetes gives an object.
const maxName = 253

func testName(rule, operator, sentence string) string {
	const prefix = "[Monitor:upgrade-conformance]"
	sentence = safeName(sentence)
	if operator == "" {
		return fmt.Sprintf("%s[bz-%s] %s", prefix, describe.CaseOwner(rule, ""), sentence)
	}
	operator = safeName(operator)
	return fmt.Sprintf("%s[bz-%s] clusteroperator/%s %s", prefix, describe.Owner(operator), operator, sentence)
}

// safeName leaves any real name as it is. One that has to be changed gains a
// digest, so that it stays distinct and the same from run to run.
func safeName(name string) string {
	safe := text.Line(name, maxName)
	if safe == name {
		return name
	}
	digest := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s~%x", safe, digest[:4])
}

// nameSet hands out each name once. Prow reads a repeated name as a flake,
// which would hide a failure.
type nameSet map[string]int

func (s nameSet) claim(name string) string {
	unique := name
	for s[unique] > 0 {
		s[name]++
		unique = fmt.Sprintf("%s (%d)", name, s[name])
	}
	s[unique] = 1
	return unique
}
