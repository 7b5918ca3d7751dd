package remote

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// part is what a file is to its run.
type part int

const (
	unneeded part = iota
	identity
	// underlying is the copy that an aggregated job has of one of its runs' prowjob.json.
	underlying
	monitorRecording
	watchStream
	intervals
	clusterData
	timelines
	buildLog
	// gathered are the objects that are saved at a job's end.
	gathered
)

// maxEmptied is the most that the sentence which the leak scanner leaves of a file takes, gzipped
// or not. A file so small is fetched, but stands in for no other.
const maxEmptied = 128

const compressed = `(?:\.(?:gz|xz|zst|bz2))?$`

var (
	partNames = map[part]*regexp.Regexp{
		underlying:       regexp.MustCompile(`^prowjob\.json$`),
		monitorRecording: regexp.MustCompile(`^recording\.jsonl` + compressed),
		watchStream:      regexp.MustCompile(`^watch.*\.jsonl` + compressed),
		intervals:        regexp.MustCompile(`^e2e-events(?:_[\d_-]+)?\.json` + compressed),
		clusterData:      regexp.MustCompile(`^cluster-data(?:_[\d_-]+)?\.json` + compressed),
		timelines:        regexp.MustCompile(`^e2e-timelines.*\.json` + compressed),
		buildLog:         regexp.MustCompile(`^build-log\.txt` + compressed),
		gathered: regexp.MustCompile(
			`^(?:nodes|infrastructures?|clusteroperators|clusterversions?|machineconfigpools)\.(?:json|yaml)` + compressed),
	}
	// stepFolder is ci-operator's artifacts/TARGET/STEP/, within a run.
	stepFolder = regexp.MustCompile(`^artifacts/[^/]+/([^/]+)/`)
	// chore is a step that runs no tests, so that its log has no events.
	chore = regexp.MustCompile(`^[iu]pi-|(?:^|-)(?:gather|deprovision|teardown)(?:-|$)`)
)

// partOf takes an object's name within its run.
func partOf(name string) part {
	if name == "prowjob.json" {
		return identity
	}
	for part, pattern := range partNames {
		if pattern.MatchString(path.Base(name)) {
			return part
		}
	}
	return unneeded
}

// judged picks the files that the verdict rests on. As in a folder, the richest account
// of the run counts, so the poorer ones that repeat it are not worth fetching.
func judged(at location, objects []object) []object {
	run := at.run()
	within := func(o object) string { return strings.TrimPrefix(o.Name, run+"/") }
	inRun := map[part]bool{}
	inStep := map[string]map[part]bool{}
	for _, o := range objects {
		step := stepFolder.FindString(within(o))
		if inStep[step] == nil {
			inStep[step] = map[part]bool{}
		}
		if part := partOf(within(o)); o.Size > maxEmptied {
			inRun[part], inStep[step][part] = true, true
		}
	}
	needed := func(name string) bool {
		part, step := partOf(name), stepFolder.FindString(name)
		switch {
		case part == identity || part == monitorRecording:
			return true
		case inRun[monitorRecording] && !at.pastRecording:
			return false
		case part == underlying:
			return !inRun[intervals]
		case part == timelines:
			return !inStep[step][intervals]
		case part == buildLog && step == "":
			return !inRun[intervals] // ci-operator's own log repeats the end of a step's that failed.
		case part == buildLog:
			// Without cluster-data, only the log has the job's type.
			return !chore.MatchString(path.Base(step)) && !(inStep[step][intervals] && inStep[step][clusterData])
		}
		return part != unneeded
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o object) bool { return !needed(within(o)) })
}
