package watch

import (
	"maps"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// failure is an ERROR event.
type failure struct {
	cause string
	// kinds are those whose watch it may have ended.
	kinds []recording.Kind
}

// blameErrors sets each failure's kinds. An ERROR does not name its watch, and
// a file can hold several, so what follows has to tell: a kind that lists again
// was broken. An error that no relist accounts for may be that of any kind that
// falls silent or, if none lists again, of any kind in the file.
func blameErrors(entries []entry) {
	type file struct {
		// next is each kind's next entry, or nil.
		next map[recording.Kind]*entry
		// relists counts the later relists that account for no error yet.
		relists int
	}
	files := map[int]*file{}
	for i := range entries {
		e := &entries[i]
		if files[e.file] == nil {
			files[e.file] = &file{next: map[recording.Kind]*entry{}}
		}
		if e.kind != "" {
			files[e.file].next[e.kind] = nil
		}
	}

	for i := len(entries) - 1; i >= 0; i-- {
		e := &entries[i]
		f := files[e.file]
		if e.failure == nil {
			f.next[e.kind] = e
			if e.relists() && e.burst.first == i {
				f.relists++
			}
			continue
		}
		all := slices.Sorted(maps.Keys(f.next))
		var relisting, silent []recording.Kind
		for _, kind := range all {
			switch next := f.next[kind]; {
			case next == nil:
				silent = append(silent, kind)
			case next.relists() && next.burst.first > i:
				relisting = append(relisting, kind)
			}
		}
		switch {
		case len(relisting) == 0:
			e.failure.kinds = all
		case f.relists == 0:
			e.failure.kinds = slices.Concat(relisting, silent)
		default:
			e.failure.kinds = relisting
			f.relists--
		}
	}
}

func (e *entry) relists() bool { return e.burst != nil && e.burst.relist }
