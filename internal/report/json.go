package report

import (
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Once a case's messages have taken caseMessageBudget bytes, the rest are cut to
// shortMessage. The recording has them whole.
const (
	caseMessageBudget = 256 << 10
	shortMessage      = 200
)

// JSON writes result.json.
func JSON(w io.Writer, r *result.Result) error {
	bounded := *r
	bounded.Cases = slices.Clone(r.Cases)
	for i := range bounded.Cases {
		bounded.Cases[i].Findings = withinBudget(r.Cases[i].Findings)
	}
	w = &text.JSONWriter{To: w}
	if err := json.MarshalWrite(w, &bounded, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

func withinBudget(findings []result.Finding) []result.Finding {
	spent := 0
	spend := func(message *string) {
		spent += len(*message)
		if spent > caseMessageBudget {
			*message = text.Cut(*message, shortMessage)
		}
	}
	long := func(f result.Finding) bool {
		longSegment := func(s result.Segment) bool { return len(s.Message) > shortMessage }
		return len(f.Message) > shortMessage || slices.ContainsFunc(f.Segments, longSegment)
	}
	if !slices.ContainsFunc(findings, long) {
		return findings
	}
	findings = slices.Clone(findings)
	for i := range findings {
		f := &findings[i]
		spend(&f.Message)
		f.Segments = slices.Clone(f.Segments)
		for k := range f.Segments {
			spend(&f.Segments[k].Message)
		}
	}
	return findings
}
