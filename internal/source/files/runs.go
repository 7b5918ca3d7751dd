package files

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/origin"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/snapshot"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/watch"
)

// Runs splits an input into runs, and returns what to Load for each. Anything but
// a folder of several runs is one. It never fails: Load says what is wrong.
func Runs(input string) [][]string {
	s := splitter{unpacker{ctx: context.Background()}}
	return s.split(input, nil)
}

var (
	// ofOneRun are found only at the top of a CI job, a must-gather or an Insights archive.
	ofOneRun = []string{
		"prowjob.json", "started.json", "finished.json",
		"cluster-scoped-resources", "clusteroperators", "config/clusteroperator", "timestamp",
	}
	// dataName picks the files that may be runs, and takes their extension.
	dataName = regexp.MustCompile(`(?i)\.(jsonl?|ndjson|ya?ml|txt|log|tar|tgz|txz|tzst|tbz2?|zip|gz|xz|zst|bz2)` +
		compressed + `(?:\.\d+)?$`)
	// ignored are what tools leave beside runs, trend among them.
	ignored = regexp.MustCompile(`^(?:\..*|__MACOSX|lost\+found|latest-build\.txt|trend\.json)$`)
)

// role is what a file can be to a run.
type role int

const (
	stray role = iota
	// whole is a recording or an archive.
	whole
	verdict
	log
	// part is objects, watch events or intervals, of which one run may have many files.
	part
)

// splitter reuses its buffers from file to file.
type splitter struct{ unpacker unpacker }

// folder is what lies directly in one.
type folder struct {
	files   map[role][]string
	folders []string
}

// split is given the folders that it is within, since a link may lead back to one.
func (s *splitter) split(path string, within []os.FileInfo) [][]string {
	itself := [][]string{{path}}
	info, err := os.Stat(path)
	if path == "-" || err != nil || !info.IsDir() {
		return itself
	}
	if slices.ContainsFunc(within, func(outer os.FileInfo) bool { return os.SameFile(outer, info) }) {
		return nil
	}
	if slices.ContainsFunc(ofOneRun, func(name string) bool { return exists(filepath.Join(path, name)) }) {
		return itself
	}
	f, err := s.survey(path)
	if err != nil || f.isOneRun() {
		return itself
	}
	runs := f.looseRuns()
	if len(f.folders) == 0 && len(runs) <= 1 {
		return itself
	}
	for _, inner := range f.folders {
		runs = append(runs, s.split(inner, append(within, info))...)
	}
	if len(runs) == 0 {
		return itself
	}
	return runs
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (s *splitter) survey(path string) (*folder, error) {
	entries, err := os.ReadDir(path)
	f := &folder{files: map[role][]string{}}
	for _, entry := range entries {
		name := filepath.Join(path, entry.Name())
		info, err := os.Stat(name)
		if ignored.MatchString(entry.Name()) || (err == nil && !info.IsDir() && !info.Mode().IsRegular()) {
			continue // Opening a pipe or a device could block.
		}
		if err == nil && info.IsDir() {
			f.folders = append(f.folders, name)
			continue
		}
		if role := s.roleOf(name); role != stray || mayBeData(entry.Name()) {
			f.files[role] = append(f.files[role], name)
		}
	}
	return f, err
}

// mayBeData is for a file that was not recognised. The events of a live run are no run themselves.
func mayBeData(name string) bool {
	return dataName.MatchString(name) && !strings.HasPrefix(name, "events.jsonl")
}

var errSeenEnough = errors.New("the start of the file was enough")

func (s *splitter) roleOf(path string) role {
	found := stray
	s.unpacker.visit = func(f file, c *content, _ error) error {
		if f.name != path {
			found = whole
		} else if c != nil {
			found = c.role()
		}
		return errSeenEnough
	}
	_ = s.unpacker.open(file{name: path, named: true}) // What cannot be read is a stray.
	return found
}

func (c *content) role() role {
	switch {
	case isRecording(c.head):
		return whole
	case isResult(c.head):
		return verdict
	case origin.MatchesIntervals(c.head):
		return part
	case isBinary(c.start) || bytes.HasPrefix(bytes.TrimSpace(c.start), []byte("<")):
		return stray // JUnit and HTML belong to the run beside them.
	case origin.HasEventLine(c.start):
		return log
	case watch.Matches(c.head) || snapshot.Matches(c.head) || origin.MatchesClusterData(c.head):
		return part
	}
	return stray
}

// isOneRun recognises an artifact folder, and a CI step's.
func (f *folder) isOneRun() bool {
	if len(f.files[whole]) == 1 && strings.HasPrefix(filepath.Base(f.files[whole][0]), recording.FileName) {
		// Streams and results of other runs may lie beside it.
		isStream := func(path string) bool { return extension(path) == "jsonl" }
		return len(f.files[verdict]) <= 1 &&
			!slices.ContainsFunc(slices.Concat(f.files[part], f.files[stray]), isStream)
	}
	buildLogs := slices.DeleteFunc(slices.Concat(f.files[log], f.files[stray]), func(path string) bool {
		return !strings.HasPrefix(filepath.Base(path), "build-log")
	})
	return len(buildLogs) == 1 && strings.HasPrefix(filepath.Base(buildLogs[0]), "build-log.txt")
}

// looseRuns are the runs among the folder's own files.
func (f *folder) looseRuns() [][]string {
	var runs [][]string
	singles := slices.Concat(f.files[whole], f.files[log])
	if parts := f.files[part]; len(parts) <= 1 || standAlone(parts) {
		singles = append(singles, parts...)
	} else {
		runs = append(runs, parts)
	}
	// A sole result.json is that of the sole run beside it.
	results := f.files[verdict]
	if len(runs)+len(singles) != 1 || len(results) != 1 || filepath.Base(results[0]) != "result.json" {
		singles = append(singles, results...)
	}
	// Beside one run a stray is a bystander, unless it looks like another of its kind.
	strays := f.files[stray]
	if len(runs)+len(singles) == 1 && len(f.folders) == 0 {
		strays = slices.DeleteFunc(strays, func(path string) bool {
			return len(singles) == 0 || filepath.Base(singles[0]) == "result.json" ||
				extension(path) != extension(singles[0])
		})
	}
	for _, path := range slices.Sorted(slices.Values(slices.Concat(singles, strays))) {
		runs = append(runs, []string{path})
	}
	return runs
}

func extension(path string) string {
	if match := dataName.FindStringSubmatch(path); match != nil {
		return strings.ToLower(match[1])
	}
	return ""
}

// standAlone reports whether the files are each a run, and not the pieces of one:
// two of them show both the operators and the ClusterVersion, of different runs.
func standAlone(parts []string) bool {
	first := map[recording.Fidelity]string{}
	for _, path := range parts {
		rec, err := Load([]string{path}, nil)
		if err != nil || !shows(rec, recording.KindOperator) || !shows(rec, recording.KindClusterVersion) {
			continue
		}
		other, found := first[rec.Header.Fidelity]
		if !found {
			first[rec.Header.Fidelity] = path
			continue
		}
		if rec.Header.Fidelity != recording.Changes {
			return true
		}
		// A job has a file of intervals for each phase, and those load together.
		if _, err := Load([]string{other, path}, nil); err != nil {
			return true
		}
	}
	return false
}

func shows(rec *recording.Recording, kind recording.Kind) bool {
	return slices.ContainsFunc(rec.Events, func(e recording.Event) bool {
		of, _ := e.Object()
		return of == kind
	})
}
