package report

import (
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/outline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// OnTerminal is the summary as a colour terminal of that width gets it.
func OnTerminal(r *result.Result, columns int) string {
	return outline.Screen{Paint: true, Columns: columns}.Text(newOutline(r, terminalMessage))
}
