package output

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
)

// The files of a trend's artifact folder. None has the name of a run's, so they can share one.
const (
	JUnitFile = "junit_upgrade-trend.xml"
	JSONFile  = "trend.json"
	PageFile  = "upgrade-trend-summary.html"
)

// WriteArtifacts writes every report that it can, and returns the first failure.
func WriteArtifacts(dir string, r *trend.Report, suite string) error {
	return report.WriteAll(dir, []report.Artifact{
		{Name: JUnitFile, Write: func(w io.Writer) error { return writeJUnit(w, r, suite) }},
		{Name: JSONFile, Write: func(w io.Writer) error { return JSON(w, r) }},
		{Name: PageFile, Write: func(w io.Writer) error { return writePage(w, r, dir) }},
	})
}

// JSON writes the whole report.
func JSON(w io.Writer, r *trend.Report) error {
	w = &text.JSONWriter{To: w}
	if err := json.MarshalWrite(w, r, jsontext.WithIndent("  ")); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}
