// Package text makes words from a cluster or a file safe to store and to show.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Cut shortens s to at most limit bytes, on a character boundary, and says so.
func Cut(s string, limit int) string { return cut(s, 0, limit) }

// cut is Cut for a text that went on for beyond more bytes.
func cut(s string, beyond, limit int) string {
	if len(s) <= limit {
		return s
	}
	const room = len(" [cut: 9999999999 more bytes]")
	keep := max(limit-room, 0)
	for keep > 0 && !utf8.RuneStart(s[keep]) {
		keep--
	}
	return fmt.Sprintf("%s [cut: %d more bytes]", s[:keep], len(s)-keep+beyond)
}

// Line is s as one printable line of at most limit bytes.
func Line(s string, limit int) string {
	var b strings.Builder
	rest := strings.TrimSpace(s)
	for rest != "" && b.Len() <= limit { // What is going to be cut is not worked on.
		word := rest[:min(len(rest), limit+utf8.UTFMax)]
		if end := strings.IndexFunc(word, unicode.IsSpace); end >= 0 {
			word = word[:end]
		}
		b.WriteString(Printable(word))
		after := rest[len(word):]
		rest = strings.TrimLeftFunc(after, unicode.IsSpace)
		if len(rest) < len(after) {
			b.WriteByte(' ')
		}
	}
	return cut(b.String(), len(rest), limit)
}
