package files

import (
	"bytes"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// maxAggregated bounds the runs behind an aggregated job, which has about ten.
const maxAggregated = 200

// AggregatedError is for a job that only sums up other runs, and has no upgrade of its own.
type AggregatedError struct {
	Name string
	// Runs are their pages in Spyglass. They hold nothing that a shell would act on.
	Runs []string
}

func (e *AggregatedError) Error() string {
	return e.Name + ": this is an aggregated job, which has no upgrade of its own. Judge the " +
		text.Count(len(e.Runs), "run") + " behind it with:\n  " + TrendCommand(e.Runs)
}

// TrendCommand is the command that fetches and judges an aggregated job's runs.
func TrendCommand(runs []string) string { return "upgrade-monitor trend " + strings.Join(runs, " ") }

// JobRun is the end of a run's URL, JOB/BUILD, which is the same in any bucket.
func JobRun(url string) string { return path.Join(path.Base(path.Dir(url)), path.Base(url)) }

const runPage = `https?://[\w.:-]+/view/gc?s/[\w./-]+/\d+`

var (
	isRunPage = regexp.MustCompile(`^` + runPage + `$`)
	humanURL  = regexp.MustCompile(`human(?:url|URL): "?(` + runPage + `)/?(?:["\s\\]|$)`)
)

// prowJob is a prowjob.json. A job has one, and an aggregated job also a copy of each of its runs'.
type prowJob struct {
	recording.Job
	name string
}

// holds reports whether a file lies beside the prowjob.json, or below it.
func (p prowJob) holds(name string) bool {
	within, err := filepath.Rel(filepath.Dir(p.name), name)
	return err == nil && filepath.IsLocal(within)
}

// addProwJob refuses a second job at once, unless one of the two may be a copy.
func (r *run) addProwJob(job prowJob) error {
	mayBeCopy := func(p prowJob) bool {
		return strings.Contains(filepath.ToSlash(p.name), "artifacts/") || strings.Contains(p.name, "aggregat")
	}
	for _, other := range r.prowJobs {
		if other.name == job.name {
			return nil
		}
		if !mayBeCopy(job) && !mayBeCopy(other) {
			return recording.SeveralRuns(other.name, job.name, "from different jobs")
		}
	}
	r.prowJobs = append(r.prowJobs, job)
	return nil
}

// identify says which job the files are of. It fails if they are of an aggregated job, or of several.
func (r *run) identify() error {
	var own []prowJob
	behind := r.logs.runs
	for _, job := range r.prowJobs {
		around := func(outer prowJob) bool { return outer != job && outer.holds(job.name) }
		inside := func(inner prowJob) bool { return inner != job && job.holds(inner.name) }
		if len(r.prowJobs) > 1 && !slices.ContainsFunc(r.prowJobs, inside) && isRunPage.MatchString(job.URL) {
			behind = withRun(behind, job.URL)
		}
		hasFiles := slices.ContainsFunc(r.sources, func(s *input) bool { return job.holds(s.name) })
		if hasFiles || !slices.ContainsFunc(r.prowJobs, around) {
			own = append(own, job)
		}
	}
	// An aggregated job's log may quote its runs' events.
	hasOwnRun := slices.ContainsFunc(r.sources, func(s *input) bool { return s.judgeable() && s.richness != quoted })
	switch {
	case len(behind) > 0 && !hasOwnRun && len(r.results) == 0:
		return &AggregatedError{Name: r.name(), Runs: slices.Sorted(slices.Values(behind))}
	case len(own) > 1:
		return recording.SeveralRuns(own[0].name, own[1].name, "from different jobs")
	case len(own) == 1:
		r.job = own[0].Job
	}
	return nil
}

func withRun(runs []string, url string) []string {
	same := func(other string) bool { return JobRun(other) == JobRun(url) }
	if len(runs) == maxAggregated || slices.ContainsFunc(runs, same) {
		return runs
	}
	return append(runs, url)
}

// logNotes is what logs say besides their events.
type logNotes struct {
	// runs are those that an aggregated job's log names.
	runs []string
	// eventless is set by a job's log that has text and no event, and upgrading by one
	// in which openshift-tests began an upgrade.
	eventless, upgrading bool
}

func (n *logNotes) take(line []byte) {
	n.upgrading = n.upgrading || bytes.Contains(line, []byte("Starting upgrade to version="))
	for _, match := range humanURL.FindAllSubmatch(line, maxAggregated) {
		n.runs = withRun(n.runs, string(match[1]))
	}
}
