package snapshot

import (
	"fmt"
	"regexp"
	"slices"
	"time"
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

// taken estimates when the snapshot was taken, erring early.
func (s *Snapshot) taken(clues Clues) (at time.Time, notes []string) {
	at, by := clues.Gathered, "when the must-gather began"
	newest, why := s.newest, "its newest timestamp"
	if judged, stitched := s.stitched(); stitched {
		newest = judged
		why = "the operators' newest timestamp; its nodes and pools were all made later, and may be another cluster's"
	}
	if newest.After(at) {
		at, by = newest, why
	}
	if at.IsZero() {
		at, by = clues.Saved.UTC().Truncate(time.Second), "when it was saved, since its operators have no timestamp"
	}
	return at, []string{fmt.Sprintf("The snapshot is dated %s, %s.", at.Format(time.RFC3339), by)}
}

// stitched returns the newest timestamp of the operators and the ClusterVersion, and whether
// every node and pool, the control plane's among them, was created long after that. No
// cluster replaces them all without its operators stirring.
func (s *Snapshot) stitched() (judged time.Time, stitched bool) {
	var made []time.Time
	for _, o := range s.objects {
		if o.isJudged() && o.newest.After(judged) {
			judged = o.newest
		}
		if node := o.State.Node; node != nil || o.State.Pool != nil {
			made, stitched = append(made, o.Meta().Created), stitched || node == nil || node.ControlPlane
		}
	}
	return judged, stitched && !judged.IsZero() && slices.MinFunc(made, time.Time.Compare).Sub(judged) > 24*time.Hour
}
