package files

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/origin"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/snapshot"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/watch"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// account is what the files of one format say of the run.
type account struct {
	recording.Recording
	richness richness
	used     []string

	// cluster is the ClusterVersion's UID, if it is known.
	cluster     string
	first, last time.Time
	episodes    []episode
}

// choose returns the richest account of the run, unless a poorer one shows all
// its episodes and more. What only another account shows rules out a pass.
func (r *run) choose() (*account, error) {
	r.dropNeedlessCopies()
	accounts, err := r.accounts()
	if err != nil {
		return nil, err
	}
	chosen := accounts[0]
	for _, other := range accounts[1:] {
		if err := accounts[0].checkOneRun(other); err != nil {
			return nil, err
		}
		if chosen.lacks(other) != nil && other.lacks(chosen) == nil {
			chosen = other
		}
	}
	for _, other := range accounts {
		if e := chosen.lacks(other); e != nil {
			chosen.note(true, "The files that were judged do not show %s at %s, as %s did.",
				text.Printable(e.what), text.Clock(e.seen), r.list(other.used))
		} else if other.richness > chosen.richness {
			chosen.note(true, "What only %s can show was not judged, since other files show more of the run.",
				r.list(other.used))
		}
	}
	if chosen.richness != snapshotted && chosen.richness != recorded {
		if err := r.addSurroundings(chosen); err != nil {
			return nil, err
		}
	}
	r.noteFiles(chosen)
	return chosen, nil
}

// accounts returns one or more, richest first. A broken file is an error unless there is a richer one.
func (r *run) accounts() ([]*account, error) {
	found, best := map[richness]bool{}, nothing
	for _, s := range r.sources {
		if s.judgeable() {
			found[s.richness], best = true, max(best, s.richness)
		}
	}
	for _, f := range r.failures {
		if f.richness >= best {
			return nil, f.err
		}
		r.broken = append(r.broken, f.name)
	}
	var accounts []*account
	var date time.Time
	for _, format := range []struct {
		richness richness
		found    bool
		make     func(*account) error
	}{
		{recorded, found[recorded], r.fromRecording},
		{watched, found[watched], r.fromStreams},
		{logged, found[logged] || found[spanned] || found[quoted], func(a *account) error { return r.fromLogs(a, date) }},
		{snapshotted, found[snapshotted], r.fromSnapshot},
	} {
		if !format.found {
			continue
		}
		a := &account{richness: format.richness}
		a.Header = recording.Header{Format: recording.FormatName, FormatVersion: recording.FormatVersion}
		err := format.make(a)
		if _, several := errors.AsType[*recording.SeveralRunsError](err); several || err != nil && accounts == nil {
			return nil, err
		}
		if err != nil {
			r.broken = append(r.broken, a.used...)
			continue
		}
		a.survey()
		accounts, date = append(accounts, a), cmp.Or(date, a.first)
	}
	if accounts == nil {
		why := "nothing in it is about a ClusterOperator or the ClusterVersion"
		if r.hint != nil {
			why += " (passed over " + r.hint.Error() + ")"
		}
		return nil, unusable(r.name(), why)
	}
	return accounts, nil
}

// dropNeedlessCopies keeps a recording that check left in a folder from hiding the
// files beside it. It may have been made from only some of them, or before they changed.
func (r *run) dropNeedlessCopies() {
	isCopy := func(s *input) bool { return !s.named && s.recording != nil && s.recording.Header.Copy }
	if slices.ContainsFunc(r.sources, func(s *input) bool { return s.judgeable() && !isCopy(s) }) {
		r.sources = slices.DeleteFunc(r.sources, isCopy)
	}
}

// name is what the inputs are called in an error.
func (r *run) name() string {
	names := slices.Clone(r.inputs)
	if i := slices.Index(names, "-"); i >= 0 {
		names[i] = stdinName
	}
	return text.List(names, 3)
}

// fromRecording allows for one recording being check's copy of another.
func (r *run) fromRecording(a *account) error {
	for _, s := range r.sources {
		switch {
		case s.recording == nil:
		case a.used == nil:
			a.Recording, a.used = *s.recording, []string{s.name}
		case a.Header.Fidelity != s.recording.Header.Fidelity || !reflect.DeepEqual(a.Events, s.recording.Events):
			return recording.SeveralRuns(a.used[0], s.name, "recordings of different runs")
		}
	}
	return nil
}

func (r *run) fromStreams(a *account) (err error) {
	var streams []*watch.File
	for _, s := range r.sources {
		if s.stream != nil && (s.named || !s.stream.Empty()) {
			streams, a.used = append(streams, s.stream), append(a.used, s.name)
		}
	}
	a.Header.Fidelity = recording.Full
	a.Events, err = watch.Events(streams)
	return err
}

// fromLogs is given the date of a richer account, or zero.
func (r *run) fromLogs(a *account, date time.Time) error {
	var logs []*origin.Log
	for _, s := range r.sources {
		if s.log != nil && !s.log.Empty() {
			logs = append(logs, s.log)
		}
	}
	job, err := origin.Merge(logs, date)
	if err != nil {
		return err
	}
	a.Header.Fidelity, a.Events = recording.Changes, job.Events()
	for _, l := range job.Used {
		a.used = append(a.used, l.Name)
	}
	return nil
}

func (r *run) fromSnapshot(a *account) error {
	var files []*snapshot.File
	var gathered, saved time.Time
	for _, s := range r.sources {
		gathered = source.Later(gathered, s.gathered)
		if s.objects != nil && !s.objects.Empty() {
			files, a.used, saved = append(files, s.objects), append(a.used, s.name), s.saved
		}
	}
	merged, err := snapshot.Merge(files)
	if err != nil {
		return err
	}
	a.Header.Fidelity, a.Events = recording.Snapshot, merged.Events(gathered, saved)
	return nil
}
