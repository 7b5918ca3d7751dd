package cli_test

import (
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

var _ = Describe("check's recording", func() {
	const (
		cases     = "../../testdata/field-cases"
		aLog      = "../source/files/testdata/build-log.txt"
		aSnapshot = cases + "/insights-archive"
	)
	var dir, path string
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		path = filepath.Join(dir, recording.FileName)
	})
	resultOf := func(args ...string) string {
		return invoke(append([]string{"check", "--output", "json"}, args...)...).Stdout
	}
	startRun := func(path string) *recording.Log {
		log, err := recording.OpenLog(path, "", "test", false)
		Expect(err).NotTo(HaveOccurred())
		return log
	}
	finishedRun := func(path string) []byte {
		log := startRun(path)
		log.Append(recording.Event{Time: time.Unix(1772445600, 0).UTC(), Type: recording.Heartbeat})
		Expect(log.Close()).To(Succeed())
		content, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		return content
	}

	It("gives the result of its input, of whatever kind", func() {
		inputs, err := filepath.Glob(cases + "/*")
		Expect(err).NotTo(HaveOccurred())
		compared := 0
		for _, input := range append(inputs, aLog, "../../testdata/traces/violations/watch.jsonl.gz") {
			if want := resultOf(input, "--artifact-dir", dir); want != "" {
				Expect(resultOf(path)).To(MatchJSON(want), input)
				compared++
			}
		}
		Expect(compared).To(BeNumerically(">", 10))
	})

	It("keeps the scope and the run's name, in whatever job it is checked", func() {
		want := resultOf(aSnapshot, "--scope", "all", "--run-name", "mine", "--artifact-dir", dir)
		GinkgoT().Setenv("JOB_NAME", "another")
		Expect(resultOf(dir)).To(MatchJSON(want))
	})

	It("is never written over its input", func() {
		resultOf(aLog, "--artifact-dir", dir)
		before, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		for _, input := range []string{path, dir} {
			got := invoke("check", input, "--run-name", "other", "--artifact-dir", dir)
			Expect(got.Stderr).NotTo(ContainSubstring("not written"))
			Expect(os.ReadFile(path)).To(Equal(before))
		}
	})

	DescribeTable("never hides the files beside it", func(out string) {
		Expect(os.CopyFS(dir, os.DirFS(aSnapshot))).To(Succeed())
		out = filepath.Join(dir, out)
		resultOf(aLog, "--artifact-dir", out)
		Expect(invoke("check", dir, "--artifact-dir", out).Stdout).To(ContainSubstring("RouteDown"))
		Expect(invoke("check", filepath.Join(out, recording.FileName)).Stdout).To(ContainSubstring("RouteDown"))
	}, Entry("in the folder", "."), Entry("below it", "out"))

	It("is never written over a run's, finished or just begun", func() {
		log := startRun(path)
		Expect(invoke("check", aLog, "--artifact-dir", dir).Stderr).To(ContainSubstring("a run is writing it"))
		Expect(log.Close()).To(Succeed())

		before := finishedRun(path)
		Expect(invoke("check", aLog, "--artifact-dir", dir).Stderr).To(ContainSubstring("may be a run's only recording"))
		Expect(os.ReadFile(path)).To(Equal(before))
		Expect(filepath.Join(dir, "result.json")).To(BeAnExistingFile())
	})

	It("does not stand in the way of a run", func() {
		resultOf(aLog, "--artifact-dir", dir)
		Expect(finishedRun(path)).To(Equal(finishedRun(filepath.Join(GinkgoT().TempDir(), "fresh"))))
	})

	It("is the same run as the recording that it was made from", func() {
		finishedRun(filepath.Join(dir, "original.jsonl"))
		want := resultOf(filepath.Join(dir, "original.jsonl"), "--artifact-dir", filepath.Join(dir, "out"))
		Expect(filepath.Join(dir, "out", recording.FileName)).To(BeAnExistingFile())
		Expect(resultOf(dir)).To(MatchJSON(want))
	})
})

var _ = Describe("check's reports", func() {
	var dir, report string
	var snapshot []byte
	BeforeEach(func() {
		var err error
		dir = GinkgoT().TempDir()
		report = filepath.Join(dir, "result.json")
		snapshot, err = os.ReadFile("../source/files/testdata/operators.yaml")
		Expect(err).NotTo(HaveOccurred())
	})
	linked := func(link func(from, to string) error) string {
		path := filepath.Join(GinkgoT().TempDir(), "co.yaml")
		Expect(link(report, path)).To(Succeed())
		return path
	}

	DescribeTable("are never written over an input", func(input func() string) {
		Expect(os.WriteFile(report, snapshot, 0o600)).To(Succeed())
		got := invoke("check", input(), "--artifact-dir", dir)
		Expect(got.Stderr).To(ContainSubstring("result.json was not written: it is an input"))
		Expect(got.exitCode()).To(Equal(invoke("check", input()).exitCode()))
		Expect(os.ReadFile(report)).To(Equal(snapshot))
		Expect(filepath.Join(dir, "junit_upgrade-conformance.xml")).To(BeAnExistingFile())
	},
		Entry("that is named", func() string { return report }),
		Entry("in a folder", func() string { return dir }),
		Entry("behind a symbolic link", func() string { return linked(os.Symlink) }),
		Entry("behind a link in a folder", func() string { return filepath.Dir(linked(os.Symlink)) }),
		Entry("with a second name", func() string { return linked(os.Link) }),
	)

	It("replace earlier reports in an input folder", func() {
		Expect(os.WriteFile(filepath.Join(dir, "co.yaml"), snapshot, 0o600)).To(Succeed())
		invoke("check", dir, "--artifact-dir", dir)
		Expect(invoke("check", dir, "--artifact-dir", dir, "--run-name", "second").Stderr).NotTo(ContainSubstring("written"))
		Expect(os.ReadFile(report)).To(ContainSubstring("second"))
	})
})
