package ci

import (
	"cmp"
	"io"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// openShiftViewer shows the jobs of OpenShift's Prow, which doesn't tell them so.
const openShiftViewer = "https://prow.ci.openshift.org/view"

// maxProwJob is more than Kubernetes lets an object be, in bytes.
const maxProwJob = 4 << 20

// ReadProwJob reads a prowjob.json. A broken one names no job, and harms no verdict.
func ReadProwJob(r io.Reader) recording.Job {
	var prowJob struct {
		Spec struct {
			Job string `json:"job"`
		} `json:"spec"`
		Status struct {
			URL   string `json:"url"`
			Build string `json:"build_id"`
		} `json:"status"`
	}
	if json.UnmarshalRead(io.LimitReader(r, maxProwJob), &prowJob) != nil {
		return recording.Job{}
	}
	return recording.Job{Name: numbered(prowJob.Spec.Job, prowJob.Status.Build), URL: prowJob.Status.URL}
}

// jobSpec is what Prow puts in $JOB_SPEC.
type jobSpec struct {
	Type  string `json:"type"`
	Job   string `json:"job"`
	Build string `json:"buildid"`
	Refs  struct {
		Org   string `json:"org"`
		Repo  string `json:"repo"`
		Pulls []struct {
			Number int `json:"number"`
		} `json:"pulls"`
	} `json:"refs"`
	Decoration struct {
		Storage storage `json:"gcs_configuration"`
	} `json:"decoration_config"`
}

// storage says where a Prow keeps its jobs' files.
type storage struct {
	Bucket      string `json:"bucket"`
	Prefix      string `json:"path_prefix"`
	Strategy    string `json:"path_strategy"`
	DefaultOrg  string `json:"default_org"`
	DefaultRepo string `json:"default_repo"`
	Viewer      string `json:"job_url_prefix"`
}

func fromProw() recording.Job {
	var spec jobSpec
	_ = json.Unmarshal([]byte(os.Getenv("JOB_SPEC")), &spec) // Without it the job still has a name.
	spec.Job, spec.Build = cmp.Or(spec.Job, os.Getenv("JOB_NAME")), cmp.Or(spec.Build, os.Getenv("BUILD_ID"))
	return recording.Job{Name: numbered(spec.Job, spec.Build), URL: spec.url()}
}

// url is the job's page, or "". Prow sets no variable to it.
func (s *jobSpec) url() string {
	store := s.Decoration.Storage
	if store.Viewer == "" && os.Getenv("OPENSHIFT_CI") == "true" {
		store.Viewer = openShiftViewer
	}
	if store.Viewer == "" || store.Bucket == "" || s.Job == "" || s.Build == "" {
		return ""
	}
	provider, bucket, found := strings.Cut(store.Bucket, "://")
	if !found {
		provider, bucket = "gs", store.Bucket
	}
	return strings.TrimSuffix(store.Viewer, "/") + "/" +
		path.Join(provider, bucket, store.Prefix, s.folder(), s.Job, s.Build)
}

func (s *jobSpec) folder() string {
	switch {
	case s.Type == "batch":
		return "pr-logs/pull/batch"
	case s.Type == "presubmit" && len(s.Refs.Pulls) > 0:
		repository := s.Decoration.Storage.repository(s.Refs.Org, s.Refs.Repo)
		return path.Join("pr-logs/pull", repository, strconv.Itoa(s.Refs.Pulls[0].Number))
	}
	return "logs"
}

// repository is the folder of a repository's pull requests. The default one has none.
func (s storage) repository(org, repo string) string {
	switch {
	case s.Strategy != "explicit" && org == s.DefaultOrg && repo == s.DefaultRepo:
		return ""
	case s.Strategy == "legacy" && org == s.DefaultOrg:
		return repo
	}
	return org + "_" + strings.ReplaceAll(repo, "/", "_")
}
