package output

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
)

// markdownLimit leaves room in a GitHub comment, which takes 65,536 characters.
const markdownLimit = 60000

// Markdown writes the summary for a pull-request comment or a job's summary.
func Markdown(w io.Writer, r *trend.Report) error {
	var b strings.Builder
	fmt.Fprintf(&b, "## %s\n\n", headline(r))
	for _, fact := range facts(r) {
		fmt.Fprintf(&b, "- %s\n", report.Code(fact))
	}
	for _, t := range tables(r) {
		for len(t.Rows) > 0 && b.Len()+len(t.markdown()) > markdownLimit {
			t = t.first(len(t.Rows) / 2)
		}
		b.WriteString(t.markdown())
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// figure matches a cell that is only numbers, dates or durations, and so needs no code span.
var figure = regexp.MustCompile(`^(?:[\d .%()hms-]|to|<1%|>99%)*$`)

func (t table) markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n### %s\n\n", t.Title)
	if t.Header != nil {
		fmt.Fprintf(&b, "| %s |\n|%s\n", strings.Join(t.Header, " | "), strings.Repeat("---|", len(t.Header)))
	}
	for _, row := range t.Rows {
		if t.Header == nil {
			fmt.Fprintf(&b, "- %s\n", report.Code(row[0]))
			continue
		}
		for _, cell := range row {
			if !figure.MatchString(cell) {
				// A bar ends a cell even in a code span, and a backslash before it would undo its escape.
				cell = report.Code(strings.NewReplacer(`\`, `\\`, "|", `\|`).Replace(cell))
			}
			fmt.Fprintf(&b, "| %s ", cell)
		}
		b.WriteString("|\n")
	}
	if t.More > 0 {
		fmt.Fprintf(&b, "\n%d more in %s.\n", t.More, JSONFile)
	}
	return b.String()
}
