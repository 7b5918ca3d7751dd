package snapshot

import (
	"regexp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

// Clues date a snapshot, besides its objects' timestamps.
type Clues struct {
	// Gathered is when a must-gather began, or zero.
	Gathered time.Time
	// Saved is when the files were written, as a last resort.
	Saved time.Time
}

var gatherStamp = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)? [+-]\d{4}`)

// GatherTime reads a must-gather's timestamp file, or returns zero. Its first
// line is the start, which is about when the operators were saved.
func GatherTime(head []byte) time.Time {
	at, _ := time.Parse("2006-01-02 15:04:05 -0700", string(gatherStamp.Find(head))) // Zero says that it is none.
	return at.UTC().Truncate(time.Second)
}

// taken estimates when the snapshot was taken, erring early, and says by what.
func (s *Snapshot) taken(clues Clues) (at time.Time, by string) {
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
	case newest.After(clues.Gathered):
		return newest, by
	case clues.Gathered.IsZero():
		return clues.Saved.UTC().Truncate(time.Second), "when it was saved, since its operators have no timestamp"
	}
	return clues.Gathered, "when the must-gather began"
}
