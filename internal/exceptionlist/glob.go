package exceptionlist

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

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

var (
	escaped = regexp.MustCompile(`(?s)\\.`)
	// token is an escaped character or a wildcard.
	token = regexp.MustCompile(`(?s)\\.|[*?]|\[(?:\\.|[^\]\\])+\]`)
)

// includes reports whether g matches all that other does. It may miss a case in
// which both have wildcards.
func (g Glob) includes(other Glob) bool {
	// Only a star is sure to match whatever a wildcard stands for.
	const wild = "\uffff"
	sample := token.ReplaceAllStringFunc(string(other), func(t string) string {
		if literal, ok := strings.CutPrefix(t, `\`); ok {
			return literal
		}
		return wild
	})
	onlyStars := !strings.ContainsAny(escaped.ReplaceAllString(string(g), ""), "?[")
	return g == other || ((onlyStars || !strings.Contains(sample, wild)) && g.Matches(sample))
}

// maxLiteral is far above the length of any real reason, in bytes.
const maxLiteral = 256

// Literal returns the glob for just this part of a reason. A character that is
// unsafe to show becomes ?, and the tail of an endless reason becomes *.
func Literal(part string) Glob {
	var b strings.Builder
	for i, r := range part {
		switch {
		case i >= maxLiteral:
			// The ? keeps a last full stop from reading as ".*".
			return Glob(b.String() + "?*")
		case r == utf8.RuneError || !unicode.IsPrint(r):
			b.WriteByte('?')
		case strings.ContainsRune(`\*?[]+|^$ ,;“”‘’`, r):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return Glob(b.String())
}

// slips are well-formed globs that would quietly match nothing. An operator that
// really has such a reason is matched by escaping the character.
var slips = []struct {
	pattern *regexp.Regexp
	fix     string
}{
	{regexp.MustCompile(`::`), `has several parts, and each is matched by itself: write A::B as [A, B]`},
	{regexp.MustCompile(`[“”‘’]`), `has typographic quotes: use plain ones`},
	{regexp.MustCompile(`\.[*+]|\||^\^|\$$`),
		`looks like a regular expression: write a glob, in which * stands for any text`},
	{regexp.MustCompile(`[\s,;]`), `looks like several reasons: write them as [A, B], ` +
		`or put \ before a space or comma that is part of the reason`},
}

func parseGlob(s string) (Glob, error) {
	if _, err := path.Match(hideSlashes(s), ""); err != nil {
		return "", fmt.Errorf(`%s is not a valid glob: close each [ with ], `+
			`and write \[ or \\ for the character itself`, yamlfile.Quote(s))
	}
	bare := escaped.ReplaceAllString(s, "_")
	for _, slip := range slips {
		if slip.pattern.MatchString(bare) {
			return "", fmt.Errorf("%s %s", yamlfile.Quote(s), slip.fix)
		}
	}
	return Glob(s), nil
}
