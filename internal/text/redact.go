package text

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const redacted = "[redacted]"

// The parts of a command, as a shell has it or as a JSON list. At most one operand
// stands among the options, which tells "login -u joe host -p X" from a sentence.
const (
	argumentBreak = `(?: +|\\?", ?\\?")`
	operand       = `(?:"[^"\n]*"|'[^'\n]*'|[^\s;|&-](?:[^\s;|&]*[^\s;|&:])?)`
	options       = `(?:` + argumentBreak + `-[^\s;|&]+?(?:` + argumentBreak + operand + `)??)*?`
	passwordFlag  = argumentBreak + `-p(?:` + argumentBreak + `|=)?(\\"[^"\n]*"|"[^"\n]*"|'[^'\n]*'|[^\s"']+)`
)

// shapes are the credentials that their own form gives away, with no key to mark
// them. The first group is the secret. Hints spare most text the expression.
var shapes = []struct {
	hints           []string
	pattern, unless *regexp.Regexp
}{
	{[]string{"@"}, re(`://([^/\s"']+|[^/\s"':@]+:[^\d\s"'][^\s"']*)@`), nil},
	// An image with a tag and a digest, an address and a principal only look like user:password@host.
	{[]string{"@"}, re(`[\w.%+-]+:([^\s"'/][^\s"']*)@[\w\[][\w.-]*`),
		re(`(?i)@sha\d+$|^(?:mailto|system|serviceaccount|group):`)},
	{[]string{"-u ", "-user"}, re(`(?:curl .*?-u|--user|--proxy-user)[ =]['"]?[^\s:]+:([^\s"']+)`), nil},
	{[]string{"login", "sshpass"},
		re(`\b(?:login` + options + `(?:` + argumentBreak + operand + options + `)?|sshpass)` + passwordFlag), nil},
	// In a sentence, a digit tells a password from prose, unless it is a count or an encoding.
	{[]string{"pass"},
		re(`(?i)\bpass(?:word|phrase)(?: (?:is|was):?| for [\w"'@.-]{1,64}:) +([^\s"'(/:]*\d[^\s"':]*)(?:[\s"']|$)`),
		re(`(?i) (?:\d{1,3}[a-z]?|(?:base|sha|md|utf)-?\d+(?:-[a-z]+)?)[.,;)]?[\s"']?$`)},
	{[]string{"bearer"}, re(`(?i)\bbearer +([\w.~+/=-]{16,}|[a-z]*[\d~+/=_-][\w.~+/=-]{3,})`), nil},
	{[]string{"sha256~"}, re(`sha256~([\w-]{8,})`), nil},
	{[]string{"eyj"}, re(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`), nil},
	{[]string{"private key"},
		re(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.+?(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|$))`), nil},
}

func re(pattern string) *regexp.Regexp { return regexp.MustCompile(pattern) }

// extent is a part of a text, in bytes.
type extent struct{ from, to int }

// Redact removes credentials: whatever a key such as "password" marks as one, in
// any notation (see markedSecrets), and whatever has the shape of one.
func Redact(s string) string {
	if !mayHoldSecret(s) {
		return s
	}
	lower := strings.ToLower(s)
	secrets := markedSecrets(s)
	for _, shape := range shapes {
		if !containsAny(lower, shape.hints) {
			continue
		}
		for _, match := range shape.pattern.FindAllStringSubmatchIndex(s, -1) {
			if shape.unless == nil || !shape.unless.MatchString(s[match[0]:match[1]]) {
				secrets = append(secrets, extent{match[2], match[3]})
			}
		}
	}
	return blankOut(s, secrets)
}

// hintStarts marks the first three bytes of every hint but "@".
var hintStarts = func() (starts [1 << 15]bool) {
	hints := slices.Clone(keyHints)
	for _, shape := range shapes {
		hints = append(hints, shape.hints...)
	}
	for _, hint := range hints {
		if len(hint) >= 3 {
			starts[slide(slide(slide(0, hint[0]), hint[1]), hint[2])] = true
		}
	}
	return starts
}()

// slide keeps the low five bits of the last three bytes, in which a letter's two cases agree.
func slide(window uint, c byte) uint { return (window<<5 | uint(c&31)) & (1<<15 - 1) }

// mayHoldSecret rules most text out in one pass.
func mayHoldSecret(s string) bool {
	var window uint
	for i := range len(s) {
		window = slide(window, s[i])
		if hintStarts[window] || s[i] == '@' {
			return true
		}
	}
	return false
}

// blankOut replaces the secrets, which may overlap.
func blankOut(s string, secrets []extent) string {
	if len(secrets) == 0 {
		return s
	}
	slices.SortFunc(secrets, func(a, b extent) int { return a.from - b.from })
	var b strings.Builder
	done := 0
	for i, secret := range secrets {
		if i == 0 || secret.from > done {
			b.WriteString(s[done:secret.from])
			b.WriteString(redacted)
		}
		done = max(done, secret.to)
	}
	b.WriteString(s[done:])
	return b.String()
}

func containsAny(s string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// Clean prepares outside text for storing: valid UTF-8, redacted and bounded.
func Clean(s string, limit int) string {
	// Redaction shortens a text, so more than the limit is looked at, but not all of a huge one.
	head := s[:min(len(s), 4*limit+1024)]
	clean := head
	if !utf8.ValidString(head) { // Checking is many times quicker than replacing.
		clean = strings.ToValidUTF8(head, "\uFFFD")
	}
	clean = Redact(clean)
	if len(head) < len(s) && len(clean) <= limit {
		limit = len(clean) - 1 // It must say that it was cut.
	}
	return cut(clean, len(s)-len(head), limit)
}
