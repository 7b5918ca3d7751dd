package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/apiobject"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// Snapshot is the objects of several files, each once.
type Snapshot struct {
	// objects is sorted by kind and name.
	objects []object
	// superseded names the objects that the files hold in several states.
	superseded []string
	pods       map[string]pod
	budgets    apiobject.Budgets
	workloads  apiobject.Workloads
	// listed has the namespaces of the budgets in files that can have held every namespace's.
	listed      map[string]bool
	drainErrors map[string]string
	newest      time.Time
	// outdated counts the files of Insights archives that were left out.
	outdated int
}

// nestedArchive is an Insights archive in a must-gather. Its name has its date.
var nestedArchive = regexp.MustCompile(`(?:^|/)insights-data/(?:[^/]+/)*?(insights-\d[^/]*)/`)

// current leaves out the Insights archives in a must-gather, which are from earlier hours
// and hold objects that have since been deleted. With nothing else, it keeps the newest.
func current(files []*File) []*File {
	archives, newest := map[string][]*File{}, ""
	for _, f := range files {
		name := ""
		if match := nestedArchive.FindStringSubmatch(filepath.ToSlash(f.Name)); match != nil {
			name = match[1]
		}
		archives[name], newest = append(archives[name], f), max(newest, name)
	}
	own, archived := archives[""], archives[newest]
	needed := slices.ContainsFunc(archived, (*File).Judgeable) && !slices.ContainsFunc(own, (*File).Judgeable)
	if needed || len(own) == 0 {
		return slices.Concat(own, archived)
	}
	return own
}

// Merge keeps the newest state of each object. It refuses files that are from
// different clusters.
func Merge(files []*File) (*Snapshot, error) {
	s := Snapshot{pods: map[string]pod{}, budgets: apiobject.Budgets{}, workloads: apiobject.Workloads{}}
	kept := current(files)
	s.outdated, s.drainErrors, s.listed = len(files)-len(kept), map[string]string{}, map[string]bool{}
	newest, foundIn := map[string]object{}, map[string]string{}
	for _, f := range kept {
		if f.newest.After(s.newest) {
			s.newest = f.newest
		}
		s.addPods(f)
		for _, o := range f.objects {
			kind, meta := o.State.Object()
			key := string(kind) + " " + meta.Name
			before, known := newest[key]
			_, other := before.State.Object()
			// A node can be replaced under its name.
			if kind != recording.KindNode && meta.UID != "" && other.UID != "" && meta.UID != other.UID {
				return nil, recording.SeveralRuns(foundIn[key], f.Name,
					"from different clusters: "+text.Line(key, maxQuoted)+" has another UID in each")
			}
			if known && !before.State.SameState(&o.State) {
				s.superseded = append(s.superseded, key)
			}
			if !known || cmp.Or(cmp.Compare(o.Revision, before.Revision), o.newest.Compare(before.newest)) >= 0 {
				newest[key], foundIn[key] = o, f.Name
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(newest)) {
		s.objects = append(s.objects, newest[key])
	}
	slices.Sort(s.superseded)
	s.superseded = slices.Compact(s.superseded)
	return &s, nil
}

func (o *object) isJudged() bool { return o.State.Operator != nil || o.State.ClusterVersion != nil }

// Judgeable reports whether the file has a ClusterOperator or a ClusterVersion.
func (f *File) Judgeable() bool {
	return slices.ContainsFunc(f.objects, func(o object) bool { return o.isJudged() })
}

// DescribesCluster reports whether the file adds to Surroundings.
func (f *File) DescribesCluster() bool {
	return slices.ContainsFunc(f.objects, func(o object) bool {
		return o.State.Infrastructure != nil || o.State.Node != nil
	})
}

// Events returns every object as an initial state, at one time.
func (s *Snapshot) Events(clues Clues) []recording.Event {
	taken, notes := s.taken(clues)
	if s.outdated > 0 {
		notes = append(notes, "The must-gather's older Insights archives were left out.")
	}
	if len(s.superseded) > 0 {
		notes = append(notes, fmt.Sprintf("The input has several states of %s; the newest of each was judged.",
			text.List(s.superseded, 3)))
	}
	if !slices.ContainsFunc(s.objects, func(o object) bool { return o.State.ClusterVersion != nil }) {
		notes = append(notes, "The input has no ClusterVersion, so it shows no upgrade; "+
			`add the output of "oc get clusterversion -o yaml".`)
	}
	var events []recording.Event
	for _, o := range s.objects {
		o.State.Time, o.State.Type = taken, recording.Initial
		events = append(events, o.State)
	}
	events = append(events, s.podEvents(taken)...)
	events = append(events, s.drainEvents(taken)...)
	for _, note := range notes {
		events = append(events, recording.Event{Time: taken, Type: recording.NoteEvent, Note: note})
	}
	return events
}

// Surroundings returns what the snapshot adds to a richer account of the same
// cluster that starts at the given time: its shape, but none of its status.
func (s *Snapshot) Surroundings(at time.Time) []recording.Event {
	var events []recording.Event
	var facts recording.Facts
	architectures := map[string]bool{}
	for _, o := range s.objects {
		if node := o.State.Node; node != nil {
			facts.Nodes++
			facts.Architecture, architectures[node.Architecture] = node.Architecture, true
		}
		if infrastructure := o.State.Infrastructure; infrastructure != nil {
			events = append(events, recording.Event{Time: at, Type: recording.Initial, Infrastructure: infrastructure})
		}
	}
	if len(architectures) > 1 {
		facts.Architecture = ""
	}
	if facts.Nodes > 0 {
		events = append(events, recording.Event{Time: at, Type: recording.FactsEvent, Facts: &facts})
	}
	return events
}
