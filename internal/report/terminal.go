package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text/terminal"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// terminalMessage is how much of a message the terminal shows, in bytes.
const terminalMessage = 300

// Terminal writes the summary: the verdict, the obstacles and the failures first.
func Terminal(w io.Writer, r *result.Result) error {
	paint := terminal.PainterFor(w)
	o := newOutline(r, terminalMessage)
	var b strings.Builder
	fmt.Fprintln(&b, paint.Outcome(o.verdict, o.headline))
	for _, fact := range o.facts {
		fmt.Fprintln(&b, fact)
	}
	for _, s := range o.sections {
		fmt.Fprintf(&b, "\n%s\n", paint.Outcome(s.outcome, s.title))
		for _, e := range s.entries {
			if e.subject != "" {
				e.text = paint.Bold(e.subject) + " " + e.text
			}
			fmt.Fprintf(&b, "  %s\n", e.text)
			for _, detail := range e.details {
				fmt.Fprintf(&b, "      %s\n", detail)
			}
		}
	}
	fmt.Fprintf(&b, "\n%s\n", o.counts)
	_, err := io.WriteString(w, b.String())
	return err
}
