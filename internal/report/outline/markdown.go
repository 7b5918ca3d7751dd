package outline

import (
	"fmt"
	"regexp"
	"strings"
)

// markdownLimit leaves room in a GitHub comment, which takes 65,536 characters.
const markdownLimit = 60000

// Markdown is the outline for a pull-request comment or a job's summary. If it is not
// whole, it ends by saying how much was cut.
func (o Outline) Markdown() (summary string, whole bool) {
	lines := []string{"## " + o.Headline, ""}
	if o.Counts != "" {
		lines = append(lines, o.Counts, "")
	}
	for _, fact := range o.Facts {
		lines = append(lines, "- "+code(fact))
	}
	if o.JobURL != "" {
		lines = append(lines, "- [The job's page]("+o.JobURL+")")
	}
	for _, s := range o.Sections {
		lines = append(lines, "", "### "+s.Title, "")
		lines = append(lines, markdownTable(s)...)
		for _, e := range s.Entries {
			lines = append(lines, markdownEntry(e, o.File)...)
		}
		if s.More > 0 {
			lines = append(lines, "", fmt.Sprintf("%d more in %s.", s.More, o.File))
		}
	}
	var b strings.Builder
	for i, line := range lines {
		if b.Len()+len(line) >= markdownLimit {
			fmt.Fprintf(&b, "\n%d more lines were cut. %s has everything.\n", len(lines)-i, o.File)
			return b.String(), false
		}
		b.WriteString(line + "\n")
	}
	return b.String(), true
}

func markdownEntry(e Entry, file string) []string {
	lines := []string{"- " + code(e.Text)}
	if e.Subject != "" {
		lines[0] = "- **" + code(e.Subject) + "** " + code(e.Text)
	}
	for _, detail := range e.Details {
		lines = append(lines, "  - "+code(detail))
	}
	for _, run := range e.Runs {
		line := "  - " + code(strings.TrimSuffix(run.Name+": "+run.Text, ": "))
		if run.URL != "" {
			line += " [The job's page](" + run.URL + ")"
		} else if run.Page != "" {
			line += " See " + code(run.Page)
		}
		lines = append(lines, line)
	}
	if e.MoreRuns > 0 {
		lines = append(lines, "  - "+e.moreRuns(file))
	}
	return lines
}

var (
	// figure matches a cell that is only numbers, dates or durations, and so needs no code span.
	figure = regexp.MustCompile(`^(?:[\d .%()hms-]|to|<1%|>99%)*$`)
	// A bar ends a cell even in a code span, and a backslash before it would undo its escape.
	cellEscapes = strings.NewReplacer(`\`, `\\`, "|", `\|`)
)

func markdownTable(s Section) []string {
	if len(s.Rows) == 0 {
		return nil
	}
	lines := []string{"| " + strings.Join(s.Header, " | ") + " |", "|" + strings.Repeat("---|", len(s.Header))}
	for _, row := range s.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cell
			if !figure.MatchString(cell) {
				cells[i] = code(cellEscapes.Replace(cell))
			}
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	return lines
}

// code puts one line in a code span. Escaping would not do: GitHub makes links,
// mentions and issue references of escaped text too.
func code(line string) string {
	longest, run := 0, 0
	for _, r := range line {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	if longest > 0 {
		line = " " + line + " "
	}
	fence := strings.Repeat("`", longest+1)
	return fence + line + fence
}
