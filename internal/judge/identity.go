package judge

import (
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/version"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// maxIdentifier bounds a cluster's id and a policy's name, in bytes.
const maxIdentifier = 255

// identity says which run the recording is of, and what judges it.
func (j *Judge) identity(rec *recording.Recording) result.Run {
	job := rec.Header.Job.Clean()
	return result.Run{
		ID:        rec.ID(),
		Name:      job.Name,
		URL:       job.URL,
		ClusterID: text.Line(rec.ClusterID(), maxIdentifier),
		Tool:      version.String(),
		Policy:    text.Line(j.PolicyName, maxIdentifier),
	}
}
