package text

import (
	"regexp"
	"strings"
)

// markedSecrets finds the values of keys that name a secret. Every notation is
// read as the same three parts:
//
//	key               link    value
//	client-key-data   :       X
//	"secret           ":      "X"
//	Authorization     :       [Basic X]
//	<password         >       X</password>
//	--token           space   X
//
// Only a bare colon or a space may also be prose, and then the value decides.
func markedSecrets(s, lower string) []extent {
	if !containsAny(lower, keyHints) {
		return nil
	}
	var secrets []extent
	var m mark
	for at := 0; at < len(s); at++ {
		key := extent{at, at}
		for key.to < len(s) && inKey(s[key.to]) {
			key.to++
		}
		at = key.to
		if !containsAny(lower[key.from:key.to], keyHints) {
			continue
		}
		if name := s[key.from:key.to]; name != m.key {
			m = mark{key: name, kind: kindOfKey(name)}
		}
		m.before = s[:key.from]
		if m.kind == ordinaryKey {
			continue
		}
		if value := m.secretIn(s[key.to:]); value.to > value.from {
			secrets = append(secrets, extent{key.to + value.from, key.to + value.to})
			// The value may end in the next key. Reading all of it again would be quadratic.
			at = max(at, key.to+value.to-longestHarmless)
		}
	}
	return secrets
}

// longestHarmless is the longest value that may be taken for a word or a name.
const longestHarmless = 128

// mark is a key that names a secret, and the text before it.
type mark struct {
	before, key string
	kind        keyKind
}

const quote = `(?:\\*["'` + "`" + `]|&quot;|&#3[49];|%22)`

var (
	// A link joins a key to its value. The first form is that of an environment
	// variable: {"name":"DB_PASSWORD","value":"X"}.
	dataLink = regexp.MustCompile(`^(?:` + quote + `?[,\s]+` + quote + `?[vV]alue` + quote + `?[ \t]*[:=]|` +
		quote + `?\]?[ \t]*(?::=|=>|==?|%3[dD]))[ \t]*`)
	colonLink = regexp.MustCompile(`^(?:` + quote + `\s*:\s*|[ \t]*:[ \t]*)`)
	spaceLink = regexp.MustCompile(`^(?: is)?[ \t]+`)
	element   = regexp.MustCompile(`^(?: [^<>]{0,200}[^<>/])?>\s*(?:<!\[CDATA\[((?s).*?)(?:\]\]>|$)|([^<]*)</)`)

	openQuote = regexp.MustCompile(`^b?(` + quote + `)`)
	scheme    = regexp.MustCompile(`^(?i:basic|bearer|digest|negotiate|ntlm|token|oauth|sharedkey|aws[\w-]*) +`)
	// block is a YAML value that begins on the next line.
	block = regexp.MustCompile(`^(?:[|>][+-]?\r?\n[ \t]+(.*(?:\n[ \t]+.*)*)|\r?\n[ \t]+([^\s:]+)\r?(?:\n|$))`)
	// valueEnds is punctuation that ends a value, rather than being part of it.
	valueEnds = regexp.MustCompile(`^(?:[,;&\]}'\\]{1,8}(?:[\s"]|$|[\w.-]{1,64}[=:])|\\[nr]|&quot;)`)

	// noSecret is a switch, an absence, or a structure whose own keys decide.
	noSecret = regexp.MustCompile(`^(?:(?i:true|false|null|nil|none|<nil>)\)?$|map\[|&?[\w.]*\{(?:$|\w+:))`)
	// prose is a word, a status code, a link in a chain of errors, a path or a URL.
	prose = regexp.MustCompile(`^\(?(?:[A-Za-z][a-z']{0,14}(?:[-/][a-z]{1,14})?|(?:[A-Z]{1,4}[a-z]{2,14}){2,}|` +
		`[A-Z]{2,4}|\d{1,5}|x509|oauth2|[\w.-]{1,40}:|(?:/[a-z.][a-z\d._-]*)+|https?://.*)[.:)]*$`)
	objectName = regexp.MustCompile(`^[a-z][a-z\d]{0,14}(?:[./-][a-z\d]{1,15})+[.:)]?$`)
	// opensClause are the few words that are not taken for a password.
	opensClause = regexp.MustCompile(`^(?:no|not|is|must|the|secrets?|failed|unable|cannot|invalid|error|context|` +
		`missing|timed|unauthorized:|unknown:)$`)
	// goesOn is the rest of a sentence, as opposed to the next key or nothing.
	goesOn = regexp.MustCompile(`^` + quote + `? +(?:["(/]|[\w'/.-]+(?:[\s,;)]|: |$))`)
)

