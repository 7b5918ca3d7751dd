package remote

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// publicBucket is where OpenShift's CI keeps its jobs, and formerBuckets are where it did.
const publicBucket = "test-platform-results-public"

var formerBuckets = []string{"origin-ci-test", "test-platform-results"}

// RunsBehind returns the URLs to fetch for the runs that the aggregated job at a URL names.
// A fetched file can so lead only to runs in a bucket, and never to another host. A
// job that was moved from a former bucket still names that one, and its runs moved with it.
func RunsBehind(job string, named []string) []string {
	from, _ := locate(job)
	var runs []string
	for _, url := range named {
		at, err := locate(url)
		if err != nil || at.file != nil || !runFolder.MatchString(at.path) {
			continue
		}
		if from.bucket != "" && slices.Contains(formerBuckets, at.bucket) {
			at.bucket = from.bucket
		}
		runs = append(runs, at.urlOf(at.run()))
	}
	return runs
}

// explain adds the new address to a refusal by a former bucket.
func (at location) explain(err error) error {
	refused := hasStatus(err, http.StatusUnauthorized) || hasStatus(err, http.StatusForbidden)
	if !refused || !slices.Contains(formerBuckets, at.bucket) {
		return err
	}
	return fmt.Errorf("%w. The bucket %s now needs a login, and public jobs are in %s: try %s",
		err, at.bucket, publicBucket, strings.Replace(at.name, "/"+at.bucket+"/", "/"+publicBucket+"/", 1))
}
