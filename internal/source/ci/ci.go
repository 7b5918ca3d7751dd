// Package ci finds out which CI job a run belongs to.
package ci

import (
	"cmp"
	"os"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Current returns the job that this process runs in. What was given overrides it.
func Current(given recording.Job) recording.Job { return Override(fromEnvironment(), given) }

// Label names the job of a run that was read from files. What was given comes
// first, then the job that this process runs in, then what the files said. But a
// saved recording ignores the environment, so that a replay agrees with its run.
func Label(rec *recording.Recording, given recording.Job) {
	job := rec.Header.Job
	if rec.Header.Tool == "" && !rec.Header.Copy {
		job = cmp.Or(fromEnvironment(), job)
	}
	rec.Header.Job = Override(job, given)
}

// Override returns the job with what was given in place of its own.
func Override(job, given recording.Job) recording.Job {
	return recording.Job{Name: cmp.Or(given.Name, job.Name), URL: cmp.Or(given.URL, job.URL)}
}

func fromEnvironment() recording.Job {
	env := os.Getenv
	switch {
	case env("JOB_SPEC") != "" || env("PROW_JOB_ID") != "":
		return fromProw()
	case env("GITHUB_RUN_ID") != "":
		return fromGitHub()
	case env("CI_JOB_ID") != "" || env("CI_JOB_URL") != "": // GitLab
		return recording.Job{Name: numbered(env("CI_JOB_NAME"), env("CI_JOB_ID")), URL: env("CI_JOB_URL")}
	}
	// Jenkins
	return recording.Job{
		Name: numbered(env("JOB_NAME"), cmp.Or(env("BUILD_NUMBER"), env("BUILD_ID"))), URL: env("BUILD_URL"),
	}
}

func fromGitHub() recording.Job {
	env := os.Getenv
	name := strings.Trim(env("GITHUB_WORKFLOW")+"/"+env("GITHUB_JOB"), "/")
	job := recording.Job{Name: numbered(name, cmp.Or(env("GITHUB_RUN_NUMBER"), env("GITHUB_RUN_ID")))}
	if env("GITHUB_SERVER_URL") == "" || env("GITHUB_REPOSITORY") == "" {
		return job
	}
	job.URL = env("GITHUB_SERVER_URL") + "/" + env("GITHUB_REPOSITORY") + "/actions/runs/" + env("GITHUB_RUN_ID")
	if attempt := env("GITHUB_RUN_ATTEMPT"); attempt != "" && attempt != "1" {
		job.URL += "/attempts/" + attempt
	}
	return job
}

func numbered(name, build string) string {
	if name == "" || build == "" {
		return name
	}
	return name + " #" + build
}
