package output

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text/terminal"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
)

// Text writes the summary for a terminal or a CI log.
func Text(w io.Writer, r *trend.Report) error {
	paint := terminal.PainterFor(w)
	var b strings.Builder
	if onlySumsUp(r) {
		fmt.Fprintln(&b, paint.Bold(headline(r)))
	} else {
		fmt.Fprintln(&b, paint.Outcome(r.Verdict, headline(r)))
	}
	for _, fact := range facts(r) {
		fmt.Fprintln(&b, fact)
	}
	for _, t := range tables(r) {
		fmt.Fprintf(&b, "\n%s\n%s", paint.Bold(t.Title), t.aligned())
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// SkippedText is the part of Text about skipped inputs, or "" if there are none.
func SkippedText(skipped []trend.Skipped) string {
	if len(skipped) == 0 {
		return ""
	}
	t := skippedTable(skipped)
	return "\n" + t.Title + "\n" + t.aligned()
}

func (t table) aligned() string {
	var b strings.Builder
	columns := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	if t.Header != nil {
		fmt.Fprintf(columns, "  %s\n", strings.ToUpper(strings.Join(t.Header, "\t")))
	}
	for _, row := range t.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(cell, "-")
		}
		fmt.Fprintf(columns, "  %s\n", strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // Writing to a strings.Builder cannot fail.
	if t.More > 0 {
		fmt.Fprintf(&b, "  and %d more in --output json\n", t.More)
	}
	return b.String()
}
