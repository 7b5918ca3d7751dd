package cli

import (
	"encoding/json"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// tableOrJSON adds --output, and returns a function that tells if it asks for JSON.
func tableOrJSON(cmd *cobra.Command) (wantsJSON func() bool) {
	output := "table"
	choiceFlag(cmd, &output, "output", "the format", "table", "json")
	return func() bool { return output == "json" }
}

func printJSON[T any](w io.Writer, value T) error {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, text.PrintableJSON(b.String()))
	return err
}

// asTable aligns the rows, with a dash for an empty cell.
func asTable(rows [][]string) string {
	const maxCell = 2000
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = text.Line(cell, maxCell)
			if cells[i] == "" {
				cells[i] = "-"
			}
		}
		_, _ = io.WriteString(table, strings.Join(cells, "\t")+"\n")
	}
	_ = table.Flush() // Writing to a strings.Builder cannot fail.
	return b.String()
}
