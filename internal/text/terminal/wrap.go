package terminal

import (
	"strings"
	"unicode/utf8"
)

// Wrap breaks a printable line between words, so that no part is wider than
// columns. The parts after the first are indented by so many spaces. Only a word
// that is too wide for a part of its own is split.
func Wrap(line string, columns, indent int) []string {
	indent = min(indent, columns/3)
	var parts []string
	margin := ""
	for {
		head := Fit(line, columns-len(margin))
		if len(head) == len(line) {
			return append(parts, margin+line)
		}
		if space := strings.LastIndexByte(line[:len(head)+1], ' '); space > 0 && strings.TrimSpace(line[:space]) != "" {
			head = line[:space]
		}
		if head == "" {
			_, size := utf8.DecodeRuneInString(line)
			head = line[:size]
		}
		parts = append(parts, margin+strings.TrimRight(head, " "))
		line, margin = strings.TrimLeft(line[len(head):], " "), strings.Repeat(" ", indent)
		if line == "" {
			return parts
		}
	}
}

// Fit returns as much of a printable line as surely fits in so many columns.
// Outside ASCII, a character may take two.
func Fit(line string, columns int) string {
	width := 0
	for i, r := range line {
		width++
		if r > '~' {
			width++
		}
		if width > columns {
			return line[:i]
		}
	}
	return line
}
