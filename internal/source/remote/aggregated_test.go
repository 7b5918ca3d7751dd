package remote_test

import (
	"fmt"
	"net/http"
	"path/filepath"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
)

var _ = Describe("An aggregated job", func() {
	const (
		aggregated = "logs/aggregated-upgrade/7"
		step       = "artifacts/release-analysis-aggregator/openshift-release-analysis-aggregator/"
		log        = step + "build-log.txt"
	)
	// The log names each run once for each test that failed.
	withLog := func(urls ...string) fileSet {
		files := fileSet{"prowjob.json": `{"spec":{"job":"aggregated-upgrade"}}`, "finished.json": longAgo}
		for _, url := range append(urls, urls...) {
			files[log] += "failures:\n- jobrunid: \"1\"\n  humanurl: " + url + "\n"
		}
		return files
	}
	withCopies := func() fileSet {
		files := withLog().with(log, "Done aggregating.\n")
		for _, build := range []int{8, 9} {
			name := fmt.Sprint(step, "artifacts/release-analysis-aggregator/periodic/4.21.1/", job, "/", build, "/prowjob.json")
			files[name] = runFiles(build)["prowjob.json"]
		}
		return files
	}
	withURLs := func() fileSet { return withLog(spyglass(job+"/8"), spyglass(job+"/9")) }
	trendOf := func(args ...string) (report trend.Report) {
		GinkgoHelper()
		stdout, err := command(append([]string{"trend", "--output", "json"}, args...)...)
		Expect(json.Unmarshal([]byte(stdout), &report)).To(Succeed(), "%v", err)
		return report
	}
	givesTheCommand := func() OmegaMatcher {
		return MatchError(HaveSuffix("upgrade-monitor trend " + spyglass(job+"/8") + " " + spyglass(job+"/9")))
	}
	BeforeEach(func() { uploadRuns(job, 8, 9) })

	DescribeTableSubtree("that has",
		func(files func() fileSet) {
			It("gives trend the runs behind its URL, and sends check there", func() {
				files().upload(aggregated)
				Expect(trendOf(spyglass(aggregated))).To(And(HaveField("Skipped", BeEmpty()), HaveField("Inputs",
					HaveExactElements(HaveField("Name", "periodic #8"), HaveField("Name", "periodic #9")))))
				Expect(command("check", spyglass(aggregated))).Error().To(givesTheCommand())
			})

			It("gives only the command for its folder, and fetches nothing", func() {
				dir := files().folder()
				Expect(command("trend", dir)).Error().To(givesTheCommand())
				Expect(command("check", dir)).Error().To(givesTheCommand())
				Expect(storage.requests()).To(BeEmpty())
			})
		},
		Entry("their URLs in its log", withURLs), Entry("copies of their prowjob.json", withCopies),
	)

	It("gives suggest the runs behind its URL", func() {
		withURLs().upload(aggregated)
		Expect(command("exceptions", "suggest", spyglass(aggregated), "--bug", "https://b.example/1")).To(
			ContainSubstring("exceptions:"))
	})

	It("is known by its log alone", func() {
		Expect(command("trend", filepath.Join(withURLs().folder(), log))).Error().To(givesTheCommand())
		withURLs().upload(aggregated)
		Expect(trendOf(gs(aggregated + "/" + log)).Runs).To(Equal(2))
	})

	It("counts among other local runs as those that it lacks", func() {
		report := trendOf(withURLs().folder(), runFiles(8).folder())
		Expect(report.Skipped).To(HaveExactElements(And(HaveField("Kind", trend.Aggregated), HaveField("Unjudged", 1))))
		Expect(storage.requests()).To(BeEmpty())
	})

	It("finds its runs beside it if it names a former bucket, and leads nowhere but to a bucket", func() {
		withLog(prow.URL+"/view/gs/test-platform-results/"+job+"/8", prow.URL+"/other/9").upload(aggregated)
		Expect(trendOf(gs(aggregated))).To(And(HaveField("Runs", 1), HaveField("Skipped", BeEmpty())))
	})

	It("counts a run that the bucket refuses as unjudged", func() {
		withLog(spyglass(job+"/8"), spyglass(job+"/404")).upload(aggregated)
		Expect(trendOf(gs(aggregated)).Unjudged).To(And(HaveField("Runs", 1), HaveField("Of", 2)))
	})
})

var _ = It("names the new bucket when the old one wants a login", func() {
	storage.fail("", 100, status(http.StatusUnauthorized))
	const advice = "try gs://test-platform-results-public/" + job
	Expect(command("check", "gs://test-platform-results/"+run)).Error().To(MatchError(ContainSubstring(advice + "/100")))
	Expect(command("trend", "gs://test-platform-results/"+job)).Error().To(MatchError(ContainSubstring(advice)))
	stdout, err := command("trend", "gs://test-platform-results/"+run)
	Expect(err).To(Equal(cli.ExitInconclusive))
	Expect(stdout).To(ContainSubstring(advice))
	Expect(command("check", gs(run))).Error().NotTo(MatchError(ContainSubstring("public")))
})
