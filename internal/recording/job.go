package recording

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// Bounds on a Job, in bytes.
const (
	maxJobName = 300
	maxJobURL  = 2000
)

// Job is what people know a run by: usually its CI job.
type Job struct {
	Name string `json:"name,omitempty"`
	URL  string `json:"url,omitempty"`
}

// Clean returns the job as bounded, printable lines with no credential in them.
func (j Job) Clean() Job {
	return Job{
		Name: text.Line(text.Redact(j.Name), maxJobName),
		URL:  text.Line(text.Redact(withoutCredentials(strings.TrimSpace(j.URL))), maxJobURL),
	}
}

var secretParameter = regexp.MustCompile(`(?i)token|secret|key|sig|pass|pwd|auth|cred|code|session|jwt|ticket`)

// withoutCredentials drops them where Redact would mask them, so that the address
// still leads somewhere. The rest of a query stays: some CI systems name the build there.
func withoutCredentials(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		address, _, _ = strings.Cut(address, "?")
		return address
	}
	isSecret := func(parameter string) bool {
		name, _, hasValue := strings.Cut(parameter, "=")
		return hasValue && secretParameter.MatchString(name)
	}
	u.User = nil
	if path := strings.Split(u.Path, ";"); len(path) > 1 { // Java servers put their session there.
		u.Path, u.RawPath = strings.Join(slices.DeleteFunc(path, isSecret), ";"), ""
	}
	u.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(u.RawQuery, "&"), isSecret), "&")
	if slices.ContainsFunc(strings.Split(u.Fragment, "&"), isSecret) {
		u.Fragment = ""
	}
	return u.String()
}

// SetJob names the job in the header. A recording that is resumed keeps its own.
func (l *Log) SetJob(job Job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.size == 0 {
		l.rec.Header.Job = job.Clean()
	}
}
