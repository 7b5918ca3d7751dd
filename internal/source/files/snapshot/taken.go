package snapshot

import (
	"fmt"
	"regexp"
	"time"
)

// maxLead is how much later than every operator's timestamps those of a node or
// pool may be, and still date the snapshot. Files that were saved on another
// day would otherwise stretch every finding.
const maxLead = 24 * time.Hour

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
	consider := func(o object) {
		if o.newest.After(at) {
			at, by = o.newest, "its newest timestamp"
		}
	}
	for _, o := range s.objects {
		if o.isJudged() {
			consider(o)
		}
	}
	limit, ahead := at.Add(maxLead), false
	for _, o := range s.objects {
		if o.newest.After(limit) {
			ahead = true
		} else {
			consider(o)
		}
	}
	for _, p := range s.pods {
		if !p.newest.After(limit) {
			consider(object{newest: p.newest})
		}
	}
	switch {
	case at.IsZero():
		at, by = clues.Saved.UTC().Truncate(time.Second), "when it was saved, since its operators have no timestamp"
	case ahead:
		by = "the operators' newest timestamp; some nodes or pools have ones over a day later, and may be from another time"
	}
	return at, []string{fmt.Sprintf("The snapshot is dated %s, %s.", at.Format(time.RFC3339), by)}
}
