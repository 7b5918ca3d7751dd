package text

import (
	"cmp"
	"slices"
	"strings"
)

const (
	quote  = `(?:\\*["'` + "`" + `]|` + entity + `)`
	entity = `(?:&quot;|&#3[49];|%22)`
	// forms may follow the words of a key, and only say how its value is written.
	forms = `(?:[_.-]?(?:data|value|string|text|bytes|hash|pem|json|base|b64|base64|\d+))*$`
	// longestHarmless is the longest value that may be taken for a word or a name.
	longestHarmless = 128
)

// keyHints has a part of every word in the expressions for keys.
var keyHints = []string{"pass", "pwd", "token", "secret", "key", "sig", "auth", "cred", "cookie", "psk", "dockerc"}

// Keys, in snake_case. Words that end other words ("bypass") must stand alone.
var (
	wordBreak = re(`([a-z\d])([A-Z])|[.-]`)
	// A password may look like any word. A header holds a scheme and a secret, or several secrets.
	passwordKey = re(`(?:pass_?(?:words?|wd|phrases?|code)|_pass|(?:^|_)(?:pwd|psk))` + forms)
	headerKey   = re(`(?:authorization|cookie)` + forms)
	// An objectKey may be followed by the name of a Secret.
	objectKey = re(`(?:secret|credentials?|(?:^|_)creds)` + forms)
	tokenKey  = re(`(?:tokens?|signature|docker_?c(?:onfig_?json|fg)|(?:^|_)(?:sig|auth|pass)|^key_data|` +
		`(?:api|access|account|app|auth|client|encryption|license|master|private|secret|session|shared|signing|ssh|` +
		`storage|subscription|tls)_?keys?)` + forms)
)

// Links from a key to its value, and values. The group that matches is the secret.
var (
	// The first form is that of an environment variable: {"name":"DB_PASSWORD","value":"X"}.
	dataLink = re(`^(?:` + quote + `?[,\s]+` + quote + `?[vV]alue` + quote + `?[ \t]*[:=]|` +
		quote + `?\]?[ \t]*(?::=|=>|==?|%3[dD]))[ \t]*`)
	colonLink = re(`^(?:` + quote + `\s*:\s*|[ \t]*:[ \t]*)`)
	spaceLink = re(`^(?: is)?[ \t]+`)
	openQuote = re(`^b?` + quote)

	element = re(`^(?: [^<>]{0,200}[^<>/])?>\s*(?:<!\[CDATA\[((?s).*?)(?:\]\]>|$)|([^<]*)</)`)
	// enclosedValue ends with its line if it is never closed.
	enclosedValue = re(`^(?:` + strings.Join([]string{
		`b?"((?:\\.|[^"\n])*)`, `b?'((?:(?:\\.|[^'\n])(?:'')*)*)`, "`([^`\n]*)",
		`b?\\["']((?:\\{3}["']|.)*?)(?:\\["']|\n|$)`, `b?\\+["'](.*?)(?:\\+["']|\n|$)`,
		entity + `(.*?)(?:` + entity + `|\n|$)`,
		`[|>][+-]?\r?\n[ \t]+(.*(?:\n[ \t]+.*)*)`, `\r?\n[ \t]+([^\s:]+)\r?(?:\n|$)`, // YAML, on the next line
		`(\[redacted\][\w+/=-]*)`, `\[()\{`, `\[((?:\[redacted\]|[^\]\n])*)`, // A list of structures is left to their keys.
	}, "|") + `)`)
	scheme      = re(`^(?i:basic|bearer|digest|negotiate|ntlm|token|oauth|sharedkey|aws[\w-]*) +`)
	headerValue = re(`^((?:[\w-]+ +)?(?:\[redacted\]|[^\s"'\\,;\]}]|"[^"\s]*"|[,;] ?[\w-]+=)*)`)
	// bareValue ends at a space, or at punctuation that leads on to something else.
	bareValue = re(`^(.*?)(?:[\s"]|$|[,;&\]}'\\]{1,8}(?:[\s"]|$|[\w.-]{1,64}[=:])|\\[nr]|&quot;)`)
)

