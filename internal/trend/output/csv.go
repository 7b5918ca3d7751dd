package output

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
)

var csvHeader = []string{
	"run_id", "run_name", "run_url", "input", "baseline", "started",
	"cluster_id", "platform", "topology", "architecture", "release", "verdict",
	"rule", "operator", "blocking", "outcome", "findings", "reasons", "turn_seconds",
}

// CSV writes a row for each run and case.
func CSV(w io.Writer, r *trend.Report) error {
	rows := csv.NewWriter(w)
	if err := rows.Write(csvHeader); err != nil {
		return err
	}
	for _, run := range r.All {
		about := []string{
			literal(run.ID), literal(run.Name), literal(run.URL), literal(run.Input), strconv.FormatBool(run.Baseline),
			run.From.Format(time.RFC3339), literal(run.ClusterID), literal(run.Platform), literal(run.Topology),
			literal(run.Architecture), literal(run.Release), string(run.Verdict),
		}
		turns := run.Kept.LongestTurns()
		for _, cell := range run.Kept.Cells {
			c := cell.Case()
			var turn string
			if seconds, timed := turns[c.Operator]; timed && c.Rule == "time-limit" {
				turn = strconv.FormatFloat(seconds, 'f', 0, 64)
			}
			err := rows.Write(append(about, literal(c.Rule), literal(c.Operator), strconv.FormatBool(c.Blocking),
				string(c.Outcome), strconv.Itoa(c.Findings), literal(c.Reasons), turn))
			if err != nil {
				return err
			}
		}
	}
	rows.Flush()
	return rows.Error()
}

// formulaAfterSemicolon is for the locales in which a spreadsheet splits cells there.
var formulaAfterSemicolon = strings.NewReplacer(";=", ";'=", ";+", ";'+", ";-", ";'-", ";@", ";'@")

// literal keeps a spreadsheet from taking a printable line for a formula.
func literal(s string) string {
	if strings.IndexAny(s, "=+-@") == 0 {
		s = "'" + s
	}
	return formulaAfterSemicolon.Replace(s)
}
