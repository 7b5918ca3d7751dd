package watch

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// offset is how far the objects' timestamps are ahead of a file's times.
type offset struct {
	ahead time.Duration
	// clocks counts the writers that agree on it, and is 0 if most do not.
	clocks int
}

// steady reports whether the offset is the saver's rather than one writer's.
func (o offset) steady() bool { return o.clocks > 1 }

// correctClocks puts the files' times on the cluster's clock, and returns a note
// for each that was off. The file with the best evidence is the reference.
func correctClocks(files []*File) (notes []string) {
	timed := slices.DeleteFunc(slices.Clone(files), func(f *File) bool { return f.untimed || f.first.IsZero() })
	if len(timed) == 0 {
		return nil
	}
	offsets := map[*File]offset{}
	for _, f := range timed {
		offsets[f] = measureOffset(f)
	}
	reference := slices.MaxFunc(timed, func(a, b *File) int { return offsets[a].clocks - offsets[b].clocks })
	common := offsets[reference]
	if !common.steady() {
		common = measureOffset(timed...)
	}
	chosen := map[*File]offset{}
	for _, f := range timed {
		chosen[f] = common
	}
	if common.steady() {
		scale := newScale(reference, common.ahead)
		for _, f := range timed {
			if f == reference {
				continue
			}
			candidates := []time.Duration{common.ahead, 0}
			if own := offsets[f]; own.clocks > 0 {
				candidates = slices.Insert(candidates, 0, own.ahead)
			}
			chosen[f] = offset{scale.choose(f, candidates), common.clocks}
		}
	}
	for _, f := range timed {
		o := chosen[f]
		if !o.steady() || o.ahead.Abs() <= stampError {
			f.ahead = o.ahead
			continue
		}
		f.shift(o.ahead)
		direction := "behind"
		if o.ahead < 0 {
			direction = "ahead of"
		}
		notes = append(notes, fmt.Sprintf("The times in %s are %s %s the objects' timestamps, and were put on the "+
			"cluster's clock.", f.Name, text.Duration(o.ahead.Abs()), direction))
	}
	return notes
}

// measureOffset goes by the changes that move a timestamp, each of which shows
// two clocks at one moment. Every writer has one vote, however often it writes.
// managedFields are stamped by the API server, which is the cluster's clock, so
// there each write has one.
func measureOffset(files ...*File) offset {
	var server []time.Duration
	writers := map[objectKey][]time.Duration{}
	for _, f := range files {
		previous := map[objectKey]*entry{}
		for i := range f.entries {
			e := &f.entries[i]
			if e.state == nil {
				continue
			}
			writer, before := e.key(), previous[e.key()]
			if before != nil && e.revision < before.revision && e.verb != added {
				continue
			}
			previous[writer] = e
			if before == nil || e.verb != modified {
				continue
			}
			if e.kind == recording.KindPool {
				writer.name = "" // One controller writes them all.
			}
			if e.written.After(before.written) {
				server = append(server, e.written.Sub(e.at))
			}
			if e.state == before.state {
				continue
			}
			stamp := source.Transition(before.state, e.state)
			if !stamp.IsZero() && stamp.After(source.Transition(nil, before.state)) {
				writers[writer] = append(writers[writer], stamp.Sub(e.at))
			}
		}
	}
	if o := agreed(server); o.steady() {
		return o
	}
	var votes []time.Duration
	for _, samples := range writers {
		votes = append(votes, median(samples))
	}
	return agreed(votes)
}

// agreed returns the offset that most votes are near to, if there is one.
func agreed(votes []time.Duration) offset {
	if len(votes) == 0 {
		return offset{}
	}
	middle := median(votes)
	near := 0
	for _, vote := range votes {
		if (vote - middle).Abs() <= stampError {
			near++
		}
	}
	if 2*near <= len(votes) {
		return offset{}
	}
	// A timestamp is cut to the second, so the offset is rounded up.
	ahead := middle.Truncate(time.Second)
	if ahead < middle {
		ahead += time.Second
	}
	return offset{ahead, near}
}

func median(samples []time.Duration) time.Duration {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

// scale is a file whose offset is known, against which others are read.
type scale struct {
	// writes is sorted by revision.
	writes []*entry
	ahead  time.Duration
	first  time.Time
}

func newScale(reference *File, ahead time.Duration) *scale {
	s := &scale{ahead: ahead, first: reference.first}
	for i := range reference.entries {
		if e := &reference.entries[i]; e.verb == modified && e.revision != 0 {
			s.writes = append(s.writes, e)
		}
	}
	// Of a write that was saved twice, the first time counts.
	slices.SortStableFunc(s.writes, byRevision)
	s.writes = slices.CompactFunc(s.writes, func(a, b *entry) bool { return a.revision == b.revision })
	return s
}

// choose returns a file's offset. It may have been saved by another clock, or have
// writers with a clock of their own, or show no clock at all. The right offset
// agrees best with the order of resourceVersions. Where that does not tell, it is
// the one by which the watches began together, and else the first candidate.
func (s *scale) choose(f *File, candidates []time.Duration) time.Duration {
	together := s.first.Add(s.ahead).Sub(f.first).Round(time.Second)
	apart := func(ahead time.Duration) int {
		if (ahead - together).Abs() > deliveryDelay {
			return 1
		}
		return 0
	}
	best := slices.MinFunc(candidates, func(a, b time.Duration) int {
		return cmp.Or(s.disorder(f, a)-s.disorder(f, b), apart(a)-apart(b))
	})
	if s.disorder(f, together) == 0 && s.disorder(f, best) > 0 {
		return together
	}
	if (best - s.ahead).Abs() <= stampError {
		return s.ahead
	}
	return best
}

// disorder counts the writes of a file that, with the given offset, do not lie
// between their neighbours on the scale.
func (s *scale) disorder(f *File, ahead time.Duration) (count int) {
	for i := range f.entries {
		e := &f.entries[i]
		if e.verb != modified || e.revision == 0 {
			continue
		}
		at := e.at.Add(ahead - s.ahead)
		next, _ := slices.BinarySearchFunc(s.writes, e, byRevision)
		early := next > 0 && s.writes[next-1].at.Sub(at) > stampError
		late := next < len(s.writes) && at.Sub(s.writes[next].at) > stampError
		if early || late {
			count++
		}
	}
	return count
}

func (f *File) shift(by time.Duration) {
	f.first, f.last = f.first.Add(by), f.last.Add(by)
	for _, entries := range [][]entry{f.entries, f.pods} {
		for i := range entries {
			entries[i].at = entries[i].at.Add(by)
		}
	}
}
