package recording_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func TestRecording(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Recording")
}

// frozen uses every key that format version 1 began with, and frozenLater those that
// commit 7254ce2 added. Neither is ever edited.
const (
	frozen      = "testdata/format-v1.jsonl"
	frozenLater = "testdata/format-v1-7254ce2.jsonl"
)

func contentOf(path string) string {
	GinkgoHelper()
	data, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func parse(content string) (*recording.Recording, error) {
	return recording.Read(strings.NewReader(content), "file")
}

var _ = Describe("A recording", func() {
	var whole, path string
	var rec *recording.Recording

	BeforeEach(func() {
		var err error
		whole, path = contentOf(frozen), filepath.Join(GinkgoT().TempDir(), recording.FileName)
		rec, err = parse(whole)
		Expect(err).NotTo(HaveOccurred())
	})

	write := func(resume bool, events ...recording.Event) {
		GinkgoHelper()
		log, err := recording.OpenLog(path, recording.ScopeUpgrade, "v0.1.0", resume)
		Expect(err).NotTo(HaveOccurred())
		log.Append(events...)
		Expect(log.Err()).To(Succeed())
		Expect(log.Close()).To(Succeed())
	}

	It("of format version 1 opens whole", func() {
		write(false, rec.Events...)
		Expect(contentOf(path)).To(Equal(whole))
	})

	It("of commit 7254ce2 opens whole", func() {
		later, err := parse(contentOf(frozenLater))
		Expect(err).NotTo(HaveOccurred())
		var written strings.Builder
		Expect(later.WriteCopy(&written)).To(Succeed())
		Expect(written.String()).To(Equal(contentOf(frozenLater)))
	})

	It("of format version 1 keeps its meaning", func() {
		j := judge.Judge{Policy: rules.DefaultPolicy()}
		Expect(j.Evaluate(rec).Cases[:5]).To(HaveExactElements(
			And(HaveField("Rule", "available"), HaveField("Outcome", result.Inconclusive)),
			And(HaveField("Rule", "degraded"), HaveField("Findings", ConsistOf(And(
				HaveField("Reasons", []string{"A", "B"}), HaveField("Evidence", ConsistOf(HaveField("Restarts", 4))))))),
			And(HaveField("Rule", "time-limit"), HaveField("Elapsed", &result.Elapsed{MinSeconds: 79, MaxSeconds: 80})),
			And(HaveField("Rule", "scale-up"), HaveField("Outcome", result.Skip)),
			And(HaveField("Rule", "coverage"), HaveField("Unseen", HavePrefix("A note"))),
		))
	})

	It("can be read and resumed wherever in its last line it was cut", func() {
		last := rec.Events[len(rec.Events)-1]
		for size := strings.LastIndex(whole[:len(whole)-1], "\n") + 1; size < len(whole)-1; size++ {
			Expect(parse(whole[:size])).To(HaveField("Events", HaveLen(len(rec.Events)-1)))
			Expect(os.WriteFile(path, []byte(whole[:size]), 0o600)).To(Succeed())
			write(true, last)
			Expect(contentOf(path)).To(Equal(whole))
		}
		Expect(os.WriteFile(path, []byte(whole[:len(whole)-1]), 0o600)).To(Succeed())
		write(true, last)
		Expect(parse(contentOf(path))).To(HaveField("Events", HaveLen(len(rec.Events)+1)))
	})

	DescribeTable("that is broken is refused with the line, "+
		"and left alone by --resume", func(old, broken, message string) {
		content := strings.Replace(whole, old, broken, 1)
		Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
		_, err := recording.OpenLog(path, "", "", true)
		Expect(err).To(MatchError(ContainSubstring(recording.FileName + message)))
		Expect(contentOf(path)).To(Equal(content))
	},
		Entry(nil, `"formatVersion":1`, `"formatVersion":2`, ":1: the recording has format version 2"),
		Entry(nil, `"note":"A note.","incomplete":true}`, `"note":"A no`, ":11: broken event"),
		Entry(nil, `"type":"note"`, `"type":"gap"`, `:11: broken event (a "gap" event without its content`),
		Entry(nil, `"time":"2026-03-02T10:06:00Z",`, ``, `:20: broken event (no "time"`),
		Entry(nil, `"closure":"open"`, `"closure":"opn"`, `:14: broken event (unknown closure "opn"`),
		Entry(nil, `"type":"initial"`, `"type":"first"`, `:2: broken event (unknown type "first"`),
		Entry(nil, `"formatVersion":1`, `"formatVersion":null`, `:1: the header has no "formatVersion" that is a number`),
		Entry(nil, `"formatVersion":1`, `"formatVersion":"1"`, `:1: broken header ("formatVersion" must be a whole number)`),
		Entry(nil, `"time":"2026-03-02T10:06:00Z"`, `"time":"2026-02-30 10:06"`,
			`:20: broken event ("time" is "2026-02-30 10:06", but must be a date and time with its zone`),
		Entry(nil, `"time":"2026-03-02T10:06:00Z"`, `"time":17`, `:20: broken event ("time" must be a date and time`),
		Entry(nil, `"incomplete":true}`, `"incomplete":true}`+"\n"+`{"format":"upgrade-monitor-recording","formatVersion":1}`,
			`:12: a second recording begins here`),
		Entry(nil, `"incomplete":true}`, `"inc{"format":"upgrade-monitor-recording"}`, `:11: a second recording begins here`),
		Entry(nil, `"scope":"upgrade"`, `"scope":"some"`, `:1: unknown scope "some"`),
	)

	It("is read past the kinds, types and keys of a later release", func() {
		later := `{"time":"2026-03-02T10:06:00Z","type":"changed","machine":{"name":"a"}}` + "\n" +
			`{"time":"2026-03-02T10:06:00Z","type":"alert","alert":{"name":"a"}}` + "\n"
		content := strings.Replace(whole, `"note":"A note."`, `"note":"A note.","colour":"red"`, 1) + later
		want, err := parse(whole)
		Expect(err).NotTo(HaveOccurred())
		Expect(parse(content)).To(Equal(want))
	})

	It("keeps word that the pools were updated, and that a kind is partial", func() {
		at := rec.Events[0].Time
		events := []recording.Event{
			{Time: at, Type: recording.PoolsUpdatedEvent},
			{Time: at, Type: recording.SourceEvent, Source: &recording.Source{Kind: recording.KindNode, Partial: true}},
		}
		write(false, events...)
		Expect(parse(contentOf(path))).To(HaveField("Events", events))
	})

	It("is removed if nothing was ever written to it", func() {
		write(false)
		Expect(path).NotTo(BeAnExistingFile())
	})
})

// FuzzRead holds that whatever is read can be judged.
func FuzzRead(f *testing.F) {
	seed, err := os.ReadFile(frozen)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Add(bytes.ReplaceAll(seed, []byte(`"initial"`), []byte(`"deleted"`)))
	f.Add(bytes.ReplaceAll(seed, []byte(`"full"`), []byte(`"changes"`)))
	f.Fuzz(func(t *testing.T, data []byte) {
		rec, err := recording.Read(bytes.NewReader(data), "file")
		if err != nil {
			return
		}
		j := judge.Judge{Policy: rules.DefaultPolicy()}
		for _, c := range j.Evaluate(rec).Cases {
			for _, finding := range c.Findings {
				if finding.Duration() < 0 {
					t.Errorf("%s has a finding that ends before it begins", c.Rule)
				}
			}
		}
	})
}
