// Package tidy takes off what terminals and CI systems add to saved output.
// Every line keeps its number, so errors point into the file as it was saved.
package tidy

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
)

// maxPreamble is how many lines of anything may stand above a document.
const maxPreamble = 30

var (
	ciStamp = regexp.MustCompile(`^\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?` +
		`(?:Z| ?[+-]\d\d:?\d\d| UTC)?\]?(?: \||:)?`)
	// chatter is a prompt, a traced command, a warning or a Markdown fence. An
	// error is not chatter: what follows it cannot be trusted to be whole.
	chatter = regexp.MustCompile(`^(?:(?:Warning|WARNING): |[IW]\d{4} \d\d:|\++ |` + "```" + `|\^C|[➜❯]|` +
		`PS [^>]*>|[A-Z]:\\[^>]*>|` +
		`(?:\([\w.-]+\) )?(?:\[[\w@.:~/ -]+\]|[\w.-]+@[\w@.:~/ -]+|[\w.~/-]*) ?[$%](?:\s|$)|` +
		`(?:\[[\w@.:~/ -]+\]|[\w.-]+@[\w@.:~/-]+|\w*sh-[\d.]+)#)`)
	documentStart = regexp.MustCompile(`^(?:\s*\{|\s*\[\s*(?:\{|$)|---\s*$|` +
		`\s*(?:- )?"?(?:apiVersion|kind|items|metadata|object)"?:(?:\s|$)|` +
		`type: ["']?(?:ADDED|MODIFIED|DELETED|BOOKMARK|ERROR)\b|time: ["']?\d{4}-)`)
	// partOfDocument tells a document that lost its beginning from a preamble.
	partOfDocument = regexp.MustCompile(`": ?["{\[]|^\s+(?:- )?[\w./-]+:(?:\s|$)`)
)

// Layout is what surrounds the JSON or YAML in one file.
type Layout struct {
	// stamped is set if a CI timestamp and pad blanks come before each line.
	stamped bool
	pad     int
	// preamble is the number of lines above the document.
	preamble int
}

// Survey learns the layout from the start of a file.
func Survey(head []byte) Layout {
	var l Layout
	lines, stamped := 0, 0
	for line := range bytes.Lines(head) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		lines++
		if lines > 2*maxPreamble {
			break
		}
		if stamp := ciStamp.Find(line); stamp != nil {
			rest := line[len(stamp):]
			pad := len(rest) - len(bytes.TrimLeft(rest, " \t"))
			if len(bytes.TrimSpace(rest)) > 0 && (l.pad == 0 || pad < l.pad) {
				l.pad = pad
			}
			stamped++
		}
	}
	l.stamped = stamped > 0 && 2*stamped >= lines

	above := 0
	for line := range bytes.Lines(head) {
		line = l.clean(line)
		if documentStart.Match(line) {
			l.preamble = above
			break
		}
		above++
		if above > maxPreamble || partOfDocument.Match(line) {
			break
		}
	}
	return l
}

// clean returns what belongs to the document of the start of a line.
func (l Layout) clean(line []byte) []byte {
	if l.stamped {
		if stamp := ciStamp.Find(line); stamp != nil {
			line = line[len(stamp):]
			line = line[min(l.pad, len(line)-len(bytes.TrimLeft(line, " \t"))):]
		}
	}
	// Nearly every line is settled by its first byte.
	if len(line) > 0 && line[0] != ' ' && line[0] != '{' && chatter.Match(line) {
		return lineEnd(line)
	}
	return line
}

func lineEnd(line []byte) []byte { return line[len(bytes.TrimSuffix(line, []byte("\n"))):] }

// Document returns text with the timestamps cut off, and with the preamble,
// prompts and warnings blanked. Lines may be of any length.
func (l Layout) Document(text *bufio.Reader) io.Reader { return &documentReader{layout: l, text: text} }

type documentReader struct {
	layout Layout
	text   *bufio.Reader
	lines  int
	// midLine is set within a line that is longer than the buffer.
	midLine bool
	cleaned bytes.Buffer
	err     error
}

func (r *documentReader) Read(p []byte) (int, error) {
	for r.cleaned.Len() < len(p) && r.err == nil {
		line, err := r.text.ReadSlice('\n')
		if !r.midLine {
			r.lines, line = r.lines+1, r.layout.clean(line)
		}
		if r.lines <= r.layout.preamble {
			line = lineEnd(line)
		}
		r.cleaned.Write(line)
		r.midLine = errors.Is(err, bufio.ErrBufferFull)
		if !r.midLine {
			r.err = err
		}
	}
	if r.cleaned.Len() == 0 {
		return 0, r.err
	}
	return r.cleaned.Read(p)
}
