package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/apiobject"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/document"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/origin"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/snapshot"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/watch"
)

const accepted = `These are accepted, compressed or not, on their own or in a folder, a tar or a zip:
  - a ` + recording.FileName + ` written by "upgrade-monitor run", header line included
  - watch events, as from "oc get --watch --output-watch-events -o json", with or without a "time"
  - openshift-tests' build-log.txt, event lines, e2e-events_*.json or e2e-timelines_*.json, ` +
	`and cluster-data_*.json beside them
  - "oc get clusteroperators,clusterversion -o yaml" or "-o json", a must-gather, and an Insights archive`

// UnusableError is for an input with nothing to judge. It goes on to say what would have been accepted.
type UnusableError struct {
	Name, Why string
	// NoUpgrade is set by LoadOrResult for the whole log of a job that never came to an upgrade.
	NoUpgrade bool
}

func (e *UnusableError) Error() string { return fmt.Sprintf("%s: %s. %s", e.Name, e.Why, accepted) }

func unusable(name, why string) error { return &UnusableError{Name: name, Why: why} }

var (
	// logName picks the files of a folder that are searched to their end for event lines.
	logName = regexp.MustCompile(`(?i)\.(?:txt|log)` + compressed + `$`)
	// resultStart allows for a tool that sorted the keys.
	resultStart = regexp.MustCompile(`^\s*\{\s*"(?:schemaVersion|verdict|cases)"`)
	resultKey   = regexp.MustCompile(`"(?:verdict|blocking)"`)
	table       = regexp.MustCompile(`(?m)^(?:EVENT\s+)?(?:NAMESPACE\s+)?NAME(?:[ \t]+[A-Z][A-Z-]+){2}|` +
		`^Kind:\s\s+Cluster(?:Operator|Version)|` +
		`^[a-z-]+ +\d\S* +(?:True|False|Unknown) +(?:True|False|Unknown) `)
	otherPacker = regexp.MustCompile(`^(?:7z\x{FFFD}|Rar!\x1a|\x04"M\x18)`) // 7-Zip, RAR, LZ4
)

// format is what the start of a file says that it holds.
type format int

const (
	unknown format = iota
	ofRecording
	ofResult
	ofIntervals
	ofLines
	ofStream
	ofObjects
	ofClusterData
)

func formatOf(f file, c *content) format {
	first, _, _ := bytes.Cut(bytes.TrimSpace(c.head), []byte("\n"))
	switch {
	case document.IsJSON(first) && bytes.Contains(first, []byte(`"`+recording.FormatName+`"`)) && !watch.Matches(first):
		return ofRecording
	case resultStart.Match(c.head) && resultKey.Match(c.head):
		return ofResult
	case origin.MatchesIntervals(c.head):
		return ofIntervals
	// A build log may open with any command's output, long before its first event.
	case !isBinary(c.start) && (origin.HasEventLine(c.start) || strings.HasPrefix(filepath.Base(f.name), "build-log")):
		return ofLines
	case watch.Matches(c.head):
		return ofStream
	case snapshot.Matches(c.head):
		return ofObjects
	case origin.MatchesClusterData(c.head):
		return ofClusterData
	}
	return unknown
}

// read reads a file by its format. It returns nil for one that is not recognised, and an input even with an error.
func read(f file, c *content, logs *logNotes) (s *input, err error) {
	s = &input{file: f}
	switch {
	case c.format == ofRecording:
		s.richness, s.matters = recorded, true
		s.recording, err = recording.ReadToJudge(c.document(), f.name, &c.weight)
	case c.format == ofIntervals:
		s.log, err = origin.ReadIntervals(f.name, c.head, c.document(), &c.weight)
		s.rankLog()
	case c.format == ofStream:
		s.stream, err = watch.Read(f.name, c.head, c.document(), &c.weight)
		s.richness, s.matters = watched, apiobject.Leads(c.head) || s.stream.Judgeable()
	case c.format == ofObjects:
		s.objects, err = snapshot.Read(f.name, c.head, c.document(), &c.weight)
		s.richness, s.matters = snapshotted, apiobject.Leads(c.head) || s.objects.Judgeable()
	case c.format == ofClusterData:
		s.richness = logged
		s.facts, err = origin.ReadClusterData(f.name, c.head, c.document())
	case filepath.Base(f.name) == "timestamp" && !snapshot.GatherTime(c.start).IsZero():
		s.gathered = snapshot.GatherTime(c.start)
	case c.format == ofLines || !isBinary(c.start) && (f.named || logName.MatchString(f.name)):
		s.log, err = origin.ReadLines(f.name, f.saved, c.lines, logs.take, &c.weight)
		s.rankLog()
		if err == nil && s.log.Empty() {
			logs.eventless = logs.eventless || c.format == ofLines && !c.isBlank()
			return nil, nil
		}
	default:
		return nil, nil
	}
	return s, err
}

// rankLog puts lines and intervals on a level, since one account is made of both.
func (s *input) rankLog() {
	levels := []richness{origin.Quoted: quoted, origin.Spans: spanned, origin.Lines: logged, origin.Intervals: logged}
	s.richness, s.matters = levels[s.log.Richness], !s.log.Empty()
}

// isBinary allows for the odd NUL in a log.
func isBinary(start []byte) bool {
	return bytes.Count(start, []byte{0})*100 > len(start) || otherPacker.Match(start)
}

// unrecognised says what is wrong with a file that no format took.
func unrecognised(name string, c *content) error {
	if _, err := c.lines.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", name, err)
	}
	switch {
	case c.isBlank():
		return unusable(name, "the input is empty")
	case table.Match(c.head):
		return fmt.Errorf(`%s: this is what oc prints for people, which leaves too much out; `+
			`add "-o yaml", as in: oc get clusteroperators,clusterversion -o yaml`, name)
	case otherPacker.Match(c.start):
		return unusable(name, "only tar, zip, gzip, xz, zstd and bzip2 are read; unpack this one first")
	}
	return unusable(name, "the format is not recognised, and no line is an event on a ClusterOperator")
}
