package remote

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

var (
	scheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+://`)
	// bucketPage is how Spyglass, a job's history and gcsweb begin a bucket's path. Deck
	// still takes "gcs" for "gs", and a history with neither.
	bucketPage = regexp.MustCompile(`^/(?:view/gc?s|job-history(?:/gc?s)?|gcs)/`)
	// otherPage is a page of Prow's whose files only Prow can find or read.
	otherPage  = regexp.MustCompile(`^/(?:(?:view|job-history)/s3/|view/prowjob/|pr-history/?$)`)
	bucketName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`)
	// runFolder is where Prow puts a periodic or postsubmit run, a batch, or a pull request's.
	runFolder = regexp.MustCompile(`^((?:.+?/)??(?:logs|pr-logs/pull/(?:batch|(?:[^/]+/)?\d+))/[^/]+/\d+)(?:/|$)`)
	// jobFolder holds a job's runs, or links to them.
	jobFolder = regexp.MustCompile(`^(?:logs|pr-logs/directory|pr-logs/pull/(?:batch|(?:[^/]+/)?\d+))/[^/]+$`)
	// runLink stands for a pull request's run, in the object of its name with ".txt".
	runLink = regexp.MustCompile(`^(pr-logs/directory/[^/]+/\d+)(?:\.txt)?$`)
)

// IsURL reports whether an input is a URL rather than a path.
func IsURL(input string) bool { return scheme.MatchString(input) }

// Name is what an input is called in messages and reports. A URL loses its user,
// query and fragment, any of which may be a credential.
func Name(input string) string {
	if !IsURL(input) {
		return input
	}
	u, err := url.Parse(strings.TrimSpace(input))
	if err != nil {
		return scheme.FindString(input) + "..."
	}
	bare := url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimRight(u.Path, "/")}
	return text.Printable(bare.String())
}

// location is what a URL stands for: a file on a web server, or a path in a bucket.
type location struct {
	name string
	// file is set if there is no bucket. It keeps its query, which may sign it.
	file         *url.URL
	bucket, path string
	// history is set for a page of a job's history, and newest is that page's buildId.
	history bool
	newest  string
	// viewer is the Spyglass that the URL belongs to, if it belongs to one.
	viewer string
	// pastRecording is set to fetch the other files of a run though it has a recording.
	pastRecording bool
}

// locate finds the bucket and path behind a URL. People paste whichever page they
// have open, so Prow's and gcsweb's pages are read as the objects that they show.
// Any other web address is taken for one file.
func locate(input string) (location, error) {
	at := location{name: Name(input)}
	u, err := url.Parse(strings.TrimSpace(input))
	if err != nil || u.Host == "" {
		return at, errors.New("this is not a valid URL; copy it again from the browser")
	}
	page := bucketPage.FindString(u.Path)
	var inBucket string
	switch {
	case u.Scheme == "gs":
		inBucket = u.Host + u.Path
	case u.Scheme != "https" && u.Scheme != "http":
		return at, fmt.Errorf("%s:// is not read, only https://, http:// and gs://; "+
			"download the files, and name their folder", u.Scheme)
	case u.Host == "storage.googleapis.com" || u.Host == "storage.cloud.google.com":
		inBucket = strings.TrimPrefix(u.Path, "/")
	case otherPage.MatchString(u.Path):
		return at, errors.New("this page names no Google Cloud Storage bucket; " +
			"give a run's page with /view/gs/ in it, or download the files and name their folder")
	case page == "":
		u.User = nil
		at.file = u
		return at, nil
	default:
		inBucket = strings.TrimPrefix(u.Path, page)
		if page != "/gcs/" {
			at.viewer = u.Scheme + "://" + u.Host + "/view/gs/"
		}
		at.history = strings.HasPrefix(page, "/job-history/")
		at.newest = u.Query().Get("buildId")
	}
	at.bucket, at.path, _ = strings.Cut(strings.TrimRight(inBucket, "/"), "/")
	if !bucketName.MatchString(at.bucket) || at.path == "" {
		return at, errors.New("the URL needs a bucket and a path in it, as in gs://BUCKET/logs/JOB/BUILD")
	}
	return at, nil
}

// run returns the folder of the run that the path is in, or the path if it is in none.
func (at location) run() string {
	if match := runFolder.FindStringSubmatch(at.path); match != nil {
		return match[1]
	}
	return at.path
}

// urlOf names another path of the bucket, as a page of the same Spyglass if there is one.
func (at location) urlOf(path string) string {
	escaped := (&url.URL{Path: at.bucket + "/" + path}).EscapedPath()
	if at.viewer != "" {
		return at.viewer + escaped
	}
	return "gs://" + escaped
}
