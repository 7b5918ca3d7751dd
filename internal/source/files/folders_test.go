package files_test

import (
	"maps"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

const (
	junit      = "artifacts/test/junit/"
	eventsFile = junit + "e2e-events_20260302-100000.json"
)

func jobFiles(more fileSet) fileSet {
	failure := "<failure>\nMar 02 10:06:40.000 E clusteroperator/console" + down + "\n</failure>"
	nodes := nodeYAML("a", "2026-03-02T12:00:00Z") + nodeYAML("b", "2026-03-02T12:00:00Z")
	job := fileSet{
		"build-log.txt":                             sample("build-log.txt"),
		"prowjob.json":                              `{"kind":"ProwJob","apiVersion":"prow.k8s.io/v1"}`,
		eventsFile:                                  gzipped(sample("e2e-events-current.json")),
		junit + "e2e-timelines_all.json":            sample("e2e-timelines.json"),
		junit + "e2e-timelines_broken.json":         sample("e2e-timelines.json")[:400] + "\n}}",
		junit + "cluster-data_20260302-100000.json": sample("cluster-data.json"),
		junit + "junit.xml":                         failure,
		"artifacts/gather/clusteroperators.json":    asJSON(sample("operators.yaml")),
		"artifacts/gather/nodes.yaml":               nodes,
		"artifacts/gather/x.log":                    `{"type":"ERROR","message":"no watch event"}`,
		"artifacts/gather/events.json.gz":           "\x1f\x8bdamaged",
		"artifacts/gather/core":                     "\x00\x01\x02",
		"artifacts/gather/empty":                    "",
	}
	maps.Copy(job, more)
	return job
}

var _ = Describe("A job's folder", func() {
	DescribeTable("is judged by its richest source, with what the others say of the cluster", func(input func() string) {
		Expect(story(load(input()))).To(Equal(sampleJob))
		Expect(judged(load(input())).Cluster).To(And(
			HaveField("Topology", "DualReplica"), HaveField("Platform", "BareMetal"),
			HaveField("Architectures", ConsistOf("arm64")), HaveField("Nodes", 2)))
		Expect(notes(load(input()))).To(And(
			ContainSubstring("Files used: "+eventsFile+", artifacts/gather/nodes.yaml, "+
				junit+"cluster-data_20260302-100000.json, of 13 files."),
			MatchRegexp("Passed over for another account of the run: .*e2e-timelines_all.json, .*build-log.txt"),
			MatchRegexp("Passed over as broken: .*e2e-timelines_broken.json")))
	},
		Entry("on disk", func() string { return jobFiles(nil).folder() }),
		Entry("as a tar.gz", func() string { return save("job", gzipped(jobFiles(nil).tar())) }),
	)

	It("joins the phases, and says what lies between them", func() {
		anHourLater := strings.ReplaceAll(sample("e2e-timelines.json"), "T10:", "T11:")
		dir := jobFiles(fileSet{junit + "e2e-events_20260302-110000.json": anHourLater}).folder()
		Expect(story(load(dir))).To(ContainElements(
			"1m0s changed etcd Degraded=True 4.20.8", "1h1m0s changed etcd Degraded=True 4.21.1", "1h15m0s heartbeat"))
		Expect(notes(load(dir))).To(ContainSubstring("No log covers 10:15:00Z to 11:01:00Z"))
	})

	It("has a gap where no log covers part of an upgrade", func() {
		first := eventLog("0s "+begins) + "last interval time: From = 2026-03-02 10:05:00 +0000 UTC\n"
		Expect(story(load(fileSet{"a.txt": first, "b.txt": eventLog("20m etcd" + updated)}.folder()))).To(
			ContainElement("20m0s gap"))
	})

	It("is refused if spans are the best that it has, and some are broken", func() {
		job := jobFiles(nil)
		delete(job, eventsFile)
		delete(job, "build-log.txt")
		Expect(load(job.folder())).Error().To(MatchError(ContainSubstring("e2e-timelines_broken.json:")))
	})

	It("is judged by a recording, wherever that lies", func() {
		job := jobFiles(fileSet{"artifacts/monitor/recording.jsonl": recorded, eventsFile: "broken"}).folder()
		Expect(story(load(job))).To(Equal(story(pipe(recorded))))
	})

	DescribeTable("is refused", func(more func() fileSet, message string) {
		Expect(load(jobFiles(more()).folder())).Error().To(MatchError(MatchRegexp(message)))
	},
		Entry("if its events are broken", func() fileSet {
			return fileSet{eventsFile: strings.Replace(sample("e2e-events-current.json"), `"Error"`, "Error", 1)}
		}, `e2e-events_20260302-100000.json:4: not valid JSON`),
		Entry("if its events are something else", func() fileSet {
			return fileSet{eventsFile: "<html>Not found"}
		}, `100000.json: the format is not recognised`),
		Entry("with another job's prowjob.json", func() fileSet {
			return fileSet{"other/prowjob.json": "{}"}
		}, "different jobs"),
		Entry("with another day's log", func() fileSet {
			return fileSet{"other.txt": eventLog("48h etcd" + down)}
		}, "different jobs: they are 47h45m apart"),
		Entry("with another account of the same time", func() fileSet {
			return fileSet{"other.txt": eventLog("0s dns"+down, "3m console"+down, "9m console"+up)}
		}, "different jobs: they tell different stories of console"),
		Entry("with a later upgrade from the same release", func() fileSet {
			return fileSet{"other.txt": eventLog("2h etcd" + updated)}
		}, "different jobs: one leaves etcd at 4.21.1"),
		Entry("with another platform's cluster-data", func() fileSet {
			return fileSet{"cluster-data.json": `{"Platform":"aws"}`}
		}, "different jobs"),
		Entry("with two recordings", func() fileSet {
			return fileSet{"a/recording.jsonl": recorded, "b/recording.jsonl": strings.Replace(recorded, "etcd", "dns", 1)}
		}, "recordings of different runs"),
	)
})

var _ = Describe("A must-gather", func() {
	const config = "must-gather.local.1/image/cluster-scoped-resources/config.openshift.io/"
	var gather fileSet
	BeforeEach(func() {
		gather = fileSet{
			config + "clusteroperators.yaml":                                 sample("operators.yaml"),
			config + "clusterversions/version.yaml":                          sample("clusterversion.yaml"),
			config + "proxies.yaml":                                          "apiVersion: v1\nitems: [broken",
			"must-gather.local.1/image/namespaces/x/pods/y/logs/current.log": eventLog("0s dns" + down),
		}
	})

	It("reads the same as a folder, an archive, an archive in a folder and on standard input", func() {
		archive := gzipped(gather.tar())
		Expect(story(load(gather.folder()))).To(Equal(sampleSnapshot))
		Expect(story(load(fileSet{"must-gather.tar": archive}.folder()))).To(Equal(sampleSnapshot))
		Expect(story(pipe(archive))).To(Equal(sampleSnapshot))
		Expect(must(pipe(gather.tar())).Header.Fidelity).To(Equal(recording.Snapshot))
	})

	It("is refused if a file that matters is broken", func() {
		gather[config+"clusterversions/version.yaml"] += "\tbroken"
		Expect(pipe(gather.tar())).Error().To(
			MatchError(MatchRegexp(`^standard input/` + config + `clusterversions/version.yaml:\d+: not valid YAML`)))
	})

	It("is refused if its archive is cut off", func() {
		archive := gzipped(gather.tar())
		Expect(pipe(archive[:len(archive)-40])).Error().To(MatchError(ContainSubstring("data is damaged")))
		Expect(load(fileSet{"must-gather.tar": gather.tar()[:3700]}.folder())).Error().To(
			MatchError(ContainSubstring("download")))
	})

	It("is not blended with another cluster's", func() {
		gather["other/co.yaml"] = strings.ReplaceAll(sample("operators.yaml"), "etcd-1", "etcd-2")
		Expect(load(gather.folder())).Error().To(
			MatchError(ContainSubstring(filepath.Join("other", "co.yaml") + " are from different clusters")))
	})
})
