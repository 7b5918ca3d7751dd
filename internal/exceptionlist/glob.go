package exceptionlist

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

// Glob matches one "::" part of a reason, whole and in its own case. It has the
// syntax of path.Match, except that a slash is a character like any other.
type Glob string

// Matches reports whether the glob covers the part.
func (g Glob) Matches(part string) bool {
	matched, _ := path.Match(hideSlashes(string(g)), hideSlashes(part)) // parseGlob checked the syntax.
	return matched
}

func hideSlashes(s string) string { return strings.ReplaceAll(s, "/", "\x00") }

var escaped = regexp.MustCompile(`\\.`)

// slips are well-formed globs that would quietly match nothing. An operator that
// really has such a reason is matched by escaping the character.
var slips = []struct {
	pattern *regexp.Regexp
	fix     string
}{
	{regexp.MustCompile(`::`), `has several parts, and each is matched by itself: write A::B as [A, B]`},
	{regexp.MustCompile(`[“”‘’]`), `has typographic quotes: use plain ones`},
	{regexp.MustCompile(`\.[*+]|\||^\^|\$$`), `looks like a regular expression: write a glob, in which * stands for any text`},
	{regexp.MustCompile(`[\s,;]`), `looks like several reasons: write them as [A, B], or put \ before a space or comma that is part of the reason`},
}

func parseGlob(s string) (Glob, error) {
	if _, err := path.Match(hideSlashes(s), ""); err != nil {
		return "", fmt.Errorf(`%s is not a valid glob: close each [ with ], and write \[ or \\ for the character itself`, yamlfile.Quote(s))
	}
	bare := escaped.ReplaceAllString(s, "_")
	for _, slip := range slips {
		if slip.pattern.MatchString(bare) {
			return "", fmt.Errorf("%s %s", yamlfile.Quote(s), slip.fix)
		}
	}
	return Glob(s), nil
}
