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
	namesOperators = regexp.MustCompile(
		`(?:waiting on|minutes on|minutes and|these operators:|the cluster operator) ` + operatorList)
	listsAwaited = regexp.MustCompile(`waiting on ` + operatorList + `$`)
	saysOverdue  = regexp.MustCompile(`(?:waiting on|and) ` + operatorList + ` over (\d{1,5}) minutes`)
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

// Manifest is one that the cluster-version operator could not apply.
type Manifest struct {
	// Name is namespace/name for a namespaced kind.
	Kind, Name string
	// Error is all that is said of it.
	Error string
}

// A log spells a message's line breaks as \n, and may escape its quotes.
var namesManifest = regexp.MustCompile(`Could not update (\S+) \\?"([^"\\\s]+)\\?"[^\n]*?(?:\\n|\n|$)`)

// A Deployment that was applied and does not roll out has messages of its own.
var namesWorkload = regexp.MustCompile(
	`(?:^|\* )(deployment) ([a-z0-9-]+/[a-z0-9.-]+) (?:is|has a replica failure) [^\n]*?(?:\\n|\n|$)`)

// Manifests returns those that a Failing message names.
func Manifests(message string) []Manifest {
	var manifests []Manifest
	matches := namesManifest.FindAllStringSubmatch(message, -1)
	for _, match := range append(matches, namesWorkload.FindAllStringSubmatch(message, -1)...) {
		said := strings.TrimSpace(strings.TrimPrefix(strings.TrimSuffix(match[0], `\n`), "* "))
		manifests = append(manifests, Manifest{Kind: match[1], Name: match[2], Error: said})
	}
	return manifests
}

var (
	namesRelease      = regexp.MustCompile(`\bversion="([^"]+)"`)
	namesArchitecture = regexp.MustCompile(`\barchitecture="([^"]+)"`)
)

// Release returns the version that a ReleaseAccepted message is about, or "".
func Release(message string) string { return firstGroup(namesRelease, message) }

// Architecture returns that of the release in a ReleaseAccepted message, or "".
func Architecture(message string) string { return firstGroup(namesArchitecture, message) }

func firstGroup(pattern *regexp.Regexp, message string) string {
	if match := pattern.FindStringSubmatch(message); match != nil {
		return match[1]
	}
	return ""
}

// Awaited returns the operators of a message that lists all those which have yet
// to finish. The forms about overdue or Degraded operators leave the others out.
func Awaited(message string) []string {
	match := listsAwaited.FindStringSubmatch(message)
	if match == nil {
		return nil
	}
	return strings.Split(match[1], ", ")
}
