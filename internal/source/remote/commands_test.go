package remote_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/monitortests"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// command returns standard output. Standard error goes to said.
func command(args ...string) (string, error) {
	var stdout strings.Builder
	cmd := cli.New()
	cmd.SetArgs(args)
	cmd.SetOut(&stdout)
	cmd.SetErr(said)
	err := cmd.Execute()
	return stdout.String(), err
}

// uploadRuns gives each run a day of its own, so that none repeats another.
func uploadRuns(folder string, builds ...int) {
	for i, build := range builds {
		day := fmt.Sprintf("2026-03-%02d", 2+i)
		files := runFiles(build)
		events := strings.ReplaceAll(files[eventsFile], "2026-03-02", day)
		files.with(eventsFile, events).upload(fmt.Sprint(folder, "/", build))
	}
}

var _ = Describe("check", func() {
	BeforeEach(func() { runFiles(100).upload(run) })

	It("keeps a fetched job as a recording that gives the same result", func() {
		GinkgoT().Setenv("JOB_NAME", "the job that runs check")
		dir := GinkgoT().TempDir()
		fetched, err := command("check", spyglass(run), "--no-builtin-exceptions", "--output", "json", "--artifact-dir", dir)
		Expect(err).To(Equal(cli.ExitFailed))
		Expect(fetched).To(ContainSubstring(`"periodic #100"`))
		again, _ := command("check", dir, "--no-builtin-exceptions", "--output", "json")
		Expect(again).To(MatchJSON(fetched))
	})

	DescribeTable("lets no credential of a URL reach the bucket, a report, a log or the cache", func(name, url string) {
		dir := GinkgoT().TempDir()
		url = strings.Replace(url, "PROW", prow.Listener.Addr().String(), 1)
		url = strings.Replace(url, "//", "//me:"+secret+"@", 1) + "?s=" + secret + "#" + secret
		stdout, err := command(name, url, "--artifact-dir", dir)
		all := []string{stdout, fmt.Sprint(err), said.String()}
		requests := storage.requests()
		Expect(requests).To(HaveEach(HaveField("Header", Not(Or(HaveKey("Authorization"), HaveKey("Cookie"))))))
		for _, r := range requests {
			all = append(all, fmt.Sprint(r.URL, r.Header))
		}
		for _, path := range append(filesIn(dir), filesIn(home)...) {
			all = append(all, path, string(must(os.ReadFile(path))))
		}
		Expect(all).NotTo(ContainElement(ContainSubstring(secret)))
	},
		Entry("of a page", "check", "http://PROW/view/gs/results/"+run),
		Entry("of a bucket", "check", gs(run)),
		Entry("of a run that is not there", "check", gs(job+"/99")),
		Entry("in a trend", "trend", gs(run)),
		Entry("that a trend skips", "trend", gs(job+"/99")),
		Entry("of a history", "trend", "http://PROW/job-history/gs/results/"+job),
	)
})

var _ = Describe("trend", func() {
	runsOf := func(args ...string) (names []string) {
		GinkgoHelper()
		stdout, err := command(append([]string{"trend", "--output", "json"}, args...)...)
		var report struct {
			Runs []struct {
				Name     string `json:"name"`
				Baseline bool   `json:"baseline"`
			} `json:"inputs"`
		}
		Expect(json.Unmarshal([]byte(stdout), &report)).To(Succeed(), "%v", err)
		for _, r := range report.Runs {
			names = append(names, strings.TrimPrefix(r.Name, "periodic #")+map[bool]string{true: " baseline"}[r.Baseline])
		}
		return names
	}
	history := func(job string) string { return prow.URL + "/job-history/gs/" + bucket + "/" + job }

	BeforeEach(func() {
		uploadRuns(job, 8, 9, 10, 11)
		fileSet{"latest-build.txt": "12", "12/started.json": "{}"}.upload(job)
	})

	It("takes runs' URLs", func() {
		Expect(runsOf(spyglass(job+"/8"), gs(job+"/10"))).To(Equal([]string{"8", "10"}))
	})

	It("takes the last finished runs of a history, by their numbers", func() {
		Expect(runsOf(history(job), "--last", "3")).To(Equal([]string{"9", "10", "11"}))
		Expect(said.String()).To(ContainSubstring("Passing over run 12, which has not finished"))
		Expect(storage.requests()).NotTo(ContainElement(HaveField("URL.Path", ContainSubstring("/8/"))))
		Expect(runsOf(gs(job))).To(Equal([]string{"8", "9", "10", "11"}))
	})

	It("takes an older page of the history as the baseline", func() {
		Expect(runsOf(history(job), "--baseline", history(job)+"?buildId=9", "--last", "2")).To(
			Equal([]string{"8 baseline", "9 baseline", "10", "11"}))
	})

	It("follows a presubmit's history to its pull requests", func() {
		const pull = "pr-logs/pull/org_repo/12/presubmit"
		uploadRuns(pull, 5, 6)
		index := fileSet{"5.txt": gs(pull + "/5"), "6.txt": gs(pull + "/6"), "latest-build.txt": "6"}
		index.upload("pr-logs/directory/presubmit")
		Expect(runsOf(history("pr-logs/directory/presubmit"))).To(Equal([]string{"5", "6"}))
	})

	It("refuses a --last that means nothing, and a job with no runs", func() {
		Expect(command("trend", gs(job+"/8"), "--last", "3")).Error().To(MatchError(ContainSubstring("none was given")))
		Expect(command("trend", history(job), "--last", "0")).Error().To(MatchError(ContainSubstring("from 1 up")))
		Expect(command("trend", history("logs/misspelt"))).Error().To(MatchError(ContainSubstring("no finished run")))
	})
})

var _ = Describe("exceptions", func() {
	BeforeEach(func() { uploadRuns(job, 100, 101, 102) })

	It("suggests entries for a run's URL", func() {
		Expect(command("exceptions", "suggest", spyglass(run), "--no-builtin-exceptions",
			"--bug", "https://issues.redhat.com/browse/OCPBUGS-1")).To(ContainSubstring("operator: etcd"))
	})

	It("audits runs' URLs, and a history", func() {
		Expect(command("exceptions", "audit", spyglass(run))).To(ContainSubstring("against 1 run"))
		Expect(command("exceptions", "audit", gs(job), "--last", "2")).To(ContainSubstring("against 2 runs"))
	})
})

var _ = Describe("The library's CheckContext", func() {
	BeforeEach(func() { runFiles(100).upload(run) })

	It("judges a URL, and keeps its recording", func(ctx context.Context) {
		opts := monitortests.Options{ArtifactDir: GinkgoT().TempDir()}
		opts.Exceptions.NoBuiltin = true
		r := must(monitortests.CheckContext(ctx, opts, spyglass(run)))
		Expect(r.Verdict).To(Equal(result.Fail))
		Expect(monitortests.Check(opts, filepath.Join(opts.ArtifactDir, "recording.jsonl"))).To(Equal(r))
	})

	It("stops in mid-download when its context ends, and reads no folder after that", func() {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		storage.fail(eventsFile, 1, func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			<-r.Context().Done()
		})
		Expect(monitortests.CheckContext(ctx, monitortests.Options{}, gs(run))).Error().To(MatchError(context.Canceled))
		Expect(monitortests.CheckContext(ctx, monitortests.Options{}, runFiles(100).folder())).Error().To(
			MatchError(context.Canceled))
	})
})
