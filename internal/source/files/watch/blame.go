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
	// next is each kind's next entry, or nil.
	next := map[recording.Kind]*entry{}
	for i := range entries {
		if kind := entries[i].kind; kind != "" && kind != recording.KindPod {
			next[kind] = nil
		}
	}
	// relists counts the later relists that account for no error yet.
	relists := 0
	for i := len(entries) - 1; i >= 0; i-- {
		e := &entries[i]
		if e.failure == nil {
			if e.kind != recording.KindPod {
				next[e.kind] = e
			}
			if e.opensRelist() {
				relists++
			}
			continue
		}
		all := slices.Sorted(maps.Keys(next))
		var relisting, silent []recording.Kind
		for _, kind := range all {
			if next[kind] == nil {
				silent = append(silent, kind)
			} else if next[kind].opensRelist() {
				relisting = append(relisting, kind)
			}
		}
		switch {
		case len(relisting) == 0:
			e.failure.kinds = all
		case relists == 0:
			e.failure.kinds = slices.Concat(relisting, silent)
		default:
			e.failure.kinds = relisting
			relists--
		}
	}
}
