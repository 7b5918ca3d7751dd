package output

import (
	"io"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/outline"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
)

// Text writes the summary for a terminal or a CI log.
func Text(w io.Writer, r *trend.Report) error { return newOutline(r).WriteText(w) }

// Markdown writes the summary for a pull-request comment or a job's summary.
func Markdown(w io.Writer, r *trend.Report) error {
	summary, _ := newOutline(r).Markdown()
	_, err := io.WriteString(w, summary)
	return err
}

// SkippedText is the part of Text about skipped inputs, or "" if there are none.
func SkippedText(skipped []trend.Skipped) string {
	if len(skipped) == 0 {
		return ""
	}
	o := outline.Outline{File: jsonOutput}
	o.Add(skippedTable(skipped).section())
	return outline.Unbroken.Text(o)
}

const jsonOutput = "--output json"

func newOutline(r *trend.Report) outline.Outline {
	o := outline.Outline{Headline: headline(r), Facts: facts(r), File: jsonOutput}
	if !onlySumsUp(r) {
		o.Verdict = r.Verdict
	}
	for _, t := range tables(r) {
		o.Add(t.section())
	}
	return o
}

func (t table) section() outline.Section {
	if t.Header != nil {
		return outline.Section{Title: t.Title, Header: t.Header, Rows: t.Rows, More: t.More}
	}
	s := outline.Section{Title: t.Title, More: t.More}
	for _, row := range t.Rows {
		s.Entries = append(s.Entries, outline.Entry{Text: row[0]})
	}
	return s
}
