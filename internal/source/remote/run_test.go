package remote_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A run's URL", func() {
	BeforeEach(func() { runFiles(100).upload(run) })

	DescribeTable("is judged as its folder is", func(url string) {
		r := judged(strings.Replace(url, "PROW", prow.URL, 1))
		Expect(r).To(beJudgedAs(runFiles(100)))
		Expect(r.Run).To(And(HaveField("Name", "periodic #100"), HaveField("URL", spyglass(run))))
		Expect(r.Notes).NotTo(ContainElement(ContainSubstring(home)))
	},
		Entry("in Spyglass", "PROW/view/gs/results/"+run),
		Entry("in an old Spyglass, at a line", "PROW/view/gcs/results/"+run+"#1:build-log.txt%3A12"),
		Entry("in gcsweb", "PROW/gcs/results/"+run+"/"),
		Entry("in gcsweb, at the tests' step", "PROW/gcs/results/"+run+"/"+testStep),
		Entry("in the bucket", gs(run)),
	)

	It("names the files that it did not fetch", func() {
		Expect(judged(gs(run)).Notes).To(ContainElement(MatchRegexp("Not fetched.*e2e-timelines_all.json")))
	})

	It("may be one file's", func() {
		Expect(judged(gs(run + "/" + eventsFile))).To(beJudgedAs(fileSet{"events": sample("e2e-events-current.json")}))
		Expect(load(gs(run + "/build-log.txt"))).Error().To(
			MatchError(HavePrefix(gs(run) + "/build-log.txt: the format is not")))
	})

	It("may be the link to a pull request's run", func() {
		runFiles(7).upload("pr-logs/pull/org_repo/12/presubmit/7")
		fileSet{"7.txt": "gs://renamed/pr-logs/pull/org_repo/12/presubmit/7"}.upload("pr-logs/directory/presubmit")
		Expect(judged(spyglass("pr-logs/directory/presubmit/7")).Run.Name).To(Equal("periodic #7"))
	})

	It("is not mixed with a run whose number begins the same", func() {
		runFiles(1001).upload(run + "1")
		Expect(judged(gs(run)).Run.Name).To(Equal("periodic #100"))
	})

	It("is listed page by page", func() {
		logs := fileSet{}
		for i := range 1010 {
			logs[fmt.Sprintf("artifacts/e2e/gather-extra/artifacts/pods/%d.log", i)] = ""
		}
		logs.upload(run)
		Expect(judged(gs(run))).To(beJudgedAs(runFiles(100)))
		Expect(storage.requests()).To(ContainElement(HaveField("URL.RawQuery", ContainSubstring("pageToken="))))
	})

	It("says what it fetches, and how far it has come", func() {
		judged(gs(run))
		Expect(said.String()).To(And(
			ContainSubstring("Listing "+gs(run)), MatchRegexp(`Fetching 4 files \([\d.]+ kB\)`),
			MatchRegexp(`e2e-events_\S+: [\d.]+ kB of [\d.]+ kB`)))
	})

	It("takes a gzipped object that was uncompressed on the way", func() {
		storage.setFault(func(_ http.ResponseWriter, r *http.Request) bool {
			r.Header.Del("Accept-Encoding")
			return false
		})
		Expect(judged(gs(run))).To(beJudgedAs(runFiles(100)))
	})

	It("holds a gzipped object to the limits", func() {
		fileSet{"bomb.txt": strings.Repeat(strings.Repeat(" ", 1<<20)+"\n", 40)}.upload(run)
		Expect(load(gs(run + "/bomb.txt"))).Error().To(MatchError(ContainSubstring("limit of 500 times its size")))
	})

	It("names a broken file by its URL", func() {
		fileSet{eventsFile: strings.Replace(sample("e2e-events-current.json"), `"Error"`, "Error", 1)}.upload(run)
		Expect(load(spyglass(run))).Error().To(
			MatchError(HavePrefix(spyglass(run) + "/" + eventsFile + ":4: not valid JSON")))
	})

	DescribeTable("is refused", func(url, message string) {
		Expect(load(strings.Replace(url, "PROW", prow.URL, 1))).Error().To(MatchError(ContainSubstring(message)))
		Expect(downloaded()).To(BeEmpty())
	},
		Entry("if there is no such run", gs(job+"/99"), "there is nothing at "+gs(job+"/99")),
		Entry("if there is no such bucket", "gs://other/"+run, "404 Not Found; check the URL"),
		Entry("if it is a job's", gs(job), "`upgrade-monitor trend`"),
		Entry("if it is a history's", "PROW/job-history/gs/results/"+job, "`upgrade-monitor trend`"),
		Entry("if it holds many jobs", gs("logs"), "not one run"),
		Entry("if it is a whole bucket", "gs://results/", "needs a bucket and a path"),
		Entry("if it has nothing to judge", gs(run+"/artifacts/e2e/ipi-install-install"), "none of its files has a name"),
		Entry("if only Prow knows its bucket", "PROW/view/prowjob/periodic/100", "names no Google Cloud Storage bucket"),
		Entry("if its files are elsewhere", "s3://results/"+run, "s3:// is not read"),
	)

	cut := func(w http.ResponseWriter, r *http.Request) {
		whole := httptest.NewRecorder()
		store.HTTPHandler().ServeHTTP(whole, r)
		w.Header().Set("Content-Length", fmt.Sprint(whole.Body.Len()))
		w.Header().Set("Content-Encoding", whole.Header().Get("Content-Encoding"))
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	}
	garbled := func(w http.ResponseWriter, _ *http.Request) {
		content := gzipped(sample("e2e-events-current.json"))
		content[len(content)/2]++
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(content)
	}
	silent := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

	DescribeTableSubtree("meets", func(ending string, answer http.HandlerFunc, message string) {
		It("and tries again", func() {
			storage.fail(ending, 2, answer)
			Expect(judged(gs(run))).To(beJudgedAs(runFiles(100)))
			Expect(said.String()).To(ContainSubstring("trying again"))
		})

		It("every time, and judges nothing, and spoils nothing for the next time", func() {
			storage.fail(ending, 5, answer)
			Expect(load(gs(run))).Error().To(MatchError(And(ContainSubstring(message), HaveSuffix("(tried 5 times)"))))
			Expect(judged(gs(run))).To(beJudgedAs(runFiles(100)))
		})
	},
		Entry("a cut body", eventsFile, http.HandlerFunc(cut), "100000.json: the download was cut off"),
		Entry("a cut listing", "/o", http.HandlerFunc(cut), "cannot list the files: the download was cut off"),
		Entry("a garbled body", eventsFile, http.HandlerFunc(garbled), "checksum"),
		Entry("a 503", dataFile, status(http.StatusServiceUnavailable), "503"),
		Entry("a 429", "/o", status(http.StatusTooManyRequests), "429"),
	)

	DescribeTable("is not asked for again after a 403", func(ending string) {
		storage.fail(ending, 1, status(http.StatusForbidden))
		Expect(load(gs(run))).Error().To(MatchError(ContainSubstring("403 Forbidden; no credentials are ever sent")))
	}, Entry("on the listing", "/o"), Entry("on a file", dataFile))

	It("follows no redirect from the bucket", func() {
		storage.fail("/o", 1, http.RedirectHandler(prow.URL, http.StatusFound).ServeHTTP)
		Expect(load(gs(run))).Error().To(MatchError(ContainSubstring("302")))
	})

	It("gives up on a server that is silent", func() {
		storage.fail("/o", 5, silent)
		c := client()
		c.GiveUpAfter(20 * time.Millisecond)
		Expect(c.Load(context.Background(), []string{gs(run)})).Error().To(
			MatchError(ContainSubstring("sent nothing for 20ms")))
	})

	It("is judged from a log with a note while the job is running, and afresh when it has finished", func() {
		running := runFiles(101).without("finished.json", eventsFile)
		running.upload(job + "/101")
		r := judged(gs(job + "/101"))
		Expect(r).To(beJudgedAs(running))
		Expect(r.Notes).To(ContainElement(HavePrefix("The job has not finished")))
		Expect(judged(gs(job + "/101/" + testStep)).Notes).To(ContainElement(HavePrefix("The job has not finished")))
		Expect(filesIn(home)).To(BeEmpty())

		runFiles(101).upload(job + "/101")
		Expect(judged(gs(job + "/101")).Notes).To(And(
			ContainElement(ContainSubstring(eventsFile)), Not(ContainElement(ContainSubstring("has not finished")))))
	})

	It("says so if a job that is running has nothing yet", func() {
		fileSet{"started.json": "{}", "prowjob.json": "{}"}.upload(job + "/101")
		Expect(load(gs(job + "/101"))).Error().To(MatchError(ContainSubstring("the job has not finished")))
	})
})

