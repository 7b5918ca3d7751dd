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
)

// Runs splits an input into runs, and returns what to Load for each. Anything but
// a folder of several runs is one. It never fails: Load says what is wrong.
func Runs(input string) [][]string { return split(&unpacker{ctx: context.Background()}, input, nil) }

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

// folder is what lies directly in one.
type folder struct {
	// wholes are recordings and archives. parts are objects, watch events or intervals, of which
	// one run may have many files. strays were not recognised, but are named as data.
	wholes, results, logs, parts, strays, folders []string
}

// split is given the folders that it is within, since a link may lead back to one.
func split(u *unpacker, path string, within []os.FileInfo) [][]string {
	itself := [][]string{{path}}
	isTop := func(name string) bool {
		_, err := os.Stat(filepath.Join(path, name))
		return err == nil
	}
	info, err := os.Stat(path)
	if path == "-" || err != nil || !info.IsDir() || slices.ContainsFunc(ofOneRun, isTop) {
		return itself
	}
	if slices.ContainsFunc(within, func(outer os.FileInfo) bool { return os.SameFile(outer, info) }) {
		return nil
	}
	var f folder
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		f.add(u, filepath.Join(path, entry.Name()))
	}
	if err != nil || f.isOneRun() {
		return itself
	}
	runs := f.looseRuns()
	for _, inner := range f.folders {
		runs = append(runs, split(u, inner, append(within, info))...)
	}
	if len(runs) == 0 || len(runs) == 1 && len(f.folders) == 0 {
		return itself
	}
	return runs
}

var errSeenEnough = errors.New("the start of the file was enough")

func (f *folder) add(u *unpacker, path string) {
	info, err := os.Stat(path)
	switch {
	case ignored.MatchString(filepath.Base(path)):
	case err == nil && info.IsDir():
		f.folders = append(f.folders, path)
	case err != nil || info.Mode().IsRegular(): // Opening a pipe or a device could block.
		list := &f.strays
		u.visit = func(inner file, c *content, _ error) error {
			switch {
			case inner.name != path || c != nil && c.format == ofRecording:
				list = &f.wholes
			case c == nil || c.format == unknown || bytes.HasPrefix(bytes.TrimSpace(c.start), []byte("<")):
				// JUnit and HTML belong to the run beside them.
			case c.format == ofResult:
				list = &f.results
			case c.format == ofLines:
				list = &f.logs
			default:
				list = &f.parts
			}
			return errSeenEnough
		}
		_ = u.open(file{name: path, named: true}) // What cannot be read is a stray.
		if list != &f.strays || dataName.MatchString(path) && !isNamed(path, "events.jsonl") {
			*list = append(*list, path)
		}
	}
}

func isNamed(path, start string) bool { return strings.HasPrefix(filepath.Base(path), start) }

// isOneRun recognises an artifact folder, and a CI step's.
func (f *folder) isOneRun() bool {
	if len(f.wholes) == 1 && isNamed(f.wholes[0], recording.FileName) {
		// Streams and results of other runs may lie beside it.
		isStream := func(path string) bool { return extension(path) == "jsonl" }
		return len(f.results) <= 1 && !slices.ContainsFunc(slices.Concat(f.parts, f.strays), isStream)
	}
	other := func(path string) bool { return !isNamed(path, "build-log") }
	logs := slices.DeleteFunc(slices.Concat(f.logs, f.strays), other)
	return len(logs) == 1 && isNamed(logs[0], "build-log.txt")
}

// looseRuns are the runs among the folder's own files.
func (f *folder) looseRuns() [][]string {
	var runs [][]string
	singles := slices.Concat(f.wholes, f.logs)
	if parts := f.parts; len(parts) <= 1 || standAlone(parts) {
		singles = append(singles, parts...)
	} else {
		runs = append(runs, parts)
	}
	// A sole result.json is that of the sole run beside it.
	results := f.results
	if len(runs)+len(singles) != 1 || len(results) != 1 || filepath.Base(results[0]) != "result.json" {
		singles = append(singles, results...)
	}
	// Beside one run a stray is a bystander, unless it looks like another of its kind.
	strays := f.strays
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
		if other := first[rec.Header.Fidelity]; other == "" {
			first[rec.Header.Fidelity] = path
		} else if _, err := Load([]string{other, path}, nil); err != nil || rec.Header.Fidelity != recording.Changes {
			return true // Only a job's files of intervals, one for each phase, belong together.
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