// Values that are no secret.
var (
	// noSecret is a switch, an absence, or a structure whose own keys decide.
	noSecret = re(`^(?:(?i:true|false|null|nil|none|<nil>)\)?$|map\[|&?[\w.]*\{(?:$|\w+:))`)
	// prose is a word, an error's name or code, a link in a chain of errors, a path or a URL.
	prose = re(`^\(?(?:[A-Za-z][a-z']{0,14}(?:[-/][a-z]{1,14})?|(?:[A-Z]{1,4}[a-z]{2,14}){2,}(?:I[dD]|[45]\d\d)?|` +
		`[A-Z]{2,4}|\d{1,5}|x509|oauth2|[\w.-]{1,40}:|(?:/[a-z.][a-z\d._-]*)+|https?://.*)[.:)]*$`)
	objectName = re(`^[a-z][a-z\d]{0,14}(?:[./-][a-z\d]{1,15})+[.:)]?$`)
	// opensClause are the few words that are not taken for a password.
	opensClause = re(`^(?:no|not|is|must|the|secrets?|failed|unable|cannot|invalid|error|context|` +
		`missing|timed|unauthorized:|unknown:)$`)
	// sentenceSoFar ends within a sentence, and goesOn is the rest of one.
	sentenceSoFar = re(`[A-Za-z\d/][ "']*$`)
	goesOn        = re(`^` + quote + `? +(?:["(/]|[\w'/.-]+(?:[\s,;)]|: |$))`)
)

// markedSecrets finds the values of keys that name a secret. Every notation is read as a
// key, a link and a value. Only a colon or a space may also be prose, and then the value decides.
func markedSecrets(s string) (secrets []extent) {
	for at := 0; at < len(s); at++ {
		from := at
		for at < len(s) && inKey(s[at]) {
			at++
		}
		if !containsAny(strings.ToLower(s[from:at]), keyHints) {
			continue
		}
		if value := secretAfter(s[max(from-8, 0):from], s[from:at], s[at:]); value.to > value.from {
			secrets = append(secrets, extent{at + value.from, at + value.to})
			// The value may end in the next key. Reading all of it again would be quadratic.
			at = max(at, at+value.to-longestHarmless)
		}
	}
	return secrets
}

// secretAfter returns the secret in s, the text after a key, or an empty extent.
func secretAfter(before, key, s string) extent {
	isFlag := key[0] == '-'
	key = strings.ToLower(wordBreak.ReplaceAllString(key[max(len(key)-64, 0):], "${1}_${2}"))
	isPassword, isObject := passwordKey.MatchString(key), objectKey.MatchString(key)
	if !isPassword && !isObject && !headerKey.MatchString(key) && !tokenKey.MatchString(key) {
		return extent{}
	}
	if strings.HasSuffix(before, "<") || strings.HasSuffix(before, ":") && strings.HasPrefix(s, ">") {
		if match := element.FindStringSubmatchIndex(s); match != nil {
			return group(match, 0)
		}
	}
	data, colon := dataLink.FindString(s), colonLink.FindString(s)
	link := cmp.Or(data, colon, spaceLink.FindString(s))
	if link == "" || data+colon == "" && !isFlag && !openQuote.MatchString(s[len(link):]) {
		return extent{}
	}
	value, enclosed := valueAt(s, len(link), key)
	word, rest := s[value.from:value.to], s[value.to:]
	var harmless bool
	switch {
	case data != "" || len(word) > longestHarmless:
	case colon != "" && isPassword:
		harmless = !enclosed && opensClause.MatchString(word) && goesOn.MatchString(rest)
	case colon != "":
		harmless = (sentenceSoFar.MatchString(before) || goesOn.MatchString(rest)) &&
			(isObject && objectName.MatchString(word) || !enclosed && prose.MatchString(word))
	case isFlag:
		harmless = !enclosed && (strings.HasPrefix(word, "-") || slices.Contains([]string{"flag", "is", "or", "and"}, word))
	default: // What a sentence quotes as a secret is a name.
		harmless = isObject || !isPassword && (prose.MatchString(word) || objectName.MatchString(word))
	}
	if harmless {
		return extent{}
	}
	return value
}

// valueAt returns the key's value at s[at:], less its quotes or brackets, and whether it had any.
func valueAt(s string, at int, key string) (value extent, enclosed bool) {
	rest, isHeader := s[at:], headerKey.MatchString(key)
	switch match := enclosedValue.FindStringSubmatchIndex(rest); {
	case match != nil:
		value, enclosed = group(match, at), true
	case isHeader && (scheme.MatchString(rest) || strings.HasSuffix(key, "cookie")):
		value = group(headerValue.FindStringSubmatchIndex(rest), at)
	default:
		value = group(bareValue.FindStringSubmatchIndex(rest), at)
		if noSecret.MatchString(s[at:min(value.to, at+longestHarmless)]) {
			return extent{}, false
		}
	}
	if named := scheme.FindString(s[value.from:value.to]); named != "" && isHeader {
		return extent{value.from + len(named), value.to}, true
	}
	return value, enclosed
}

// group returns the one group that took part in a match which began at the offset.
func group(match []int, offset int) extent {
	i := 2 + slices.IndexFunc(match[2:], func(index int) bool { return index >= 0 })
	return extent{offset + match[i], offset + match[i+1]}
}

func inKey(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }
