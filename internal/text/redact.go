package text

import (
	"regexp"
	"strings"
)

const (
	secretKeys = `token|passw(?:or)?d|client[-_]?secret|(?:api|access|account|secret)[-_]?key|signature|\bsig`
	bareValue  = `[^\s&"'\\,;\[\]]`
)

var keyHints = []string{"token", "passw", "secret", "key", "sig", "auth"}

// secrets are the shapes in which operators' messages and client errors quote
// credentials. The first group is kept. Hints spare most text the expression.
var secrets = []struct {
	hints   []string
	pattern *regexp.Regexp
	replace string
}{
	{[]string{"@"}, regexp.MustCompile(`(://)(?:[^/\s"']+|[^/\s"':@]+:[^\d\s"'][^\s"']*)@`), "${1}[redacted]@"},
	{[]string{"bearer", "basic"}, regexp.MustCompile(`(?i)(\b(?:bearer|authorization: *basic) +)(?:[\w.~+/=-]{16,}|[a-z]*[\d.~+/=_-][\w.~+/=-]{3,})`), "${1}[redacted]"},
	{[]string{"sha256~"}, regexp.MustCompile(`(sha256~)[\w-]{8,}`), "${1}[redacted]"},
	{[]string{"eyj"}, regexp.MustCompile(`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`), "[redacted]"},
	{[]string{"private key"}, regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----).*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)`), "${1}[redacted]"},
	{keyHints, regexp.MustCompile(`(?i)((?:` + secretKeys + `|"auth)\\?"? *[:=] *\\?")[^"\\]+`), "${1}[redacted]"},
	{keyHints, regexp.MustCompile(`(?i)((?:` + secretKeys + `) *[:=] *')[^']+`), "${1}[redacted]"},
	{keyHints, regexp.MustCompile(`(?i)((?:` + secretKeys + `|secret) *= *|--(?:token|password) +|passw(?:or)?d: *)` + bareValue + `+`), "${1}[redacted]"},
	// After a colon, prose is likelier than a secret: "failed to get token: timeout".
	{keyHints, regexp.MustCompile(`(?i)((?:` + secretKeys + `): *)(?:[\w+/=-]*\d[\w+/=-]*[a-z]|[\w+/=-]*[a-z][\w+/=-]*\d|[\w+/=-]{16})` + bareValue + `*`), "${1}[redacted]"},
}

// Redact removes what looks like a credential.
func Redact(s string) string {
	// Every shape has one of these, but for a bearer token and a JWT.
	lower := strings.ToLower(s)
	if !strings.ContainsAny(s, ":=~-") && !strings.Contains(lower, "bearer") && !strings.Contains(s, "eyJ") {
		return s
	}
	for _, secret := range secrets {
		for _, hint := range secret.hints {
			if strings.Contains(lower, hint) {
				s = secret.pattern.ReplaceAllString(s, secret.replace)
				break
			}
		}
	}
	return s
}

// Clean prepares outside text for storing: valid UTF-8, redacted and bounded.
func Clean(s string, limit int) string {
	return Cut(Redact(strings.ToValidUTF8(s, "\uFFFD")), limit)
}
