package files_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
)

var _ = Describe("The runs in a folder", func() {
	event := func(kind, name string) string {
		return fmt.Sprintf(`{"time":"2026-03-02T10:00:00Z","type":"ADDED","object":{"apiVersion":"config.openshift.io/v1",`+
			`"kind":%q,"metadata":{"name":%q},"status":{}}}`+"\n", kind, name)
	}
	// A file's content follows from how its name starts. The first that fits counts.
	contents := [][2]string{
		{"recording", `{"format":"upgrade-monitor-recording","formatVersion":1,"fidelity":"full"}` + "\n"},
		{"result", `{"schemaVersion": 1, "verdict": "pass"}`},
		{"watch", event("ClusterOperator", "dns") + event("ClusterVersion", "version")},
		{"co.", event("ClusterOperator", "dns")},
		{"cv.", event("ClusterVersion", "version")},
		{"", "{}\n"},
	}
	save := func(dir, name string) {
		path := filepath.Join(dir, name)
		Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		for _, content := range contents {
			if strings.HasPrefix(filepath.Base(name), content[0]) {
				Expect(os.WriteFile(path, []byte(content[1]), 0o600)).To(Succeed())
				return
			}
		}
	}
	runsIn := func(dir string) string {
		var runs []string
		for _, paths := range files.Runs(dir) {
			runs = append(runs, strings.Join(paths, "+"))
		}
		return strings.NewReplacer(dir+"/", "", dir, ".").Replace(strings.Join(runs, " "))
	}

	DescribeTable("are told apart",
		func(names, runs string) {
			dir := GinkgoT().TempDir()
			for name := range strings.FieldsSeq(names) {
				save(dir, name)
			}
			Expect(runsIn(dir)).To(Equal(runs))
		},
		Entry("a live run's folder", "recording.jsonl events.jsonl result.json", "."),
		Entry("an artifact folder", "recording.jsonl result.json junit.xml", "."),
		Entry("artifact folders at any depth", "a/recording.jsonl b/c/recording.jsonl b/d/result.json LICENSE", "a b/c b/d"),
		Entry("loose recordings", "recording.jsonl recording(1).jsonl", "recording(1).jsonl recording.jsonl"),
		Entry("loose results, one broken", "result-1.json result-2.json bad.json trend.json",
			"bad.json result-1.json result-2.json"),
		Entry("loose streams", "watch-1.jsonl watch-2.jsonl", "watch-1.jsonl watch-2.jsonl"),
		Entry("a stream beside a recording", "recording.jsonl watch.jsonl", "recording.jsonl watch.jsonl"),
		Entry("a stream with its result and a bystander", "watch.jsonl result.json truth.json", "."),
		Entry("a stream for each kind", "co.jsonl cv.jsonl", "."),
		Entry("those beside another run", "co.jsonl cv.jsonl a/watch.jsonl", "co.jsonl+cv.jsonl a"),
		Entry("CI jobs", "1/prowjob.json 1/a/build-log.txt 1/b/build-log.txt 2/build-log.txt 2/a/watch.jsonl", "1 2"),
		Entry("loose logs with no events", "build-log.txt build-log.txt.1", "build-log.txt build-log.txt.1"),
		Entry("a must-gather", "image/cluster-scoped-resources/a/co.yaml image/cluster-scoped-resources/b/cv.yaml", "image"),
	)

	It("follow a link to a folder, but not round a loop", func() {
		dir, elsewhere := GinkgoT().TempDir(), GinkgoT().TempDir()
		save(elsewhere, "recording.jsonl")
		Expect(os.Symlink(elsewhere, filepath.Join(dir, "a"))).To(Succeed())
		Expect(os.Symlink(dir, filepath.Join(dir, "loop"))).To(Succeed())
		Expect(runsIn(dir)).To(Equal("a"))
	})
})
