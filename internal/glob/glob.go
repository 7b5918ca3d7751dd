// Package glob matches the parts of a condition's reason, for exceptions and for a policy's rules.
package glob

import (
	"fmt"
	"path"
	"regexp"
	"slices"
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
	matched, _ := path.Match(hideSlashes(string(g)), hideSlashes(part)) // Parse checked the syntax.
	return matched
}

func hideSlashes(s string) string { return strings.ReplaceAll(s, "/", "\x00") }

var (
	escaped = regexp.MustCompile(`(?s)\\.`)
	// token is an escaped character or a wildcard.
	token = regexp.MustCompile(`(?s)\\.|[*?]|\[(?:\\.|[^\]\\])+\]`)
)

// Includes reports whether g matches all that other does. It may miss a case in
// which both have wildcards.
func (g Glob) Includes(other Glob) bool {
	if g == other || g == "*" {
		return true
	}
	// Only a star is sure to match whatever a wildcard stands for.
	sample := other.Sample()
	onlyStars := !strings.ContainsAny(escaped.ReplaceAllString(string(g), ""), "?[")
	return (onlyStars || !strings.Contains(sample, wild)) && g.Matches(sample)
}

// wild is no character, and stands for a wildcard in a sample.
const wild = "\uffff"

// Sample returns the glob as plain text. A glob that includes g matches it.
func (g Glob) Sample() string {
	return token.ReplaceAllStringFunc(string(g), func(t string) string {
		if literal, ok := strings.CutPrefix(t, `\`); ok {
			return literal
		}
		return wild
	})
}

// Texts returns those between the wildcards, which are in every part that the glob matches.
// If there are none it returns the empty text.
func (g Glob) Texts() []string {
	texts := slices.DeleteFunc(strings.Split(g.Sample(), wild), func(text string) bool { return text == "" })
	if len(texts) == 0 {
		return []string{""}
	}
	return texts
}

// AnyMatches reports whether one of the globs covers the part.
func AnyMatches(globs []Glob, part string) bool {
	return slices.ContainsFunc(globs, func(g Glob) bool { return g.Matches(part) })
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

// Parse checks a glob as a file has it.
func Parse(s string) (Glob, error) {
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
