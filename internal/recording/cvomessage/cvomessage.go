// Package cvomessage reads the cluster-version operator's progress messages.
package cvomessage

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

const operatorList = `([a-z0-9][a-z0-9.-]*(?:, [a-z0-9][a-z0-9.-]*)*)`

var (
	namesOperators = regexp.MustCompile(`(?:waiting on|minutes on|minutes and|these operators:|the cluster operator) ` + operatorList)
	saysOverdue    = regexp.MustCompile(`(?:waiting on|and) ` + operatorList + ` over (\d{1,5}) minutes`)
)

// Operators returns the operators that a message names, each with how long it is
// said to have been waited for, or 0.
func Operators(message string) map[string]time.Duration {
	named := map[string]time.Duration{}
	for _, match := range namesOperators.FindAllStringSubmatch(message, -1) {
		for name := range strings.SplitSeq(match[1], ", ") {
			named[strings.TrimRight(name, ".")] = 0
		}
	}
	for _, match := range saysOverdue.FindAllStringSubmatch(message, -1) {
		minutes, _ := strconv.Atoi(match[2]) // The pattern admits only a few digits.
		for name := range strings.SplitSeq(match[1], ", ") {
			named[name] = time.Duration(minutes) * time.Minute
		}
	}
	return named
}
