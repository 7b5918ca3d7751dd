package files

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/origin"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/snapshot"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/watch"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// maxListed is how many files a note names.
const maxListed = 8

// account is a recording in the making.
type account struct {
	fidelity recording.Fidelity
	events   []recording.Event
	used     []string
	notes    []string
}

// recording is made from the richest account of the run. Poorer ones repeat it.
func (r *run) recording() (*recording.Recording, error) {
	r.dropNeedlessCopies()
	best := nothing
	for _, s := range r.sources {
		if s.judgeable() {
			best = max(best, s.richness)
		}
	}
	for _, f := range r.failures {
		if f.richness >= best {
			return nil, f.err
		}
		r.broken = append(r.broken, f.name)
	}
	var a *account
	var err error
	switch best {
	case recorded:
		return r.soleRecording()
	case watched:
		a, err = r.fromStreams()
	case logged, spanned, quoted:
		a, err = r.fromLogs()
	case snapshotted:
		a, err = r.fromSnapshot()
	default:
		err = r.nothingUsable()
	}
	if err == nil && best > snapshotted {
		err = r.addSurroundings(a)
	}
	if err != nil {
		return nil, err
	}
	for _, note := range append(r.fileNotes(a), a.notes...) {
		a.events = append(a.events, recording.Event{Time: a.end(), Type: recording.NoteEvent, Note: note})
	}
	return &recording.Recording{
		Header: recording.Header{Format: recording.FormatName, FormatVersion: recording.FormatVersion, Fidelity: a.fidelity},
		Events: a.events,
	}, nil
}

// dropNeedlessCopies keeps a recording that check left in a folder from hiding the
// files beside it. It may have been made from only some of them, or before they changed.
func (r *run) dropNeedlessCopies() {
	isCopy := func(s *input) bool { return !s.named && s.recording != nil && s.recording.Header.Copy }
	if slices.ContainsFunc(r.sources, func(s *input) bool { return s.judgeable() && !isCopy(s) }) {
		r.sources = slices.DeleteFunc(r.sources, isCopy)
	}
}

func (a *account) end() time.Time { return a.events[len(a.events)-1].Time }

func (r *run) nothingUsable() error {
	why := "nothing in it is about a ClusterOperator or the ClusterVersion"
	if r.hint != nil {
		why += " (passed over " + r.hint.Error() + ")"
	}
	names := slices.Clone(r.inputs)
	if i := slices.Index(names, "-"); i >= 0 {
		names[i] = stdinName
	}
	return unusable(text.List(names, 3), why)
}

func (r *run) soleRecording() (*recording.Recording, error) {
	var sole *input
	for _, s := range r.sources {
		if s.recording == nil {
			continue
		}
		sole = cmp.Or(sole, s)
		if !sameRun(sole.recording, s.recording) {
			return nil, fmt.Errorf("%s and %s are recordings of different runs; check each on its own", sole.name, s.name)
		}
	}
	if len(r.inputs) > 1 {
		return nil, fmt.Errorf("%s is a recording, which is a whole run, but %d inputs were given; check it on its own",
			sole.name, len(r.inputs))
	}
	return sole.recording, nil
}

// sameRun allows for one being check's copy of the other.
func sameRun(a, b *recording.Recording) bool {
	return a.Header.Fidelity == b.Header.Fidelity && reflect.DeepEqual(a.Events, b.Events)
}

func (r *run) fromStreams() (a *account, err error) {
	a = &account{fidelity: recording.Full}
	var streams []*watch.File
	for _, s := range r.sources {
		if s.stream != nil && (s.named || !s.stream.Empty()) {
			streams, a.used = append(streams, s.stream), append(a.used, s.name)
		}
	}
	a.events, err = watch.Events(streams)
	return a, err
}

func (r *run) fromLogs() (*account, error) {
	var logs []*origin.Log
	for _, s := range r.sources {
		if s.log != nil && !s.log.Empty() {
			logs = append(logs, s.log)
		}
	}
	job, err := origin.Merge(logs)
	if err != nil {
		return nil, err
	}
	a := &account{fidelity: recording.Changes, events: job.Events()}
	for _, l := range job.Used {
		a.used = append(a.used, l.Name)
	}
	return a, nil
}

func (r *run) fromSnapshot() (*account, error) {
	a := &account{fidelity: recording.Snapshot}
	var files []*snapshot.File
	var clues snapshot.Clues
	for _, s := range r.sources {
		if s.gathered.After(clues.Gathered) {
			clues.Gathered = s.gathered
		}
		if s.objects != nil && !s.objects.Empty() {
			files, a.used, clues.Saved = append(files, s.objects), append(a.used, s.name), s.saved
		}
	}
	merged, err := snapshot.Merge(files)
	if err != nil {
		return nil, err
	}
	a.events = merged.Events(clues)
	return a, nil
}

// fileNotes says which files were used, unless those are just the ones named.
func (r *run) fileNotes(a *account) []string {
	var notes []string
	if len(a.used) < r.files || slices.ContainsFunc(r.sources, func(s *input) bool { return !s.named }) {
		note := "Files used: " + r.list(a.used) + "."
		if rest := r.files - len(a.used); rest > 0 {
			note += " Passed over: " + text.Count(rest, "other file") + "."
		}
		notes = append(notes, note)
	}
	if len(r.broken) > 0 {
		notes = append(notes, "Passed over as broken: "+r.list(r.broken)+".")
	}
	return notes
}

// list names files from a sole folder or archive without it, and counts those
// that share a folder with many.
func (r *run) list(names []string) string {
	perFolder := map[string]int{}
	for _, name := range names {
		perFolder[filepath.Dir(name)]++
	}
	var shown []string
	for _, name := range names {
		folder := filepath.Dir(name)
		count := perFolder[folder]
		switch {
		case count == 0:
			continue
		case count > maxListed/2 && len(names) > maxListed:
			name, perFolder[folder] = filepath.Join(folder, "*")+fmt.Sprintf(" (%d)", count), 0
		}
		if len(r.inputs) == 1 {
			name = strings.TrimPrefix(filepath.Clean(name), filepath.Clean(r.inputs[0])+string(filepath.Separator))
		}
		shown = append(shown, text.Printable(name))
	}
	return text.List(shown, maxListed)
}
