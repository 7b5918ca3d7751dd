package origin

import (
	"bytes"
	"html"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	// logPrefix is all that a log may have before an event on its line: grep's file and
	// line, timestamps and tags, and the fields of openshift-tests' logger.
	logPrefix = regexp.MustCompile(`^(?:[\w./-]+:)*` +
		`(?:\s|[A-Z]*\[[^\]"]*\]:?|\d[\d:.,/TZ+-]{7,}(?: UTC| [+-]\d{4})?(?: \|)?)*` +
		`(?:(?:\w+=(?:"[^"]*"|[^\s"]*) )*\w+=")?$`)
	loggerLine = regexp.MustCompile(`^[^"]*time="[^"]*" level=`)
	// markupLine is a Markdown fence or heading, a tag, or the start of a YAML block.
	markupLine   = regexp.MustCompile("^(?:```|~~~|#{1,6} |<[a-zA-Z?!/]|(?:- )?(?:[\\w-]+: )?[|>][+-]?$)")
	buildLogName = regexp.MustCompile(`^build-log.*\.(?:txt|log)\b`)
	// quoteEnd is a closing tag, or the end of a Markdown span, a table cell or a logger's field.
	quoteEnd = regexp.MustCompile(`</[a-zA-Z]|<br|\]\]>|\x60| \||\\" operator`)
)

// setting tells a log, or a plain list of event lines, from a document that quotes
// some: JSON, JUnit, HTML, Markdown and the like. A build log may hold anything, and
// is told by its name or by its logger's lines.
type setting struct{ logged, marked int }

// noteOther takes a line that has no event.
func (s *setting) noteOther(line []byte) {
	line = bytes.TrimSpace(line)
	start := line[:min(len(line), 100)]
	if loggerLine.Match(start) {
		s.logged++
	} else if markupLine.Match(start) {
		s.marked++
	}
}

// noteEvent takes what stands before an event on its line, and reports whether that makes it a quotation.
func (s *setting) noteEvent(prefix []byte) bool {
	if logPrefix.Match(prefix) {
		return false
	}
	s.marked++
	return true
}

func (s *setting) isDocument(name string) bool {
	return s.marked > s.logged && !buildLogName.MatchString(filepath.Base(name))
}

// quotedWords cuts a quoted event's message from the rest of its line.
func quotedWords(rest string) string {
	if end := quoteEnd.FindStringIndex(rest); end != nil {
		rest = rest[:end[0]]
	}
	words, _, _ := strings.Cut(html.UnescapeString(unquote(rest)), "\n")
	return strings.TrimRight(words, `"'*,] `)
}
