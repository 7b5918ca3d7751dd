package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// markdownLimit leaves room in a GitHub comment, which takes 65,536 characters.
const markdownLimit = 60000

// markdownMessages are tried in turn: messages are whole if they fit, and shrink
// before any line is left out.
var markdownMessages = []int{20000, 4000, 1000, terminalMessage}

// Markdown writes the summary for a pull-request comment.
func Markdown(w io.Writer, r *result.Result) error {
	var summary string
	for _, messageLimit := range markdownMessages {
		var fits bool
		summary, fits = markdown(r, messageLimit)
		if fits {
			break
		}
	}
	_, err := io.WriteString(w, summary)
	return err
}

func markdown(r *result.Result, messageLimit int) (summary string, fits bool) {
	o := newOutline(r, messageLimit)
	var b strings.Builder
	fmt.Fprintf(&b, "## %s\n\n%s\n\n", o.headline, o.counts)
	left := 0
	add := func(block string) {
		if left > 0 || b.Len()+len(block) > markdownLimit {
			left += strings.Count(block, "\n")
		} else {
			b.WriteString(block)
		}
	}
	for _, fact := range o.facts {
		add("- " + Code(fact) + "\n")
	}
	if link := describe.Link(r.Run.URL); link != "" {
		add("- [The job's page](" + link + ")\n")
	}
	for _, s := range o.sections {
		add("\n### " + s.title + "\n\n")
		for _, e := range s.entries {
			line := "- "
			if e.subject != "" {
				line += "**" + Code(e.subject) + "** "
			}
			add(line + Code(e.text) + "\n")
			for _, detail := range e.details {
				add("  - " + Code(detail) + "\n")
			}
		}
	}
	if left > 0 {
		fmt.Fprintf(&b, "\n%d more lines were cut. result.json has everything.\n", left)
	}
	return b.String(), left == 0
}

// Code puts one line in a code span. Escaping would not do: GitHub makes links,
// mentions and issue references of escaped text too.
func Code(line string) string {
	longest, run := 0, 0
	for _, r := range line {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	if longest > 0 {
		line = " " + line + " "
	}
	fence := strings.Repeat("`", longest+1)
	return fence + line + fence
}