var _ = DescribeTable("Of a run's files, "+
	"only those that are judged are fetched", func(change func(fileSet), want ...string) {
	files := runFiles(100)
	change(files)
	files.upload(run)
	r := judged(gs(run))
	Expect(downloaded()).To(ConsistOf(append(want, "prowjob.json")))
	Expect(r).To(beJudgedAs(files))
},
	Entry("the intervals, and what describes the cluster", func(f fileSet) {
		f["artifacts/e2e/gather-extra/artifacts/nodes.json"] = `{"kind":"Node","metadata":{"name":"a"}}`
	}, eventsFile, dataFile, gathered, "artifacts/e2e/gather-extra/artifacts/nodes.json"),
	Entry("the log too, if nothing else has the job's type", func(f fileSet) { f.without(dataFile) },
		eventsFile, gathered, testStep+"build-log.txt"),
	Entry("the log of another step that left no intervals", func(f fileSet) {
		f["artifacts/e2e/more-tests/build-log.txt"] = "x"
	},
		eventsFile, dataFile, gathered, "artifacts/e2e/more-tests/build-log.txt"),
	Entry("all the poorer accounts, if there are no intervals", func(f fileSet) { f.without(eventsFile) },
		dataFile, "build-log.txt", testStep+"build-log.txt", testStep+"artifacts/junit/e2e-timelines_all.json",
		gathered),
	Entry("those too, if the leak scanner emptied the intervals", func(f fileSet) { f[eventsFile] = leakNotice },
		eventsFile, dataFile, "build-log.txt", testStep+"build-log.txt", testStep+"artifacts/junit/e2e-timelines_all.json",
		gathered),
	Entry("the intervals, if it emptied the recording", func(f fileSet) { f[observed] = leakNotice },
		observed, eventsFile, dataFile, gathered),
	Entry("a recording alone", func(f fileSet) {
		f[observed] = strings.Replace(copyOf(runFiles(100)), `,"copy":true`, "", 1)
	}, observed),
	Entry("the files too, if the recording is check's copy", func(f fileSet) {
		f[observed] = copyOf(fileSet{"co.yaml": sample("operators.yaml")})
	}, observed, eventsFile, dataFile, gathered),
)

