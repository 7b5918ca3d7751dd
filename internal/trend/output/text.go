package output

import (
	"io"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/outline"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
)

// inText is how much a terminal and Markdown show.
var inText = room{runs: 10, informingRuns: 2, entries: 30, quietGroups: 20, skipped: 20}

// jsonOutput has what a summary leaves out.
const jsonOutput = "--output json"

// Text writes the summary for a terminal or a CI log.
func Text(w io.Writer, r *trend.Report) error { return textOutline(r).WriteText(w) }

// Markdown writes the summary for a pull-request comment or a job's summary.
func Markdown(w io.Writer, r *trend.Report) error {
	summary, _ := textOutline(r).Markdown() // It says what it cut.
	_, err := io.WriteString(w, summary)
	return err
}

func textOutline(r *trend.Report) outline.Outline {
	o := heading(r)
	o.File = jsonOutput
	if limits := limits(r); limits != "" {
		o.Headline += " (" + limits + ")"
	}
	o.Add(inText.decisions(r)...)
	o.Add(casesTable(r).First(inText.entries), inText.failures(r), pressingDurations(r).First(inText.entries))
	o.Add(inText.background(r)...)
	return o
}

// SkippedText is the part of Text about skipped inputs, or "" if there are none.
func SkippedText(skipped []trend.Skipped) string {
	if len(skipped) == 0 {
		return ""
	}
	return outline.Unbroken.Text(outline.Outline{File: jsonOutput, Sections: []outline.Section{inText.skips(skipped)}})
}
