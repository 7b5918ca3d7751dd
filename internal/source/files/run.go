package files

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/ci"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/origin"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/snapshot"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/watch"
)

// richness orders the accounts of a run by how much they show.
type richness int

const (
	nothing richness = iota
	snapshotted
	quoted
	spanned
	logged
	watched
	recorded
)

// input is a file that was recognised. One of its contents is set.
type input struct {
	file
	richness richness
	// matters is set if a verdict without the file would mislead.
	matters bool

	recording *recording.Recording
	stream    *watch.File
	log       *origin.Log
	facts     recording.Facts
	objects   *snapshot.File
	gathered  time.Time
}

// judgeable reports whether the file can carry a verdict by itself.
func (s *input) judgeable() bool {
	return s.recording != nil || s.stream != nil && (s.named || s.stream.Judgeable()) ||
		s.log != nil && !s.log.Empty() || s.objects != nil && s.objects.Judgeable()
}

// failure is a broken file in a folder or an archive.
type failure struct {
	name     string
	richness richness
	err      error
}

// run gathers what the files of one run hold.
type run struct {
	inputs    []string
	downloads Downloads
	sources   []*input
	// failures stop the check unless a richer account makes them moot.
	failures []failure
	// broken names the files that were recognised, are broken and can be done without.
	broken []string
	// emptied names the files whose content the leak scanner replaced.
	emptied []string
	// hint is the best explanation should nothing be usable.
	hint     error
	prowJobs []prowJob
	logs     logNotes
	job      recording.Job
	files    int
	// results are read only if takesResults is set.
	takesResults bool
	results      []savedResult
}

// telling names say what a file was meant to be, however broken it is.
var telling = map[richness]*regexp.Regexp{
	recorded: regexp.MustCompile(`/recording\.jsonl` + compressed + `$`),
	logged:   regexp.MustCompile(`/(?:e2e-events|cluster-data)(?:_[\d_-]+)?\.json` + compressed + `$`),
	spanned:  regexp.MustCompile(`/e2e-timelines[^/]*\.json` + compressed + `$`),
	snapshotted: regexp.MustCompile(`/(?:co|cv|cluster(?:operator|version)s?)\.(?:yaml|json)` + compressed + `$|` +
		`must-gather[^/]*` + archived + `$`),
}

// ofInsights picks the files that an Insights archive is judged by, some of which name no kind.
var ofInsights = regexp.MustCompile(`(?:^|/)config/(?:version|infrastructure|(?:node|clusteroperator)/[^/]+)\.json$`)

// packedAccounts are names that tell only once compressed data is damaged: whole, such a file may hold no events.
var packedAccounts = map[richness]*regexp.Regexp{
	watched: regexp.MustCompile(`/watch[^/]*\.jsonl` + compressed + `$`),
	logged:  regexp.MustCompile(`/build-log\.txt` + compressed + `$`),
}

func meantAs(name string, names map[richness]*regexp.Regexp) richness {
	for richness, pattern := range names {
		if pattern.MatchString("/" + filepath.ToSlash(name)) {
			return richness
		}
	}
	return nothing
}

// lostWith guesses what is missing when a file cannot be unpacked to its end. The
// rest of an archive may hold more of whatever came out of it before.
func (r *run) lostWith(packed file) richness {
	lost := meantAs(packed.name, packedAccounts)
	for _, s := range r.sources {
		if strings.HasPrefix(s.name, packed.name+"/") {
			lost = max(lost, s.richness)
		}
	}
	return lost
}

// leakNotice is all that the leak scanner of OpenShift's CI leaves of a file.
const leakNotice = "This file contained potentially sensitive information and has been removed."

// add is the walk's visitor.
func (r *run) add(f file, c *content, err error) error {
	r.files++
	switch {
	case c == nil:
	case filepath.Base(f.name) == "prowjob.json":
		return r.addProwJob(prowJob{ci.ReadProwJob(c.document()), f.name})
	case string(bytes.TrimSpace(c.start)) == leakNotice:
		r.emptied, r.hint = append(r.emptied, f.name), fmt.Errorf("%s: CI's leak scanner emptied it", f.name)
		return nil
	case c.format == ofResult:
		return r.addResult(f, c)
	}
	var s *input
	meant := meantAs(f.name, telling)
	if ofInsights.MatchString(filepath.ToSlash(f.name)) && (c == nil || c.format == ofObjects || c.isBlank()) {
		meant = snapshotted
	}
	if _, unopened := errors.AsType[packingError](err); unopened {
		meant = max(meant, r.lostWith(f))
	}
	if c != nil {
		s, err = read(f, c, &r.logs)
		if s == nil && (f.named || meant != nothing || r.hint == nil && table.Match(c.head)) {
			err = unrecognised(f.name, c)
		}
	}
	switch {
	case err == nil:
		if s != nil {
			r.sources = append(r.sources, s)
		}
	case f.named && len(r.logs.runs) == 0:
		return err
	case s != nil && s.matters:
		r.failures = append(r.failures, failure{f.name, max(s.richness, meant), err})
	case meant != nothing:
		r.failures = append(r.failures, failure{f.name, meant, err})
	default:
		r.hint = cmp.Or(r.hint, err)
		if s != nil || c == nil {
			r.broken = append(r.broken, f.name)
		}
	}
	return nil
}
