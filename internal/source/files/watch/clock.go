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

// correctClocks puts the files' times on the cluster's clock, and returns a note
// for each that was off. The file with the best evidence is the reference.
func correctClocks(files []*File) (notes []string) {
	timed := slices.DeleteFunc(slices.Clone(files), func(f *File) bool { return f.untimed || f.first.IsZero() })
	if len(timed) == 0 {
		return nil
	}
	own := map[*File]source.Offset{}
	for _, f := range timed {
		own[f] = offsetOf(f)
	}
	reference := slices.MaxFunc(timed, func(a, b *File) int { return own[a].Agreeing - own[b].Agreeing })
	common := own[reference]
	if common.Agreeing < 2 {
		common = offsetOf(timed...)
	}
	for _, f := range timed {
		if common.Agreeing > 0 {
			f.ahead = common.Ahead
		}
	}
	if common.Agreeing < 2 {
		return nil // It may be one writer's clock that is off, and not the saver's.
	}
	writes := reference.writes()
	for _, f := range timed {
		if f != reference {
			f.ahead = f.offsetBeside(reference, writes, own[f])
		}
	}
	for _, f := range timed {
		if f.ahead.Abs() <= stampError {
			continue
		}
		direction := "behind"
		if f.ahead < 0 {
			direction = "ahead of"
		}
		notes = append(notes, fmt.Sprintf("The times in %s are %s %s the objects' timestamps, and were put on the "+
			"cluster's clock.", f.Name, text.Duration(f.ahead.Abs()), direction))
		for _, e := range f.entries {
			e.at = e.at.Add(f.ahead)
		}
		f.first, f.last, f.ahead = f.first.Add(f.ahead), f.last.Add(f.ahead), 0
	}
	return notes
}

// maxWriterSkew is more than a writer's timestamp can be off in a cluster that works.
const maxWriterSkew = 15 * time.Minute

// offsetOf goes by the changes that move a timestamp, each of which shows two clocks
// at one moment. managedFields are on the API server's clock, so each such write is a
// sample. Conditions are on their writer's, so a writer gives one, however often it writes.
func offsetOf(files ...*File) source.Offset {
	var samples []time.Duration
	writers := map[string][]time.Duration{}
	for _, f := range files {
		previous := map[string]*entry{}
		for _, e := range f.entries {
			if e.State == nil {
				continue
			}
			writer, before := e.ID, previous[e.ID]
			if before != nil && e.Revision < before.Revision && e.verb != added {
				continue
			}
			previous[writer] = e
			if e.Kind == recording.KindPool {
				writer = string(e.Kind) // One controller writes them all.
			}
			switch {
			case before == nil || e.verb != modified:
			case e.Written.After(before.Written):
				samples = append(samples, e.Written.Sub(e.at))
			case e.Written.IsZero() && e.State != before.State:
				if stamp := source.Transition(before.State, e.State); stamp.After(source.Transition(nil, before.State)) {
					writers[writer] = append(writers[writer], stamp.Sub(e.at))
				}
			}
		}
	}
	for _, ofWriter := range writers {
		samples = append(samples, source.EstimateOffset(ofWriter).Ahead)
	}
	offset := source.EstimateOffset(samples)
	if offset.Agreeing == 1 && (offset.Correction() == 0 || offset.Ahead.Abs() > maxWriterSkew) {
		offset.Agreeing++ // The saver's clock agrees with that writer's, or must be the one that is off.
	}
	return offset
}

// writes returns the file's changes by revision. Of one that was saved twice, the first counts.
func (f *File) writes() (writes []*entry) {
	for _, e := range f.entries {
		if e.verb == modified && e.Revision != 0 {
			writes = append(writes, e)
		}
	}
	slices.SortStableFunc(writes, byRevision)
	return slices.CompactFunc(writes, func(a, b *entry) bool { return a.Revision == b.Revision })
}

// offsetBeside picks a file's offset: its own, the reference's, none, or that by which
// the two began together. The right one puts the fewest of its writes out of order among
// the reference's. Where that does not tell, watches are taken to have begun together.
func (f *File) offsetBeside(reference *File, scale []*entry, own source.Offset) time.Duration {
	writes := f.writes()
	disorder := func(ahead time.Duration) (count int) {
		for _, e := range writes {
			at := e.at.Add(ahead - reference.ahead)
			next, _ := slices.BinarySearchFunc(scale, e, byRevision)
			if next > 0 && scale[next-1].at.Sub(at) > stampError || next < len(scale) && at.Sub(scale[next].at) > stampError {
				count++
			}
		}
		return count
	}
	together := reference.first.Add(reference.ahead).Sub(f.first).Round(time.Second)
	apart := func(ahead time.Duration) int {
		if (ahead - together).Abs() > deliveryDelay {
			return 1
		}
		return 0
	}
	candidates := []time.Duration{reference.ahead, 0}
	if own.Agreeing > 0 && (own.Ahead-reference.ahead).Abs() > stampError {
		candidates = slices.Insert(candidates, 0, own.Ahead)
	}
	best := slices.MinFunc(candidates, func(a, b time.Duration) int {
		return cmp.Or(disorder(a)-disorder(b), apart(a)-apart(b))
	})
	if own.Agreeing == 0 && disorder(best) > 0 && disorder(together) == 0 {
		return together
	}
	return best
}
