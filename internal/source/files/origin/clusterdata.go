package origin

import (
	"fmt"
	"io"
	"regexp"

	"github.com/go-json-experiment/json"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/document"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
)

var (
	clusterDataKey = regexp.MustCompile(`^\s*\{[^{]*"(?:Topology|FromRelease|Platform)"\s*:\s*"`)
	jobTypeFields  = regexp.MustCompile(`\{Release:(\S*) FromRelease:\S* Platform:(\S*) ` +
		`Architecture:(\S*) Network:\S* Topology:(\w*)\}`)
	majorMinor = regexp.MustCompile(`^\d+\.\d+`)
)

// jobType is how origin describes a cluster.
type jobType struct{ Release, Platform, Architecture, Topology string }

// facts leaves out the names that this build does not know, so that they are
// reported as missing.
func (j jobType) facts() recording.Facts {
	f := recording.Facts{Release: majorMinor.FindString(j.Release)}
	f.Topology, _ = vocabulary.Topology(j.Topology)
	f.Platform, _ = vocabulary.Platform(j.Platform)
	f.Architecture, _ = vocabulary.Architecture(j.Architecture)
	return f
}

func jobTypeIn(line []byte) recording.Facts {
	match := jobTypeFields.FindStringSubmatch(string(line))
	if match == nil {
		return recording.Facts{}
	}
	return jobType{match[1], match[2], match[3], match[4]}.facts()
}

// MatchesClusterData reports whether the start of a file looks like cluster-data.
func MatchesClusterData(head []byte) bool { return clusterDataKey.Match(head) }

// ReadClusterData reads a cluster-data file that starts with head.
func ReadClusterData(name string, head []byte, content io.Reader) (recording.Facts, error) {
	var job jobType
	take := func(doc []byte) error {
		if err := json.Unmarshal(doc, &job, source.Lenient); err != nil {
			return fmt.Errorf("broken cluster data (%s); download the file again", recording.Plainly(err))
		}
		return nil
	}
	err := document.Read(name, head, content, document.Visitor{Item: take, Document: take})
	return job.facts(), err
}
