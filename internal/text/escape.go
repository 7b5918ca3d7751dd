package text

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable spells out, as Go escapes, whatever could steer a terminal, command
// a CI runner or break XML: control and direction characters, invalid bytes, and
// the second character of "::error::" or "##[error]". Newlines and tabs stay.
func Printable(s string) string { return escape(s, `\x%02x`) }

// PrintableJSON is Printable for encoded JSON, whose meaning it does not change.
func PrintableJSON(s string) string { return escape(s, `\u%04x`) }

// escape spells out what a terminal or a CI log would obey: control bytes and
// invalid UTF-8 in byteFormat, the rest as \uXXXX. Most text has none, and is not copied.
func escape(s, byteFormat string) string {
	var b strings.Builder
	done := 0
	for i := 0; i < len(s); {
		if c := s[i]; ' ' <= c && c <= '~' && c != ':' && c != '#' || c == '\n' || c == '\t' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		spelled := ""
		if size == 1 && (r == utf8.RuneError || unicode.IsControl(r)) {
			spelled = fmt.Sprintf(byteFormat, s[i])
		} else if steers(r) || opensCommand(s, i) {
			spelled = fmt.Sprintf(`\u%04x`, r)
		}
		if spelled != "" {
			b.WriteString(s[done:i])
			b.WriteString(spelled)
			done = i + size
		}
		i += size
	}
	if done == 0 {
		return s
	}
	b.WriteString(s[done:])
	return b.String()
}

func steers(r rune) bool {
	return r >= utf8.RuneSelf &&
		(unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF)
}

var hashCommand = regexp.MustCompile(`^[A-Za-z]{0,20}\[`)

// opensCommand reports whether s[i] is the second character of a command to a CI
// runner. GitHub, Azure and TeamCity take "##[", "##vso[" and "##teamcity[" anywhere
// in a line. GitHub takes "::name" at the start of one, where any word may end
// up; the "::" within an address or an ARN stays.
func opensCommand(s string, i int) bool {
	if i == 0 || s[i-1] != s[i] || i+1 == len(s) {
		return false
	}
	if s[i] == '#' {
		return hashCommand.MatchString(s[i+1:])
	}
	startsWord := i == 1 || !isAlphanumeric(s[i-2]) && s[i-2] != '[' && s[i-2] != ':'
	return s[i] == ':' && startsWord && (isLetter(s[i+1]) || s[i+1] == ':')
}

// JSONWriter passes JSON on through PrintableJSON, a whole line at a time. What
// follows the last newline is held back.
type JSONWriter struct {
	To      io.Writer
	pending []byte
}

func (w *JSONWriter) Write(p []byte) (int, error) {
	end := bytes.LastIndexByte(p, '\n') + 1
	if end > 0 {
		w.pending = append(w.pending, p[:end]...)
		if _, err := io.WriteString(w.To, PrintableJSON(string(w.pending))); err != nil {
			return 0, err
		}
		w.pending = w.pending[:0]
	}
	w.pending = append(w.pending, p[end:]...)
	return len(p), nil
}

func isAlphanumeric(c byte) bool { return isLetter(c) || '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
