package text

import (
	"regexp"
	"strings"
)

// keyKind says what a key holds, going by its last words.
type keyKind int

const (
	ordinaryKey keyKind = iota
	// passwordKey holds a secret that may look like any word.
	passwordKey
	// tokenKey holds a secret, but also ends clauses: "failed to get token: timeout".
	tokenKey
	// objectKey is a tokenKey that may also be followed by the name of a Secret.
	objectKey
	// headerKey holds a scheme and a secret, or several secrets.
	headerKey
)

// keyHints has a part of every word in keyKinds.
var keyHints = []string{"pass", "pwd", "token", "secret", "key", "sig", "auth", "cred", "cookie", "psk", "dockerc"}

// keyKinds match a key in snake_case. Words that end other words ("bypass") must stand alone.
var keyKinds = []struct {
	kind    keyKind
	pattern *regexp.Regexp
}{
	{passwordKey, keyEndingIn(`pass_?(?:words?|wd|phrases?|code)|_pass|(?:^|_)(?:pwd|psk)`)},
	{headerKey, keyEndingIn(`authorization|cookie`)},
	{objectKey, keyEndingIn(`secret|credentials?|(?:^|_)creds`)},
	{tokenKey, keyEndingIn(`tokens?|signature|docker_?c(?:onfig_?json|fg)|(?:^|_)(?:sig|auth|pass)|^key_data|` +
		`(?:api|access|account|app|auth|client|encryption|license|master|private|secret|session|shared|signing|ssh|` +
		`storage|subscription|tls)_?keys?`)},
}

// keyEndingIn allows for words that only say how the value is written.
func keyEndingIn(words string) *regexp.Regexp {
	const forms = `data|value|string|text|bytes|hash|pem|json|base|b64|base64|\d+`
	return regexp.MustCompile(`(?:` + words + `)(?:_?(?:` + forms + `))*$`)
}

var wordBreak = regexp.MustCompile(`([a-z\d])([A-Z])|[.-]`)

func kindOfKey(key string) keyKind {
	const longest = 64 // Only the end counts.
	key = strings.ToLower(wordBreak.ReplaceAllString(key[max(len(key)-longest, 0):], "${1}_${2}"))
	for _, k := range keyKinds {
		if k.pattern.MatchString(key) {
			return k.kind
		}
	}
	return ordinaryKey
}

func isAlphanumeric(c byte) bool {
	return isLetter(c) || '0' <= c && c <= '9'
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func inKey(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }
