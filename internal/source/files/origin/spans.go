package origin

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// rounding is how far apart two accounts may put one change: interval files and
// the lengths of spans have whole seconds.
const rounding = time.Second

// span is a stretch in which a condition was away from rest.
type span struct {
	onset  change
	length time.Duration
	order  int
}

// track is one thing about one object.
type track struct {
	subject
	topic topic
}

type spanKey struct {
	momentKey
	length time.Duration
}

func (l *Log) addSpan(onset change, length time.Duration) {
	key := spanKey{momentKey{onset.at.UnixMilli(), onset.subject, onset.topic}, length}
	if _, known := l.spans[key]; !known && restStatus(onset.topic) != "" {
		l.spans[key] = span{onset, length, len(l.spans)}
	}
}

// unfoldSpans adds the onset and recovery of each span that repeats no instant.
func (l *Log) unfoldSpans() {
	spans := slices.SortedFunc(maps.Values(l.spans), func(a, b span) int {
		return cmp.Or(a.onset.at.Compare(b.onset.at), a.order-b.order)
	})
	l.spans = nil
	instants, lastInstant := indexOf(l.changes), map[track]change{}
	for _, c := range l.changes {
		if key := (track{c.subject, c.topic}); !c.at.Before(lastInstant[key].at) {
			lastInstant[key] = c
		}
	}
	for _, s := range spans {
		if !s.invented(l.first) {
			last := lastInstant[track{s.onset.subject, s.onset.topic}]
			switch {
			case !instants.has(s.onset):
				l.changes = append(l.changes, s.onset)
			case last.status != s.onset.status, last.at.Sub(s.onset.at) > rounding:
				continue // The instants tell the rest.
			case l.last.Sub(s.onset.at.Add(s.length)) <= rounding:
				continue // It lasted to the end.
			}
		}
		recovery := change{
			at:      s.onset.at.Add(s.length),
			subject: s.onset.subject,
			topic:   s.onset.topic,
			status:  restStatus(s.onset.topic),
		}
		// origin ends what never recovered at its own end.
		if open := s.length == unended || l.ended && !recovery.at.Before(l.last); !open && !instants.has(recovery) {
			l.changes = append(l.changes, recovery)
		}
	}
	slices.SortStableFunc(l.changes, byTime)
}

// invented reports whether origin made the onset up, having seen only the recovery.
func (s *span) invented(logStart time.Time) bool {
	return s.onset.reason == "Unknown" && (s.onset.text == "Unknown" || s.onset.at.Sub(logStart) <= rounding)
}

// index finds the changes that another account of them repeats.
type index map[indexKey]bool

type indexKey struct {
	second int64
	subject
	topic  topic
	status string
}

func indexOf(changes []change) index {
	x := make(index, len(changes))
	for _, c := range changes {
		x[indexKey{c.at.Unix(), c.subject, c.topic, string(c.status)}] = true
	}
	return x
}

// has goes by the second, since origin truncates its times.
func (x index) has(c change) bool {
	return x[indexKey{c.at.Unix(), c.subject, c.topic, string(c.status)}]
}