const (
	observed   = "artifacts/e2e/observer/artifacts/recording.jsonl"
	gathered   = "artifacts/e2e/gather-extra/artifacts/clusteroperators.yaml"
	leakNotice = "This file contained potentially sensitive information and has been removed.\n"
)

func copyOf(files fileSet) string {
	var written strings.Builder
	Expect(must(load(files.folder())).WriteCopy(&written)).To(Succeed())
	return written.String()
}

var _ = Describe("The cache", func() {
	It("answers for a finished run with no request, under any of its URLs", func() {
		runFiles(100).upload(run)
		first := judged(spyglass(run))
		storage.requests()
		Expect(judged(spyglass(run))).To(Equal(first))
		Expect(judged(gs(run))).To(Equal(first))
		Expect(storage.requests()).To(BeEmpty())
		Expect(filesIn(home)).To(HaveEach(HavePrefix(must(os.UserCacheDir()) + "/upgrade-monitor/runs/")))
	})

	It("sees files that come just after finished.json, and fetches only those", func() {
		runFiles(100).with("finished.json", fmt.Sprintf(`{"timestamp":%d}`, time.Now().Unix())).upload(run)
		judged(gs(run))
		downloaded()
		fileSet{dataFile: strings.Replace(sample("cluster-data.json"), "metal", "gcp", 1)}.upload(run)
		Expect(judged(gs(run)).Cluster.Platform).To(Equal("GCP"))
		Expect(downloaded()).To(ConsistOf(dataFile))
	})

	DescribeTable("trusts no file that is", func(damage func([]byte) []byte) {
		runFiles(100).upload(run)
		first := judged(gs(run))
		for _, path := range filesIn(home) {
			Expect(os.WriteFile(path, damage(must(os.ReadFile(path))), 0o600)).To(Succeed())
			Expect(judged(gs(run))).To(Equal(first))
		}
		storage.requests()
		judged(gs(run))
		Expect(storage.requests()).To(BeEmpty())
	},
		Entry("half written", func(content []byte) []byte { return content[:len(content)/2] }),
		Entry("zeroed by a crash", func(content []byte) []byte { return make([]byte, len(content)) }),
	)

	It("lists again if a file that it lacks has been replaced", func() {
		runFiles(100).upload(run)
		storage.fail(eventsFile, 1, status(http.StatusForbidden))
		Expect(load(gs(run))).Error().To(HaveOccurred())
		runFiles(100).upload(run)
		Expect(judged(gs(run))).To(beJudgedAs(runFiles(100)))
	})

	It("puts no object's name in a path", func() {
		files := runFiles(100).without(eventsFile)
		for _, odd := range []string{"../../../../../../escape", "a b?#%2F", `C:\con`, "\x1b[2J", strings.Repeat("n", 600)} {
			files["artifacts/"+odd+"/e2e-events.json"] = sample("e2e-events-current.json")
		}
		files.upload(run)
		Expect(judged(gs(run))).To(beJudgedAs(runFiles(100)))
		Expect(filesIn(home)).To(HaveEach(MatchRegexp(`/runs/[0-9a-f]{32}/([0-9a-f]{32}|listing-\d\.json)$`)))
		Expect(downloaded()).To(ContainElement("artifacts/../../../../../../escape/e2e-events.json"))
		Expect(said.String()).NotTo(ContainSubstring("\x1b"))
	})

	It("is done without if it cannot be written", func() {
		runFiles(100).upload(run)
		Expect(os.Remove(home)).To(Succeed())
		Expect(os.WriteFile(home, nil, 0o600)).To(Succeed())
		Expect(judged(gs(run))).To(beJudgedAs(runFiles(100)))
		Expect(strings.Count(said.String(), "Cannot write to the cache")).To(Equal(1))
	})
})
