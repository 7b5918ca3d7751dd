package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// bugReport is plain text that stands by itself in any tracker. The findings come
// last, so that they alone are cut if it is too long for the page.
func (b *builder) bugReport(c *result.Case, findings []*result.Finding) string {
	subject := "The cluster"
	if c.Operator != "" {
		subject = "clusteroperator/" + text.Line(c.Operator, maxName)
	}
	headline := b.dated(describe.Finding(findings[0]), findings[0].From)
	replay := []string{"", "To reproduce, with this run's input:", "    " + b.replay(), ""}
	head := slices.Concat([]string{
		fmt.Sprintf("Summary: %s fails %s: %s", subject, c.Rule, headline),
		"Component: " + owner(c),
		"Expected: " + text.Line(b.Rule(c.Rule).Sentence, maxSentence),
		"",
	}, b.facts, describe.Identity(b.Run), replay)

	var body strings.Builder
	for i, f := range findings {
		if body.Len() > b.limits.draft {
			break
		}
		fmt.Fprintf(&body, "\nFinding %d of %d\n", i+1, len(findings))
		b.reportFinding(&body, f)
	}
	if body.Len() <= b.limits.draft {
		return strings.Join(head, "\n") + body.String()
	}
	b.cuts.reports++
	return strings.Join(head, "\n") + text.Cut(body.String(), b.limits.draft) + "\nThe rest is in result.json.\n"
}

func owner(c *result.Case) string {
	return text.Line(describe.CaseOwner(c.Rule, c.Operator), maxName)
}

// replay leaves the input and the exceptions to the reader if the caller gave no command.
func (b *builder) replay() string {
	if b.Replay != "" {
		return text.Printable(text.Cut(b.Replay, 4*maxSentence))
	}
	return "upgrade-monitor check INPUT --scope=" + b.Scope + "  # and the run's --policy and --exceptions, if any"
}

func (b *builder) reportFinding(w *strings.Builder, f *result.Finding) {
	fmt.Fprintf(w, "  %s\n  From %s to %s\n", b.dated(describe.Finding(f), f.From), timestamp(f.From), timestamp(f.To))
	if f.Context != "" {
		fmt.Fprintf(w, "  Context: %s\n", text.Line(f.Context, maxSentence))
	}
	fmt.Fprintf(w, "  Message:\n%s", quoted(f.Message))
	for _, e := range f.Evidence {
		fmt.Fprintf(w, "  At the same time, %s to %s: %s\n",
			timestamp(e.From), timestamp(e.To), text.Line(e.Summary, maxSentence))
	}
	for _, miss := range f.NearMisses {
		fmt.Fprintf(w, "  Nearly excused by %s: %s\n", text.Line(miss.ID, maxName), text.Line(miss.Detail, maxSentence))
	}
	for i, s := range f.Segments {
		if i > 0 && w.Len() <= b.limits.draft {
			fmt.Fprintf(w, "  Then at %s, %s (%s):\n%s", timestamp(s.From),
				text.Line(s.Status, maxName), text.Line(cmp.Or(s.Reason, "no reason"), maxSentence), quoted(s.Message))
		}
	}
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// quoted indents a whole message, and keeps its lines.
func quoted(message string) string {
	return "    " + strings.ReplaceAll(text.Printable(strings.TrimSpace(message)), "\n", "\n    ") + "\n"
}
