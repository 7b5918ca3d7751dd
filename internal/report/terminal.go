package report

import (
	"io"
	"math"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text/terminal"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// terminalMessage is how much of a message the terminal shows, in bytes.
const terminalMessage = 300

// Terminal writes the summary: the verdict, the obstacles and the failures first.
// On a terminal it breaks lines between words. Elsewhere they stay whole, for grep.
func Terminal(w io.Writer, r *result.Result) error {
	s := screen{paint: terminal.PainterFor(w), columns: math.MaxInt}
	if columns, _, ok := terminal.Size(w); ok {
		s.columns = max(columns-1, 1)
	}
	_, err := io.WriteString(w, s.summary(r))
	return err
}

// screen lays a summary out. Lines are broken before they are painted, since escapes take no room.
type screen struct {
	paint   terminal.Painter
	columns int
}

func (s screen) summary(r *result.Result) string {
	o := newOutline(r, terminalMessage)
	lines := s.heading(o.verdict, o.headline)
	for _, fact := range o.facts {
		lines = append(lines, terminal.Wrap(fact, s.columns, 2)...)
	}
	for _, section := range o.sections {
		lines = append(lines, "")
		lines = append(lines, s.heading(section.outcome, section.title)...)
		for _, e := range section.entries {
			lines = append(lines, s.entry(e)...)
		}
	}
	lines = append(lines, "")
	lines = append(lines, terminal.Wrap(o.counts, s.columns, 2)...)
	return strings.Join(lines, "\n") + "\n"
}

func (s screen) heading(outcome result.Outcome, title string) []string {
	lines := terminal.Wrap(title, s.columns, 2)
	for i, line := range lines {
		lines[i] = s.paint.Outcome(outcome, line)
	}
	return lines
}

func (s screen) entry(e entry) []string {
	var lines []string
	if e.subject == "" {
		lines = terminal.Wrap("  "+e.text, s.columns, 4)
	} else {
		lines = terminal.Wrap("  "+e.subject+" "+e.text, s.columns, 4)
		lines[0] = strings.Replace(lines[0], e.subject, s.paint.Bold(e.subject), 1)
	}
	for _, detail := range e.details {
		lines = append(lines, terminal.Wrap("      "+detail, s.columns, 8)...)
	}
	return lines
}
