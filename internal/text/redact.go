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
	hints   []string
	pattern *regexp.Regexp
}{
	{[]string{"@"}, regexp.MustCompile(`://([^/\s"']+|[^/\s"':@]+:[^\d\s"'][^\s"']*)@`)},
	{[]string{"-u ", "-user"}, regexp.MustCompile(`(?:curl .*?-u|--user|--proxy-user)[ =]['"]?[^\s:]+:([^\s"']+)`)},
	{[]string{"login", "sshpass"}, regexp.MustCompile(
		`\b(?:login` + options + `(?:` + argumentBreak + operand + options + `)?|sshpass)` + passwordFlag)},
	{[]string{"bearer"}, regexp.MustCompile(`(?i)\bbearer +([\w.~+/=-]{16,}|[a-z]*[\d~+/=_-][\w.~+/=-]{3,})`)},
	{[]string{"sha256~"}, regexp.MustCompile(`sha256~([\w-]{8,})`)},
	{[]string{"eyj"}, regexp.MustCompile(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`)},
	{[]string{"private key"}, regexp.MustCompile(
		`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.+?(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|$))`)},
}

var (
	// login is user:password@host with no scheme before it.
	login = regexp.MustCompile(`([\w.%+-]+):([^\s"'/][^\s"']*)@([\w\[][\w.-]*)`)
	// notLogin is what only looks like one: an image with a tag and a digest, an
	// address, or a principal of Kubernetes or Google Cloud.
	notLogin = regexp.MustCompile(`(?i)@sha\d+$|^(?:mailto|system|serviceaccount|group):`)

	// spoken is the word that a sentence gives as a password. A digit tells one from prose.
	spoken = regexp.MustCompile(
		`(?i)\bpass(?:word|phrase)(?: (?:is|was):?| for [\w"'@.-]{1,64}:) +([^\s"'(/:]*\d[^\s"':]*)(?:\s|$|["'])`)
	// notSpoken is a count, a length of time, or the name of an encoding or a hash.
	notSpoken = regexp.MustCompile(`(?i)^(?:\d{1,3}[a-z]?|(?:base|sha|md|utf)-?\d+(?:-[a-z]+)?)[.,;)]?$`)
)

// extent is a part of a text, in bytes.
type extent struct{ from, to int }

// Redact removes credentials: whatever a key such as "password" marks as one, in
// any notation (see markedSecrets), and whatever has the shape of one.
func Redact(s string) string {
	if !mayHoldSecret(s) {
		return s
	}
	lower := lowerASCII(s)
	secrets := markedSecrets(s, lower)
	for _, shape := range shapes {
		if containsAny(lower, shape.hints) {
			for _, match := range shape.pattern.FindAllStringSubmatchIndex(s, -1) {
				secrets = append(secrets, extent{match[2], match[3]})
			}
		}
	}
	if strings.Contains(s, "@") {
		for _, match := range login.FindAllStringSubmatchIndex(s, -1) {
			if !notLogin.MatchString(s[match[0]:match[1]]) {
				secrets = append(secrets, extent{match[4], match[5]})
			}
		}
	}
	if strings.Contains(lower, "pass") {
		for _, match := range spoken.FindAllStringSubmatchIndex(s, -1) {
			if !notSpoken.MatchString(s[match[2]:match[3]]) {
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

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(s string) string {
	lower := []byte(s)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return string(lower)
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
