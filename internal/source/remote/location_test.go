package remote

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Nothing here makes a request.

var _ = DescribeTable("A URL names its bucket and its run", func(input, run string) {
	at, err := locate(input)
	Expect(err).NotTo(HaveOccurred())
	Expect(at.file).To(BeNil())
	Expect(at.bucket + " " + at.run()).To(Equal("results " + run))
},
	Entry(nil, "gs://results/logs/job-4.21/7/artifacts/logs/pod/0", "logs/job-4.21/7"),
	Entry(nil, "gs://results/prefix/logs/job/7/artifacts", "prefix/logs/job/7"),
	Entry(nil, "gs://results/pr-logs/pull/org_repo/12/job/7/artifacts/x/1", "pr-logs/pull/org_repo/12/job/7"),
	Entry(nil, "gs://results/pr-logs/pull/12/job/7/artifacts/1", "pr-logs/pull/12/job/7"),
	Entry(nil, "gs://results/pr-logs/pull/batch/job/7/artifacts", "pr-logs/pull/batch/job/7"),
	Entry(nil, "https://storage.googleapis.com/results/logs/job/7/build-log.txt?X-Goog-Signature=x", "logs/job/7"),
	Entry(nil, "https://storage.cloud.google.com/results/logs/job/7/build-log.txt", "logs/job/7"),
)

var _ = DescribeTable("STORAGE_EMULATOR_HOST", func(value, want string) {
	GinkgoT().Setenv("STORAGE_EMULATOR_HOST", value)
	b, err := new(Client).bucket("b")
	Expect(err).NotTo(HaveOccurred())
	Expect(b.api).To(Equal(want + "/storage/v1/b/b/o"))
},
	Entry("unset", "", "https://storage.googleapis.com"),
	Entry("a host", "localhost:4443", "http://localhost:4443"),
	Entry("a URL", "https://me:secret@localhost:4443/storage/v1/", "https://localhost:4443"),
)

func FuzzLocate(f *testing.F) {
	f.Add("gs://", "results/logs/job/7")
	f.Add("https://", "prow.invalid/job-history/gs/results/logs/job")
	f.Add("https://", "files.invalid:8443/a%20b.txt")
	f.Fuzz(func(t *testing.T, scheme, rest string) {
		const secret = "S3CR3T"
		if !IsURL(scheme) || strings.Index(scheme, "://") != len(scheme)-3 || strings.Contains(scheme+rest, secret) {
			t.Skip()
		}
		at, err := locate(scheme + "me:" + secret + "@" + rest + "?token=" + secret)
		if strings.Contains(at.name+at.bucket+at.path+at.viewer, secret) ||
			err != nil && strings.Contains(err.Error(), secret) {
			t.Errorf("the credential is in %+v, %v", at, err)
		}
	})
}
