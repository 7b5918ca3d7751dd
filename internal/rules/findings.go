package rules

import (
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// finding is one that is not about a condition.
func (s subject) finding(span timeline.Span, message string) result.Finding {
	return result.Finding{From: span.From, To: span.To, Reasons: []string{}, Message: message, Releases: s.Releases(span)}
}

// runFinding is one run of a condition.
func (s subject) runFinding(track *timeline.Track, run *timeline.Run) result.Finding {
	f := s.finding(run.Span, "")
	f.Condition = track.Type + "=" + string(run.Segments[0].Status)
	f.Open, f.Inferred = run.Open, run.Inferred
	addSegments(&f, run.Segments)
	return f
}

func addSegments(f *result.Finding, segments []timeline.Segment) {
	seen := map[string]bool{}
	for _, reason := range f.Reasons {
		seen[reason] = true
	}
	for _, segment := range segments {
		f.Segments = append(f.Segments, result.Segment{
			From: segment.From, Status: string(segment.Status), Reason: segment.Reason, Message: segment.Message,
		})
		if f.Message == "" {
			f.Message = segment.Message
		}
		for part := range strings.SplitSeq(segment.Reason, "::") {
			if !seen[part] {
				f.Reasons, seen[part] = append(f.Reasons, part), true
			}
		}
	}
}

// doubtIn says why the condition is not known throughout the spans, or "".
func doubtIn(track *timeline.Track, spans []timeline.Span) string {
	for _, doubt := range track.Doubts {
		if slices.ContainsFunc(spans, doubt.Overlaps) {
			return doubt.Why
		}
	}
	return ""
}

// doubtOf says why a run may have had reasons that nobody saw, or "". Such a
// finding can fail its case, but an exception can't clear it.
func doubtOf(track *timeline.Track, run *timeline.Run) string {
	if !run.Inferred {
		return ""
	}
	return doubtIn(track, []timeline.Span{run.Span})
}

// nothingJudged says why no part of the input is in scope, or "".
func (s subject) nothingJudged() string {
	switch {
	case len(s.Judged) > 0:
		return ""
	case s.Installed.IsZero():
		return "the cluster had not finished installing"
	case s.Fidelity == recording.Snapshot:
		return "no upgrade is under way in this snapshot (--scope all judges it anyway)"
	}
	return "no upgrade was seen (--scope all judges a run without one)"
}

const snapshotShowsNoChange = "a snapshot shows no changes"
