package rules

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// intervalFinding is one interval of a condition.
func intervalFinding(condition string, interval *timeline.Interval) result.Finding {
	f := result.Finding{From: interval.From, To: interval.To, Open: interval.Open, Inferred: interval.Inferred}
	f.Condition = condition + "=" + string(interval.Segments[0].Status)
	if interval.Shortest() < interval.Duration() {
		f.Elapsed = bracketed(interval.Shortest(), interval.Duration())
	}
	addSegments(&f, interval.Segments)
	return f
}

// bracketed rounds outwards, so that the length stays within the bracket.
func bracketed(shortest, longest time.Duration) *result.Elapsed {
	return &result.Elapsed{MinSeconds: int64(shortest.Seconds()), MaxSeconds: int64(math.Ceil(longest.Seconds()))}
}

// addSegments is given all of a finding's segments at once.
func addSegments(f *result.Finding, segments []timeline.Segment) {
	seen := map[string]bool{}
	for _, segment := range segments {
		f.Message, f.Segments = cmp.Or(f.Message, segment.Message), append(f.Segments, result.Segment{
			From: segment.From, Status: string(segment.Status), Reason: segment.Reason, Message: segment.Message,
		})
		for part := range strings.SplitSeq(segment.Reason, "::") {
			if !seen[part] {
				f.Reasons, seen[part] = append(f.Reasons, part), true
			}
		}
	}
}
