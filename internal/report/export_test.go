package report

import "github.com/upgrade-conformance/upgrade-monitor/pkg/result"

// OnTerminal is the summary as a colour terminal of that width gets it.
func OnTerminal(r *result.Result, columns int) string {
	return screen{paint: true, columns: columns}.summary(r)
}
