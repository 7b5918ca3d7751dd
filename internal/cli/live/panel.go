package live

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/status"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/terminal"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const (
	barWidth   = 20
	labelWidth = len("Waiting for ")
	// maxRowsPerEntry keeps one long message from taking the screen.
	maxRowsPerEntry = 4
)

// row is printable text with its colour.
type row struct {
	text string
	tone result.Outcome
}

// block is a label and its entries, of which the first matter most.
type block struct {
	label   string
	entries []row
	// shown is how many of them there is room for.
	shown int
}

// panel is the state for a terminal, in at most so many columns and rows.
func (s *state) panel(awaited string, columns, height int) []row {
	var blocks []block
	add := func(label string, entries ...row) {
		if len(entries) > 0 {
			blocks = append(blocks, block{label, entries, len(entries)})
		}
	}
	if s.upgrade != "" && s.Operators != nil {
		add("Upgrade", row{s.upgrade + "; " + s.operatorsDone(), result.Skip})
	} else if s.upgrade != "" {
		add("Upgrade", row{s.upgrade, result.Skip})
	}
	if s.finish != "" {
		add("Finish", row{text: s.finish})
	}
	add("Waiting for", row{text: text.Line(awaited, 500)})
	add("Operators", s.turnRows()...)
	add("Pools", s.poolRows()...)
	add("In the way", obstacleRows(s.holding, result.Inconclusive)...)
	add("Also wrong", obstacleRows(s.aside, "")...)
	add("Probes", s.probes...)
	if len(s.failing) > 0 {
		add("Violations", row{s.violations() + ": " + text.List(s.failing, 6), result.Fail})
	} else {
		add("Violations", row{text: s.violations()})
	}
	if s.disconnectedBecause != "" {
		add("Connection", row{"retrying; " + s.disconnectedBecause, result.Inconclusive})
	} else {
		add("Connection", row{text: "ok"})
	}
	return fit(blocks, columns, height)
}

func (s *state) turnRows() []row {
	if s.Operators == nil {
		return nil
	}
	lines := status.Columns(s.Operators.Updating, func(t status.Turn) (string, string) {
		filled := min(int(t.Share()*barWidth), barWidth)
		return t.Operator, "[" + strings.Repeat("#", filled) + strings.Repeat(".", barWidth-filled) + "] " + t.Used()
	})
	rows := make([]row, len(lines))
	for i, t := range s.Operators.Updating {
		rows[i].text = lines[i]
		if t.Share() > 0.8 {
			rows[i].tone = result.Inconclusive
		}
	}
	return rows
}

// poolRows has the pools that are at work first.
func (s *state) poolRows() []row {
	pools := slices.Clone(s.Pools)
	slices.SortStableFunc(pools, func(a, b status.Pool) int {
		return cmp.Compare(min(len(b.Updating), 1), min(len(a.Updating), 1))
	})
	var rows []row
	cells := func(p status.Pool) (string, string) { return p.Name, p.Progress(s.now) }
	for _, line := range status.Columns(pools, cells) {
		rows = append(rows, row{text: line})
	}
	return rows
}

func obstacleRows(obstacles []result.Obstacle, tone result.Outcome) []row {
	var rows []row
	for i := range obstacles {
		rows = append(rows, row{status.Sentence(&obstacles[i]), tone})
	}
	return rows
}

// fit lays the blocks out in at most height rows. Until they fit, it shortens long
// entries to two rows, then the longest list to three entries, then entries to one
// row, then the lists to one entry. At last it drops rows from the top.
func fit(blocks []block, columns, height int) []row {
	for i := range blocks {
		blocks[i].shown = min(blocks[i].shown, max(height, 1))
	}
	var rows []row
	for _, limit := range []struct{ rowsPerEntry, entries int }{{maxRowsPerEntry, height}, {2, 3}, {1, 1}} {
		for {
			rows = layOut(blocks, columns, limit.rowsPerEntry)
			if len(rows) <= height {
				return rows
			}
			longest := 0
			for i := range blocks {
				if blocks[i].shown > blocks[longest].shown {
					longest = i
				}
			}
			if blocks[longest].shown <= max(limit.entries, 1) {
				break
			}
			blocks[longest].shown--
		}
	}
	return rows[len(rows)-max(height, 0):]
}

// layOut begins with an empty row, which sets the panel off from the lines above it.
func layOut(blocks []block, columns, rowsPerEntry int) []row {
	rows := []row{{}}
	for _, b := range blocks {
		entries := slices.Clip(b.entries[:b.shown])
		if more := len(b.entries) - b.shown; more > 0 {
			entries = append(entries, row{text: fmt.Sprintf("and %d more", more)})
		}
		label := b.label
		for _, entry := range entries {
			for _, part := range clip(entry.text, columns-labelWidth, rowsPerEntry) {
				line := fmt.Sprintf("%-*s%s", labelWidth, label, part)
				rows = append(rows, row{terminal.Fit(line, columns), entry.tone})
				label = ""
			}
		}
	}
	return rows
}

// clip breaks a text between words into at most so many rows, and marks what it leaves out.
func clip(line string, columns, rows int) []string {
	const more = " ..."
	parts := terminal.Wrap(line, max(columns, 1), 2)
	if len(parts) <= rows {
		return parts
	}
	parts[rows-1] = terminal.Wrap(parts[rows-1], max(columns-len(more), 1), 0)[0] + more
	return parts[:rows]
}
