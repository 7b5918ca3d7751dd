package rules

import (
	"math"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// runFinding is one run of a condition.
func runFinding(track *timeline.Track, run *timeline.Run) result.Finding {
	f := result.Finding{From: run.From, To: run.To, Open: run.Open, Inferred: run.Inferred}
	f.Condition = track.Type + "=" + string(run.Segments[0].Status)
	if run.Shortest() < run.Duration() {
		f.Elapsed = bracketed(run.Shortest(), run.Duration())
	}
	addSegments(&f, run.Segments)
	return f
}

// bracketed rounds outwards, so that the length stays within the bracket.
func bracketed(shortest, longest time.Duration) *result.Elapsed {
	return &result.Elapsed{MinSeconds: int64(shortest.Seconds()), MaxSeconds: int64(math.Ceil(longest.Seconds()))}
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
