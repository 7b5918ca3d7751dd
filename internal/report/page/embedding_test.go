package page_test

import (
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// lens imitates Prow's html lens: the page is wrapped in a div, followed by a
// script that reports the div's height, and put in the srcdoc of a sandboxed
// frame that never scrolls.
func lens(markup, sandbox string, escape func(string) string) string {
	content := `<div id="wrapper">` + markup + `</div><script>
		const report = () => parent.postMessage({
			height: document.getElementById("wrapper").offsetHeight, lanes: document.querySelectorAll(".lane").length}, "*");
		addEventListener("load", () => {
			report();
			addEventListener("resize", report);
			new MutationObserver(report).observe(document, {attributes: true, childList: true, subtree: true});
		});</script>`
	return `<!DOCTYPE html><meta charset="utf-8"><script>
		addEventListener("message", e => {
			window.reported = e.data;
			document.querySelector("iframe").style.height = e.data.height + "px";
		});</script>
		<iframe style="border: 0" width="100%" scrolling="no" sandbox="` + sandbox +
		`" srcdoc="` + escape(content) + `"></iframe>`
}

// quotesOnly is how some versions of the lens escape, which undoes the page's own escaping once.
func quotesOnly(s string) string { return strings.ReplaceAll(s, `"`, "&quot;") }

func inLens(escape func(string) string) func(string) *tab {
	return func(markup string) *tab {
		t := open(lens(markup, "allow-scripts allow-popups allow-same-origin allow-forms", escape))
		t.root = "document.querySelector('iframe').contentDocument"
		Eventually(t.spareHeight).Should(BeZero())
		return t
	}
}

// spareHeight is how much taller the frame is than the page in it.
func (t *tab) spareHeight() int {
	return eval[int](t, "doc.defaultView.innerHeight - doc.querySelector('main').offsetHeight")
}

const hostile = `</script></title><img src=x onerror="top.hacked=1"><script>top.hacked=1</script>` +
	`<!-- &lt;b&gt; &#34;'&copy={{.}}`

// hostileRun has hostile text wherever outside text can be.
func hostileRun() *judge.Judgement {
	s := scenario.New(hostile).Topology(hostile, hostile, hostile).AddNode(hostile).NodeReady(hostile, true)
	s.At("1m").StartUpgrade(hostile).Reboot(hostile, "1m")
	s.Set(hostile, scenario.Degraded, recording.True, hostile, hostile+"\u202e\x1b")
	s.At("3m").Blip(hostile, scenario.Available, hostile, "1s").At("9m")
	j := judged(s.Recording())
	j.Notes = append(j.Notes, hostile)
	j.Gaps = append(j.Gaps, result.Gap{Kind: hostile, From: j.From, To: j.To, Cause: hostile, Closure: hostile})
	j.Replay = hostile
	j.Run = result.Run{ID: hostile, Name: hostile, URL: hostile, ClusterID: hostile, Tool: hostile, Policy: hostile}
	j.Obstacles = append(j.Obstacles, result.Obstacle{
		Kind: hostile, Name: hostile, Reason: hostile, Message: hostile, From: j.From, To: j.To, Open: true,
	})
	j.Nodes = append(j.Nodes, result.NodeUpdate{Name: hostile, Pool: hostile, From: j.From, To: j.To, TotalSeconds: 540})
	outage := &j.Cases[0].Findings[0]
	outage.Exception = hostile
	bugs := []string{
		"javascript:top.hacked=1", "data:text/html,x", "//example.com", `https://example.com/x?"><b>&quot;onclick=x`,
	}
	for _, bug := range bugs {
		outage.ExcusedBy = append(outage.ExcusedBy, result.Excuse{ID: hostile, Bug: bug, Note: hostile})
	}
	j.Conclude()
	return j
}

var _ = DescribeTableSubtree("the page",
	func(show func(markup string) *tab) {
		It("keeps outside text as text, and links only to the web", func() {
			t := show(render(hostileRun()))
			Expect(t.text(".list.fail .subject b")).To(Equal(hostile))
			Expect(t.text(".list.fail .teaser")).To(HavePrefix("message: " + hostile + `\u202e\x1b`))
			Expect(t.text(".lane.fail .text")).To(Equal(hostile))
			t.click(".finding.excused .badge")
			Expect(t.text("#details .note")).To(ContainSubstring("excused by " + hostile))

			Expect(eval[[]string](t, "[...doc.querySelectorAll('a')].map(a => a.href)")).To(
				And(HaveLen(2), HaveEach(HavePrefix("https://example.com/x?%22%3E%3Cb%3E"))))
			Expect(eval[int](t, "doc.querySelectorAll('img, [onerror], [onclick]').length")).To(BeZero())
			Expect(eval[bool](t, "'hacked' in top")).To(BeFalse())
		})

		It("asks for nothing, and cannot", func() {
			t := show(render(threeHours()))
			t.click(showFirstFailure)
			Expect(t.text("#details .note")).To(ContainSubstring("RouteHealth"))
			Expect(t.seen(&t.requests)).To(ConsistOf(HaveSuffix("/page.html")))

			var reached atomic.Bool
			server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
			DeferCleanup(server.Close)
			const send = "doc.defaultView.fetch(%q, {mode: 'no-cors'}).then(() => 'sent', () => 'refused')"
			Expect(eval[string](t, send, server.URL)).To(Equal("refused"))
			Expect(reached.Load()).To(BeFalse())
			Eventually(func() []string { return t.seen(&t.problems) }).Should(
				ContainElement(ContainSubstring("default-src 'none'")))
		})
	},
	Entry("on its own", open),
	Entry("in a lens that escapes it", inLens(html.EscapeString)),
	Entry("in a lens that escapes only quotes", inLens(quotesOnly)),
)

var _ = Describe("Prow's lens", func() {
	It("can size its frame to the page as that grows and shrinks", func() {
		t := inLens(quotesOnly)(render(trace("violations")))
		height := func() float64 { return t.box("main").Height }
		before := height()
		t.click(inLane("etcd", ".name"))
		Expect(height()).To(BeNumerically(">", before))
		Eventually(t.spareHeight).Should(BeZero())
		t.click("#only-findings")
		Expect(height()).To(BeNumerically("<", before))
		Eventually(t.spareHeight).Should(BeZero())
	})

	It("needs to allow only scripts", func() {
		t := open(lens(render(threeHours()), "allow-scripts", quotesOnly))
		Eventually(func() int { return eval[int](t, "window.reported?.lanes ?? 0") }).Should(BeNumerically(">=", 10))
	})

	It("gets a title and a description with no outside text, since it does not escape them", func() {
		markup := render(hostileRun())
		titles := regexp.MustCompile(`<title>[^<]*`).FindAllString(markup, -1)
		Expect(titles).To(ConsistOf("<title>Upgrade conformance: FAIL: 1 blocking case failed"))
		Expect(markup).To(MatchRegexp(`<meta name="description" content="\d+ cases: [\w ,]+">`))
	})

	It("does not change the script or the styles by decoding them", func() {
		blocks := regexp.MustCompile(`(?s)<script.*?</script>|<style>.*?</style>`).FindAllString(render(hostileRun()), -1)
		Expect(blocks).To(HaveLen(3))
		for _, block := range blocks {
			Expect(html.UnescapeString(block)).To(Equal(block))
		}
	})
})
