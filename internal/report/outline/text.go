package outline

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/terminal"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Screen lays an outline out as text. Lines are broken before they are painted, since escapes take no room.
type Screen struct {
	Paint   terminal.Painter
	Columns int
}

// Unbroken is the screen of a file or a pipe: lines stay whole, for grep.
var Unbroken = Screen{Columns: math.MaxInt}

// WriteText writes the outline, and on a terminal breaks its lines between words.
func (o Outline) WriteText(w io.Writer) error {
	s := Unbroken
	if columns, _, ok := terminal.Size(w); ok {
		s = Screen{terminal.PainterFor(w), max(columns-1, 1)}
	}
	_, err := io.WriteString(w, s.Text(o))
	return err
}

// Text is the outline as this screen shows it.
func (s Screen) Text(o Outline) string {
	lines := s.heading(o.Verdict, o.Headline)
	for _, fact := range o.Facts {
		lines = append(lines, terminal.Wrap(fact, s.Columns, 2)...)
	}
	for _, section := range o.Sections {
		lines = append(lines, "")
		lines = append(lines, s.heading(section.Outcome, section.Title)...)
		lines = append(lines, aligned(section)...)
		for _, e := range section.Entries {
			lines = append(lines, s.entry(e, o.File)...)
		}
		if section.More > 0 {
			lines = append(lines, fmt.Sprintf("  and %d more in %s", section.More, o.File))
		}
	}
	if o.Counts != "" {
		lines = append(lines, "")
		lines = append(lines, terminal.Wrap(o.Counts, s.Columns, 2)...)
	}
	return strings.Join(lines, "\n") + "\n"
}

func (s Screen) heading(outcome result.Outcome, title string) []string {
	if title == "" {
		return nil
	}
	lines := terminal.Wrap(title, s.Columns, 2)
	for i, line := range lines {
		lines[i] = s.Paint.Outcome(outcome, line)
	}
	return lines
}

func (s Screen) entry(e Entry, file string) []string {
	var lines []string
	if e.Subject == "" {
		lines = terminal.Wrap("  "+e.Text, s.Columns, 4)
	} else {
		lines = terminal.Wrap("  "+e.Subject+" "+e.Text, s.Columns, 4)
		lines[0] = strings.Replace(lines[0], e.Subject, s.Paint.Bold(e.Subject), 1)
	}
	add := func(detail string) { lines = append(lines, terminal.Wrap("      "+detail, s.Columns, 8)...) }
	for _, detail := range e.Details {
		add(detail)
	}
	for _, run := range e.Runs {
		add(strings.TrimSuffix(run.Name+": "+run.Text, ": "))
		if link := cmp.Or(run.URL, run.Page); link != "" && link != run.Name {
			lines = append(lines, "        "+link) // A link that was broken could not be followed.
		}
	}
	if e.MoreRuns > 0 {
		add(e.moreRuns(file))
	}
	return lines
}

func (e Entry) moreRuns(file string) string {
	return "and " + text.Count(e.MoreRuns, "more run") + " in " + file
}

// aligned is the section's table, if it has one.
func aligned(s Section) []string {
	if len(s.Rows) == 0 {
		return nil
	}
	var b strings.Builder
	columns := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintf(columns, "  %s", strings.ToUpper(strings.Join(s.Header, "\t")))
	for _, row := range s.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(cell, "-")
		}
		fmt.Fprintf(columns, "\n  %s", strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // Writing to a strings.Builder cannot fail.
	return strings.Split(b.String(), "\n")
}