// secretIn returns the secret in the text after the key, or an empty extent.
func (m mark) secretIn(after string) extent {
	if strings.HasSuffix(m.before, "<") || strings.HasSuffix(m.before, ":") && strings.HasPrefix(after, ">") {
		if match := element.FindStringSubmatchIndex(after); match != nil {
			return extent{max(match[2], match[4]), max(match[3], match[5])}
		}
	}
	if link := dataLink.FindString(after); link != "" {
		value, _ := m.valueAt(after, len(link))
		return value
	}
	if link := colonLink.FindString(after); link != "" {
		value, enclosed := m.valueAt(after, len(link))
		if m.readsAsProse(after[value.from:value.to], after[value.to:], enclosed) {
			return extent{}
		}
		return value
	}
	if link := spaceLink.FindString(after); link != "" {
		return m.secretAfterSpace(after, len(link))
	}
	return extent{}
}

// secretAfterSpace takes a flag's argument, and what a sentence quotes as a
// password or a token. What it quotes as a secret is a name.
func (m mark) secretAfterSpace(s string, at int) extent {
	isFlag := strings.HasPrefix(m.key, "-")
	if strings.HasPrefix(s[at:], "-") || !isFlag && (m.kind == objectKey || !openQuote.MatchString(s[at:])) {
		return extent{}
	}
	value, enclosed := m.valueAt(s, at)
	word := s[value.from:value.to]
	isWord := len(word) <= longestHarmless && (prose.MatchString(word) || objectName.MatchString(word))
	if isFlag && !enclosed && (word == "flag" || word == "is" || word == "or" || word == "and") {
		return extent{}
	}
	if !isFlag && m.kind != passwordKey && isWord {
		return extent{}
	}
	return value
}

// readsAsProse tells "failed to get token: timeout" from "token: hunter2".
func (m mark) readsAsProse(value, rest string, enclosed bool) bool {
	if len(value) > longestHarmless {
		return false
	}
	if m.kind == passwordKey {
		return !enclosed && opensClause.MatchString(value) && goesOn.MatchString(rest)
	}
	last := strings.TrimRight(m.before, ` "'`)
	inSentence := last != "" && (isAlphanumeric(last[len(last)-1]) || strings.HasSuffix(last, "/"))
	if !inSentence && !goesOn.MatchString(rest) {
		return false
	}
	if m.kind == objectKey && objectName.MatchString(value) {
		return true
	}
	return !enclosed && prose.MatchString(value)
}

// valueAt returns the value that begins at s[at:], less its quotes or brackets,
// and whether it had any. One that is never closed ends with its line.
func (m mark) valueAt(s string, at int) (value extent, enclosed bool) {
	rest := s[at:]
	if match := block.FindStringSubmatchIndex(rest); match != nil {
		return extent{at + max(match[2], match[4]), at + max(match[3], match[5])}, true
	}
	opening := openQuote.FindStringSubmatch(rest)
	switch {
	case opening != nil:
		at += len(opening[0])
		value, enclosed = extent{at, at + closingQuote(s[at:], opening[1])}, true
	case strings.HasPrefix(rest, "[") && !strings.HasPrefix(rest, redacted):
		value, enclosed = listAt(s, at+1), true
	case m.kind == headerKey && (scheme.MatchString(rest) || strings.HasSuffix(lowerASCII(m.key), "cookie")):
		value = extent{at, at + len(headerValue.FindString(rest))}
	default:
		value = extent{at, at + bareLength(rest)}
		if noSecret.MatchString(s[at:min(value.to, at+longestHarmless)]) {
			return extent{}, false
		}
	}
	if named := scheme.FindString(s[value.from:value.to]); named != "" && m.kind == headerKey {
		return extent{value.from + len(named), value.to}, true
	}
	return value, enclosed
}

var (
	// headerValue is a scheme and one word, or a run of name=value.
	headerValue = regexp.MustCompile(`^(?:[\w-]+ +)?(?:\[redacted\]|[^\s"'\\,;\]}]|"[^"\s]*"|[,;] ?[\w-]+=)*`)
	listItems   = regexp.MustCompile(`^(?:\[redacted\]|[^\]\n])*`)
)

// listAt returns what a bracket that opened before s[at:] holds. A list of
// structures is left to their own keys.
func listAt(s string, at int) extent {
	if strings.HasPrefix(s[at:], "{") {
		return extent{}
	}
	return extent{at, at + len(listItems.FindString(s[at:]))}
}

// closingQuote returns the index of the quote that matches the opening one,
// which has as many backslashes, or else that of the end of the line.
func closingQuote(s, opening string) int {
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '\n':
			return i
		case opening == "'" && strings.HasPrefix(s[i:], "''") && i > 0:
			i++ // That is how YAML and SQL write a quote.
		case strings.HasPrefix(s[i:], opening):
			return i
		case s[i] == '\\':
			i++
		}
	}
	return len(s)
}

// bareLength measures a value that has no quotes.
func bareLength(s string) int {
	for i := 0; i < len(s); i++ {
		if strings.HasPrefix(s[i:], redacted) {
			i += len(redacted) - 1
			continue
		}
		isPunctuation := strings.IndexByte(`,;&]}'\`, s[i]) >= 0
		if s[i] <= ' ' || s[i] == '"' || isPunctuation && valueEnds.MatchString(s[i:]) {
			return i
		}
	}
	return len(s)
}
