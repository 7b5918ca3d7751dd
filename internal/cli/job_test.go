package cli_test

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("A run's identity", func() {
	type variables = map[string]string
	setenv := func(env variables) {
		for name, value := range env {
			GinkgoT().Setenv(name, value)
		}
	}
	identity := func(args ...string) result.Run {
		GinkgoHelper()
		var r result.Result
		got := invoke(append([]string{"check", "--output", "json"}, args...)...)
		Expect(json.Unmarshal([]byte(got.Stdout), &r)).To(Succeed())
		return r.Run
	}
	job := func(args ...string) recording.Job {
		run := identity(args...)
		return recording.Job{Name: run.Name, URL: run.URL}
	}
	jenkins := variables{"JOB_NAME": "nightly", "BUILD_NUMBER": "7", "BUILD_URL": "https://ci.example.com/job/nightly/7/"}
	clean := traceFile("clean")

	BeforeEach(func() {
		names := "JOB_SPEC PROW_JOB_ID OPENSHIFT_CI GITHUB_RUN_ID CI_JOB_ID CI_JOB_URL JOB_NAME BUILD_URL"
		for name := range strings.FieldsSeq(names) {
			GinkgoT().Setenv(name, "")
		}
	})

	It("has the cluster, the tool and the policy", func() {
		Expect(identity(clean, "--policy", "strict")).To(And(
			HaveField("ClusterID", "00000000-0000-4000-8000-000000000000"),
			HaveField("Tool", Not(BeEmpty())),
			HaveField("Policy", "strict")))
	})

	It("has an id that follows the content, however that is saved and judged", func() {
		unzipped, err := gzip.NewReader(strings.NewReader(contentOf(clean)))
		Expect(err).NotTo(HaveOccurred())
		plain, err := io.ReadAll(unzipped)
		Expect(err).NotTo(HaveOccurred())
		dir := folderWith(map[string]string{"deep/events.txt": strings.ReplaceAll(string(plain), "\n", "\r\n")})
		id := identity(clean).ID
		Expect(id).To(MatchRegexp(`^[0-9a-f]{16}$`))
		Expect(identity(dir, "--policy", "strict", "--run-name", "other").ID).To(Equal(id))
		Expect(identity(etcdOutage("A", "3s")).ID).NotTo(Equal(identity(etcdOutage("A", "4s")).ID))
	})

	DescribeTable("comes from the CI system",
		func(env variables, name, url string) {
			setenv(env)
			Expect(job(clean)).To(Equal(recording.Job{Name: name, URL: url}))
		},
		Entry("none", variables{}, "", ""),
		Entry("Jenkins", jenkins, "nightly #7", "https://ci.example.com/job/nightly/7/"),
		Entry("GitLab",
			variables{"CI_JOB_NAME": "upgrade", "CI_JOB_ID": "9", "CI_JOB_URL": "https://git.example.com/a/-/jobs/9"},
			"upgrade #9", "https://git.example.com/a/-/jobs/9"),
		Entry("GitHub Actions", variables{
			"GITHUB_WORKFLOW": "Nightly", "GITHUB_JOB": "upgrade", "GITHUB_RUN_NUMBER": "3", "GITHUB_RUN_ID": "88",
			"GITHUB_RUN_ATTEMPT": "2", "GITHUB_SERVER_URL": "https://git.example.com", "GITHUB_REPOSITORY": "a/b",
		}, "Nightly/upgrade #3", "https://git.example.com/a/b/actions/runs/88/attempts/2"),
		Entry("a Prow periodic", variables{
			"OPENSHIFT_CI": "true",
			"JOB_SPEC": `{"type":"periodic","job":"e2e","buildid":"12",` +
				`"decoration_config":{"gcs_configuration":{"bucket":"results"}}}`,
		}, "e2e #12", "https://prow.ci.openshift.org/view/gs/results/logs/e2e/12"),
		Entry("a Prow presubmit", variables{
			"JOB_SPEC": `{"type":"presubmit","job":"e2e","buildid":"12",` +
				`"refs":{"org":"a","repo":"b","pulls":[{"number":5}]},"decoration_config":` +
				`{"gcs_configuration":{"bucket":"s3://results","path_strategy":"explicit",` +
				`"job_url_prefix":"https://prow.example.com/view/"}}}`,
		}, "e2e #12", "https://prow.example.com/view/s3/results/pr-logs/pull/a_b/5/e2e/12"),
		Entry("a Prow that doesn't say where it is",
			variables{"PROW_JOB_ID": "x", "JOB_NAME": "e2e", "BUILD_ID": "12"}, "e2e #12", ""),
	)

	It("takes flags before the environment, and that before prowjob.json", func() {
		dir := folderWith(map[string]string{
			"artifacts/watch.jsonl.gz": contentOf(clean),
			"prowjob.json": `{"spec": {"job": "e2e"}, ` +
				`"status": {"build_id": "12", "url": "https://prow.example.com/12"}}`,
		})
		Expect(job(dir)).To(Equal(recording.Job{Name: "e2e #12", URL: "https://prow.example.com/12"}))
		setenv(jenkins)
		Expect(job(dir, "--run-name", "mine")).To(Equal(recording.Job{Name: "mine", URL: jenkins["BUILD_URL"]}))
		Expect(summedUp(dir).Inputs[0].Name).To(Equal("e2e #12"), "the job that sums runs up is none of them")
	})

	It("stays the recording's own in a replay", func() {
		path := filepath.Join(GinkgoT().TempDir(), recording.FileName)
		log, err := recording.OpenLog(path, "", "test", false)
		Expect(err).NotTo(HaveOccurred())
		log.SetJob(recording.Job{Name: "first", URL: "https://bot:hunter2@ci.example.com/1"})
		log.Append(scenario.New("etcd").Recording().Events...)
		Expect(log.Close()).To(Succeed())
		Expect(contentOf(path)).NotTo(ContainSubstring("hunter2"))

		setenv(jenkins)
		Expect(job(path)).To(Equal(recording.Job{Name: "first", URL: "https://ci.example.com/1"}))
		Expect(job(etcdOutage("A", "3s"))).To(BeZero())
	})

	DescribeTable("keeps no credential",
		func(given, kept string) { Expect(job(clean, "--run-url", given).URL).To(Equal(kept)) },
		Entry(nil, "https://hunter2@ci.example.com/7", "https://ci.example.com/7"),
		Entry(nil, "https://ci.example.com/b?private_token=hunter2&buildId=7&X-Amz-Credential=hunter2",
			"https://ci.example.com/b?buildId=7"),
		Entry(nil, "https://ci.example.com/7#access_token=hunter2", "https://ci.example.com/7"),
		Entry(nil, "https://bot:hunter2@ci.example.com/%zz?key=hunter2", "https://[redacted]@ci.example.com/%zz"),
	)

	It("is in every report, and a link only if it is a web address", func() {
		out := GinkgoT().TempDir()
		named := []string{"check", clean, "--run-name", `a "<b>"`, "--run-url", "https://ci.example.com/(7)"}
		Expect(succeeding(append(named, "--artifact-dir", out)...).Stdout).To(
			ContainSubstring(`Job a "<b>" https://ci.example.com/(7)`))
		Expect(contentOf(filepath.Join(out, "junit_upgrade-conformance.xml"))).To(
			ContainSubstring(`<property name="run.name" value="a &#34;&lt;b&gt;&#34;">`))
		Expect(succeeding(append(named, "--output", "markdown")...).Stdout).To(
			ContainSubstring("](https://ci.example.com/%287%29)"))
		scripted := succeeding("check", clean, "--run-url", "javascript:alert(1)", "--output", "markdown")
		Expect(scripted.Stdout).NotTo(ContainSubstring("]("))
	})

	It("leads from a result.json, which check cannot judge, to trend", func() {
		hint := MatchError(ContainSubstring("upgrade-monitor trend"))
		Expect(invoke("check", firstResult).Err).To(hint)
		Expect(invoke("check", folderWith(map[string]string{"result.json": contentOf(firstResult)})).Err).To(hint)
	})
})
