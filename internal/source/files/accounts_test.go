package files_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

var incomplete = HaveField("Incomplete", true)

var _ = Describe("A stream and a log", func() {
	// available is a watch event on etcd's Available, at a time of the samples' day.
	available := func(clock, verb, status string) string {
		return fmt.Sprintf(`{"time":"2026-03-02T%s:00Z","type":%q,"object":{"kind":"ClusterOperator",`+
			`"metadata":{"name":"etcd"},"status":{"conditions":[{"type":"Available","status":%q}]}}}`+"\n",
			clock, verb, status)
	}
	healthy := available("10:00", "ADDED", "True") + available("10:30", "MODIFIED", "True")
	failing := available("10:00", "ADDED", "True") + available("10:05", "MODIFIED", "False") +
		available("10:06", "MODIFIED", "True")
	together := func(stream, log string) (*recording.Recording, error) {
		return load(fileSet{"watch.jsonl": stream, "log.txt": log}.folder())
	}

	It("are judged by the stream where it has all of the log, which a note names", func() {
		rec := must(together(failing, eventLog("5m10s etcd"+down, "6m10s etcd"+up)))
		Expect(story(rec, nil)).To(Equal(story(pipe(failing))))
		Expect(notes(rec, nil)).To(ContainSubstring("Passed over for another account of the run: log.txt."))
		Expect(rec.Events).NotTo(ContainElement(incomplete))
	})

	DescribeTable("are judged by the log where only it has an outage, and cannot pass", func(outage ...string) {
		log := eventLog(outage...)
		Expect(story(together(healthy, log))).To(Equal(story(pipe(log))))
		Expect(must(together(healthy, log)).Events).To(
			ContainElement(And(incomplete, HaveField("Note", ContainSubstring("watch.jsonl")))))
	},
		Entry("of an operator that the stream lacks", "5m dns"+down, "6m dns"+up),
		Entry("whose status is Unknown", "5m dns"+strings.Replace(down, "status/False", "status/Unknown", 1), "6m dns"+up),
		Entry("after the stream ends", "50m etcd"+down, "51m etcd"+up),
	)

	It("name the outage that was not judged where each has its own", func() {
		Expect(must(together(failing, eventLog("9m dns"+down))).Events).To(ContainElement(And(
			incomplete, HaveField("Note", ContainSubstring("dns unavailable at 10:09:00Z, as log.txt")))))
	})

	It("share the stream's year where the log has none", func() {
		Expect(together(failing, "Mar 02 10:05:00.000 E clusteroperator/etcd"+down+"\n")).Error().NotTo(HaveOccurred())
	})

	It("are refused if they are two runs", func() {
		Expect(together(healthy, eventLog("48h etcd"+down))).Error().To(
			MatchError(MatchRegexp(`watch.jsonl and .*log.txt are different runs.*upgrade-monitor trend`)))
	})

	It("are compared in the same way where the stream is a run's recording", func() {
		var written strings.Builder
		Expect(must(pipe(healthy)).WriteCopy(&written)).To(Succeed())
		folder := fileSet{"recording.jsonl": strings.Replace(written.String(), `,"copy":true`, "", 1)}
		folder["log.txt"] = eventLog("5m dns" + down)
		Expect(story(load(folder.folder()))).To(ContainElement("5m0s changed dns Available=False"))
		folder["log.txt"] = eventLog("50m dns" + down)
		Expect(must(load(folder.folder())).Events).NotTo(ContainElement(incomplete))
		Expect(notes(load(folder.folder()))).To(ContainSubstring("log.txt"))
	})
})

var _ = It("A snapshot rules out a log's pass by an outage of the log's time, but not by a later one", func() {
	beside := func(log ...string) []recording.Event {
		return must(load(fileSet{"co.yaml": sample("operators.yaml"), "log.txt": eventLog(log...)}.folder())).Events
	}
	Expect(beside("0s "+begins, "9m dns"+updated)).To(ContainElement(incomplete))
	Expect(beside("-1h "+begins, "-50m dns"+updated)).NotTo(ContainElement(incomplete))
})

var _ = Describe("A file that the leak scanner emptied", func() {
	const notice = "This file contained potentially sensitive information and has been removed.\n"

	DescribeTable("gives way to the next best", func(inputs func(fileSet) []string) {
		rec := must(load(inputs(jobFiles(fileSet{eventsFile: notice, "recording.jsonl": notice}))...))
		Expect(story(rec, nil)).To(Equal(sampleJob))
		Expect(notes(rec, nil)).To(MatchRegexp("emptied by CI's leak scanner: .*e2e-events_20260302-100000.json"))
		Expect(rec.Events).NotTo(ContainElement(incomplete))
	},
		Entry("in a folder", func(job fileSet) []string { return []string{job.folder()} }),
		Entry("in an archive", func(job fileSet) []string { return []string{save("job", gzipped(job.tar()))} }),
		Entry("among named files", func(job fileSet) []string {
			dir := job.folder()
			return []string{dir + "/" + eventsFile, dir + "/build-log.txt"}
		}),
	)

	It("rules out a pass if nothing else has its phase of the job", func() {
		job := jobFiles(fileSet{junit + "e2e-events_20260302-120000.json": notice})
		Expect(must(load(job.folder())).Events).To(ContainElement(incomplete))
	})

	It("is named if there is nothing else", func() {
		Expect(pipe(notice)).Error().To(MatchError(ContainSubstring("leak scanner emptied it")))
	})
})
