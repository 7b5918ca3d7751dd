package page

import (
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// clock leaves out the date only if the whole run, and t, are on the one day that
// the header gives.
func (b *builder) clock(t time.Time) string {
	if day(t) == day(b.From) && day(t) == day(b.To) {
		return text.Clock(t)
	}
	return day(t) + " " + text.Clock(t)
}

func (b *builder) when(s timeline.Span) string {
	if s.Duration() <= 0 {
		return "at " + b.clock(s.From)
	}
	return "at " + b.clock(s.From) + " for " + text.Duration(s.Duration())
}

// dated adds the date, where it is needed, to words that end with the time t.
func (b *builder) dated(words string, t time.Time) string {
	i := strings.LastIndex(words, " "+text.Clock(t))
	if i < 0 {
		return words
	}
	return words[:i+1] + b.clock(t) + words[i+1+len(text.Clock(t)):]
}

// dateDetails adds dates to the lines of describe.Details, which has a finding's
// later segments and then its evidence, each in order.
func (b *builder) dateDetails(lines []string, f *result.Finding) {
	segment, evidence := 1, 0
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "then at ") && segment < len(f.Segments):
			from := f.Segments[segment].From
			lines[i] = strings.Replace(line, text.Clock(from), b.clock(from), 1)
			segment++
		case strings.HasPrefix(line, "at the same time: ") && evidence < len(f.Evidence):
			lines[i] = b.dated(line, f.Evidence[evidence].From)
			evidence++
		}
	}
}
