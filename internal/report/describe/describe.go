// Package describe words a finding, so that every report says the same. Each
// string is one printable line of plain text, which the caller escapes for its
// own format.
package describe

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const (
	// maxName and maxSentence bound one piece of outside text, in bytes.
	maxName     = 120
	maxSentence = 500
	// maxItems is how many entries of a list are shown; the rest are counted.
	maxItems = 8
)

// Finding is the headline: what, when and for how long, as in
// "Degraded=True (A, B) at 11:34:48Z for 12s, still open". A finding with no
// condition is headed by its message.
func Finding(f *result.Finding) string {
	what := text.Line(f.Condition, maxName)
	if f.Condition == "" {
		what = strings.TrimSuffix(text.Line(f.Message, maxSentence), ".")
	}
	if slices.ContainsFunc(f.Reasons, func(r string) bool { return r != "" }) {
		what += " (" + reasons(f.Reasons) + ")"
	} else if f.Condition == "" {
		what += ","
	}
	when := span(f.From, f.To)
	if f.Condition == "" && strings.Contains(what, text.Duration(f.Duration())) && f.To.After(f.From) {
		when = "from " + text.Clock(f.From) // The message has said for how long.
	}
	parts := []string{what + " " + when}
	if f.PreExisting {
		parts = append(parts, "pre-existing")
	}
	if f.Open {
		parts = append(parts, "still open")
	}
	if f.Inferred {
		parts = append(parts, "inferred across a gap")
	}
	return strings.Join(parts, ", ")
}

// Details are the lines that go under the headline. Each of the operator's
// messages is abridged to messageLimit bytes, or left out if that is 0.
func Details(f *result.Finding, messageLimit int) []string {
	var lines []string
	if f.Context != "" {
		lines = append(lines, "context: "+text.Line(f.Context, maxSentence))
	}
	// A message that heads the finding is repeated only to show more of it.
	if messageLimit > 0 {
		message := abridged(f.Message, messageLimit)
		if message != "" && (f.Condition != "" || len(message) > maxSentence) {
			lines = append(lines, "message: "+message)
		}
	}
	if len(f.Segments) > 1 {
		describeChange := func(s result.Segment) string { return segment(s, messageLimit) }
		lines = append(lines, some(f.Segments[1:], "more change", describeChange)...)
	}
	excuses := f.ExcusedBy
	if len(excuses) == 0 && f.Exception != "" {
		lines = append(lines, "excused by "+text.Line(f.Exception, maxName))
	}
	wordMiss := nearMiss
	if f.Excusable {
		wordMiss = awaiting
	}
	return slices.Concat(lines,
		some(excuses, "more exception", excuse),
		some(f.NearMisses, "more near-matching exception", wordMiss),
		some(f.Evidence, "more overlapping event", evidence))
}

// some words the first items and counts the rest.
func some[T any](items []T, noun string, word func(T) string) []string {
	var lines []string
	for _, item := range items[:min(len(items), maxItems)] {
		lines = append(lines, word(item))
	}
	if len(items) > maxItems {
		lines = append(lines, "and "+text.Count(len(items)-maxItems, noun))
	}
	return lines
}

func reasons(all []string) string {
	shown := make([]string, len(all))
	for i, r := range all {
		shown[i] = reason(r)
	}
	return text.List(shown, maxItems)
}

func reason(r string) string {
	if r == "" {
		return "no reason"
	}
	return text.Line(r, maxName)
}

// span leaves out the length of something that was seen at one moment only.
func span(from, to time.Time) string {
	if !to.After(from) {
		return "at " + text.Clock(from)
	}
	return fmt.Sprintf("at %s for %s", text.Clock(from), text.Duration(to.Sub(from)))
}

func segment(s result.Segment, messageLimit int) string {
	line := fmt.Sprintf("then at %s: %s (%s)", text.Clock(s.From), text.Line(s.Status, maxName), reason(s.Reason))
	if messageLimit > 0 && s.Message != "" {
		line += ": " + abridged(s.Message, messageLimit)
	}
	return line
}

func excuse(e result.Excuse) string {
	why := "by design"
	if e.Bug != "" {
		why = text.Line(e.Bug, maxSentence)
	}
	line := fmt.Sprintf("excused by %s (%s)", text.Line(e.ID, maxName), why)
	if e.Note != "" {
		line += ": " + text.Line(e.Note, maxSentence)
	}
	return line
}

func nearMiss(m result.NearMiss) string {
	return fmt.Sprintf("exception %s nearly matched, but for %s: %s",
		text.Line(m.ID, maxName), text.Line(m.Field, maxName), text.Line(m.Detail, maxSentence))
}

// awaiting words an entry that the finding misses only by being open, or for want of a fact.
func awaiting(m result.NearMiss) string {
	if m.Field != "persistent" {
		return fmt.Sprintf("exception %s may excuse it: %s", text.Line(m.ID, maxName), text.Line(m.Detail, maxSentence))
	}
	return fmt.Sprintf("exception %s excuses it if it clears in time: %s",
		text.Line(m.ID, maxName), text.Line(m.Detail, maxSentence))
}

// evidence claims no more than an overlap: it is not known to be the cause.
func evidence(e result.Evidence) string {
	return fmt.Sprintf("at the same time: %s, %s", text.Line(e.Summary, maxSentence), span(e.From, e.To))
}
