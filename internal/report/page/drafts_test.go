package page_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("a failure", func() {
	It("shows its owner, in the list and on the timeline", func() {
		t := open(render(threeHours()))
		Expect(t.texts(".list.fail .owner")).To(Equal([]string{"Owner: Management Console", "Owner: DNS"}))
		t.click(showFirstFailure)
		Expect(t.text("#details .owner")).To(Equal("Owner: Management Console"))
	})

	It("has a bug report with the whole message, the times, the evidence and the command", func() {
		message := strings.Repeat("a <long> & \"quoted\" preamble ", 500) + "\nthe cause, at the very end"
		s := scenario.New("dns").At("1m").StartUpgrade("4.21.1").At("2m").Reboot("worker-1", "4m")
		s.At("3m").Set("dns", scenario.Degraded, recording.True, "Broken", message)
		s.At("4m").Set("dns", scenario.Degraded, recording.True, "Worse", "a second message")
		j := judged(s.At("5m").Recover("dns", scenario.Degraded).At("7m").FinishUpgrade().At("15m").Recording())
		j.Replay, j.Run.URL = "upgrade-monitor check 'my log.txt' --policy=strict", "https://ci.example.com/7"

		t := inLens(quotesOnly)(render(j))
		report := t.copied(".list.fail [data-draft=bug]")
		for _, part := range []string{
			"Summary: clusteroperator/dns fails degraded", "Component: DNS", "4.20.8 to 4.21.1", j.Run.URL, j.Replay,
			"From 2026-03-02T10:03:00Z to 2026-03-02T10:05:00Z", strings.ReplaceAll(message, "\n", "\n    "),
			"Then at 2026-03-02T10:04:00Z, True (Worse):\n    a second message",
		} {
			Expect(report).To(ContainSubstring(part))
		}
		Expect(report).To(MatchRegexp(`At the same time, 2026-03-02T10:02:00Z .*worker-1`))
		t.click("#filter")
		t.press("at the very end")
		t.click(showFirstFailure)
		Expect(t.text("#lanes .lane:has(+ #details) .text")).To(Equal("dns"))
		Expect(t.copied("#details [data-draft=bug]")).To(Equal(report))
	})

	It("has an exception entry that excuses it, once that cites a bug", func() {
		j := trace("violations")
		t := open(render(j))
		entries := eval[[]string](t, "[...doc.querySelectorAll('.list.fail .draft.entry pre')].map(e => e.textContent)")
		Expect(t.copied(".list.fail [data-draft=entry]")).To(Equal(entries[0]))
		load := func(content string) (*exceptions.List, error) {
			path := filepath.Join(GinkgoT().TempDir(), "exceptions.yaml")
			Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
			return exceptions.Load(exceptions.Options{Paths: []string{path}, NoBuiltin: true})
		}
		Expect(load(entries[0])).Error().To(MatchError(ContainSubstring("is not a URL")))

		list, err := load(strings.ReplaceAll(strings.Join(entries, ""), "PASTE-THE-URL-OF-THE-BUG", ingressBug))
		Expect(err).NotTo(HaveOccurred())
		Expect(j.Verdict).To(Equal(result.Fail))
		list.Apply(j.Result)
		Expect(j.Verdict).To(Equal(result.Pass))
	})

	It("offers the text itself if the browser will not copy", func() {
		t := open(render(threeHours()))
		eval[bool](t, "(doc.execCommand = () => false)()")
		t.click(".list.fail [data-draft=bug]")
		Expect(eval[string](t, "getSelection().toString()")).To(HavePrefix("Summary: clusteroperator/console"))
	})
})
