package origin

import (
	"slices"
	"time"
)

// rounding is how far apart two accounts may put one change: interval files and
// the lengths of spans have whole seconds.
const rounding = time.Second

// unfoldSpans replaces each span with its onset and its recovery, where no instant tells of those.
func (l *Log) unfoldSpans() {
	spans := slices.DeleteFunc(slices.Clone(l.changes), func(c change) bool { return !c.isSpan })
	l.changes = slices.DeleteFunc(l.changes, func(c change) bool { return c.isSpan })
	instants, last := indexOf(l.changes), map[track]change{}
	for _, c := range l.changes {
		last[c.track] = c
	}
	for _, s := range spans {
		recovery := change{at: s.at.Add(s.length), track: s.track, message: message{status: restStatus(s.topic)}}
		switch {
		case s.reason == "Unknown" && (s.text == "Unknown" || s.at.Sub(l.first) <= rounding):
			// origin made the onset up, having seen only the recovery.
		case !instants[s.second()]:
			l.changes = append(l.changes, s)
		case last[s.track].status != s.status, last[s.track].at.Sub(s.at) > rounding, l.last.Sub(recovery.at) <= rounding:
			continue // The instants tell the rest, or it lasted to the end.
		}
		// origin ends what never recovered at its own end.
		if open := s.length == unended || l.ended && !recovery.at.Before(l.last); !open && !instants[recovery.second()] {
			l.changes = append(l.changes, recovery)
		}
	}
	slices.SortStableFunc(l.changes, byTime)
}

// second is what another account of the change has in common with it, since origin truncates its times.
func (c *change) second() key {
	return key{track: c.track, at: c.at.Truncate(time.Second), status: c.status}
}

func indexOf(changes []change) map[key]bool {
	index := make(map[key]bool, len(changes))
	for _, c := range changes {
		index[c.second()] = true
	}
	return index
}
