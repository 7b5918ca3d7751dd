package snapshot

import (
	"regexp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

var gatherStamp = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)? [+-]\d{4}`)

// GatherTime reads a must-gather's timestamp file, or returns zero. Its first
// line is the start, which is about when the operators were saved.
func GatherTime(head []byte) time.Time {
	at, _ := time.Parse("2006-01-02 15:04:05 -0700", string(gatherStamp.Find(head))) // Zero says that it is none.
	return at.UTC().Truncate(time.Second)
}

// taken estimates when the snapshot was taken, erring early, and says by what.
func (s *Snapshot) taken(gathered, saved time.Time) (at time.Time, by string) {
	var newest, judged time.Time
	var made []time.Time
	controlPlane := false
	for _, o := range s.objects {
		newest = source.Later(newest, o.newest)
		if o.IsJudged() {
			judged = source.Later(judged, o.newest)
		} else if o.Kind == recording.KindNode || o.Kind == recording.KindPool {
			made = append(made, o.Meta().Created)
			controlPlane = controlPlane || o.Kind == recording.KindPool || o.State.Node.ControlPlane
		}
	}
	by = "its newest timestamp"
	// No cluster replaces all its machines without its operators stirring.
	if controlPlane && !judged.IsZero() && slices.MinFunc(made, time.Time.Compare).Sub(judged) > 24*time.Hour {
		newest = judged
		by = "the operators' newest timestamp; its nodes and pools were all made later, and may be another cluster's"
	}
	switch {
	case newest.After(gathered):
		return newest, by
	case gathered.IsZero():
		return saved.UTC().Truncate(time.Second), "when it was saved, since its operators have no timestamp"
	}
	return gathered, "when the must-gather began"
}
