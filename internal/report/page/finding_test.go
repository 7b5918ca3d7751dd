package page_test

import (
	"net/url"
	"strings"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/chrome"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("finding one's way on the page", Label("browser"), func() {
	DescribeTable("shows every length whole, with its limit",
		func(width int) {
			s := scenario.New("etcd", "machine-config").At("1m").StartUpgrade("4.21.1").At("12m").Done("etcd")
			s.WaitOn("machine-config").Flip("machine-config", scenario.Progressing, "RollingOut").At("48h3m58s")
			t := open(render(judged(s.Recording())))
			t.do(chromedp.EmulateViewport(int64(width), 900))
			Expect(t.text(inLane("machine-config", ".usage"))).To(MatchRegexp(`^≥ 47h51m58s\s+/ 1h30m`))
			Expect(eval[[]string](t, "%s", chrome.Clipped(".usage"))).To(BeEmpty())
		},
		Entry(nil, 400), Entry(nil, 1280),
	)

	It("sorts the operator that the upgrade is stuck on by how long it may have taken", func() {
		s := scenario.New("etcd", "console", "dns").At("1m").StartUpgrade("4.21.1").At("12m").Done("etcd")
		t := open(render(judged(s.At("35m").Recording())))
		t.click("#sort")
		Expect(t.texts(".operator .text")[0]).To(Equal("console"))
	})

	DescribeTable("filters",
		func(typed, lanes string, want ...string) {
			t := open(render(threeHours()))
			t.click("#filter")
			t.press(typed)
			Expect(t.texts(lanes + " .text")).To(HaveExactElements(want))
		},
		Entry("to the nodes that match, though their pool does too", "worker", ".lane.node", "worker-1"),
		Entry("by two words, in any order", "available console", ".lane.operator", "console"),
	)

	It("keeps an inconclusive operator among those with findings, and lists informing ones", func() {
		j := threeHours()
		for i := range j.Cases {
			if c := &j.Cases[i]; c.Operator == "etcd" && c.Rule == "degraded" {
				c.Causes = []result.Cause{{Code: result.CauseGap, Message: "a watch broke"}}
			} else if c.Operator == "machine-config" && c.Rule == "degraded" {
				c.Blocking, c.Causes = false, []result.Cause{{Code: result.CauseGap, Message: "another broke"}}
			}
		}
		j.Conclude()
		t := open(render(j))
		t.click("#only-findings")
		Expect(t.texts(".lane.operator .text")).To(ContainElements("etcd", "machine-config"))
		Expect(t.texts(".list.unjudged .row")).To(ContainElement(
			And(HavePrefix("machine-config degraded"), ContainSubstring("another broke"))))
	})

	It("follows a link that was percent-decoded, or encoded again", func() {
		s := scenario.New("a/b&c d").At("1m").StartUpgrade("4.21.1")
		s.Set("a/b&c d", scenario.Degraded, recording.True, "X", "")
		t := open(render(judged(s.At("9m").Recording())))
		page, fragment, _ := strings.Cut(t.copied(".list.fail .row > .actions .copy-link"), "#")
		decoded, err := url.QueryUnescape(fragment)
		Expect(err).NotTo(HaveOccurred())
		for _, changed := range []string{decoded, url.QueryEscape(fragment)} {
			t.visit(page + "#" + changed)
			Expect(t.texts("#details .note")).To(ContainElement(ContainSubstring("Degraded=True (X)")), changed)
		}
	})
})
