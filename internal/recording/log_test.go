package recording_test

import (
	"bytes"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

var _ = Describe("A log", func() {
	var (
		dir, path string
		log       *recording.Log
		// The log has all of the frozen recording but its last event.
		last recording.Event
	)

	open := func() (*recording.Log, error) {
		return recording.OpenLog(path, recording.ScopeUpgrade, "v0.1.0", true)
	}
	replaceWith := func(content string) error {
		other := filepath.Join(dir, "other")
		Expect(os.WriteFile(other, []byte(content), 0o600)).To(Succeed())
		return os.Rename(other, path)
	}

	BeforeEach(func() {
		rec, err := parse(contentOf(frozen))
		Expect(err).NotTo(HaveOccurred())
		dir = GinkgoT().TempDir()
		path = filepath.Join(dir, recording.FileName)
		log, err = open()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(log.Close)
		last = rec.Events[len(rec.Events)-1]
		log.Append(rec.Events[:len(rec.Events)-1]...)
	})

	DescribeTable("writes the recording again, and keeps other writers out", func(disturb func() error) {
		Expect(disturb()).To(Succeed())
		log.Append(last)
		log.Sync()
		Expect(log.Err()).To(Succeed())
		Expect(contentOf(path)).To(Equal(contentOf(frozen)))
		Expect(open()).Error().To(MatchError(ContainSubstring("another upgrade-monitor is writing")))
	},
		Entry("when it is deleted", func() error { return os.Remove(path) }),
		Entry("when it is moved", func() error { return os.Rename(path, path+".1") }),
		Entry("when its folder is removed", func() error { return os.RemoveAll(dir) }),
		Entry("when it is emptied", func() error { return os.Truncate(path, 0) }),
		Entry("when it is cut in mid-line", func() error { return os.Truncate(path, 200) }),
		Entry("when a copy replaces it", func() error { return replaceWith(contentOf(path)) }),
	)

	DescribeTable("leaves another file alone, and saves the recording beside it", func(disturb func() error) {
		ours := contentOf(path)
		Expect(disturb()).To(Succeed())
		theirs := contentOf(path)
		log.Append(last)
		log.Sync()
		Expect(log.Err()).To(MatchError(recording.ErrReplaced))
		Expect(contentOf(path)).To(Equal(theirs))
		saved := filepath.Join(dir, "recording-*.jsonl")
		Expect(filepath.Glob(saved)).To(ConsistOf(WithTransform(contentOf, Equal(ours))))
	},
		Entry("that was moved over it", func() error { return replaceWith("other\n") }),
		Entry("that was copied over it", func() error { return os.WriteFile(path, []byte("other\n"), 0o600) }),
		Entry("that goes on beyond it", func() error { return replaceWith(contentOf(frozen)) }),
		Entry("that another run has claimed", func() error {
			Expect(os.Remove(path)).To(Succeed())
			other, err := open()
			DeferCleanup(other.Close)
			return err
		}),
	)

	It("fails if the recording cannot be written again", func() {
		Expect(os.Remove(path)).To(Succeed())
		Expect(os.Mkdir(path, 0o700)).To(Succeed())
		log.Append(last)
		log.Sync()
		Expect(log.Failed()).To(BeClosed())
		Expect(log.Err()).To(MatchError(ContainSubstring("cannot be written again")))
	})

	It("removes what it outdates when it grows, and no sooner", func() {
		report := filepath.Join(dir, "result.json")
		Expect(os.WriteFile(report, nil, 0o600)).To(Succeed())
		log.Outdates(filepath.Join(dir, "absent"), report)
		Expect(report).To(BeAnExistingFile())
		log.Append(last)
		Expect(log.Err()).To(Succeed())
		Expect(report).NotTo(BeAnExistingFile())
	})

	It("replaces check's copy when it first grows, so that a run that cannot start leaves it", func() {
		var copied bytes.Buffer
		Expect(log.Recording().WriteCopy(&copied)).To(Succeed())
		path = filepath.Join(GinkgoT().TempDir(), recording.FileName)
		Expect(os.WriteFile(path, copied.Bytes(), 0o600)).To(Succeed())

		unused, err := open()
		Expect(err).NotTo(HaveOccurred())
		Expect(unused.Close()).To(Succeed())
		Expect(contentOf(path)).To(Equal(copied.String()))

		used, err := open()
		Expect(err).NotTo(HaveOccurred())
		used.Append(log.Recording().Events...)
		used.Append(last)
		Expect(used.Close()).To(Succeed())
		Expect(contentOf(path)).To(Equal(contentOf(frozen)))
	})
})
