package page_test

import (
	"html"
	"strings"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
)

var _ = DescribeTableSubtree("an address",
	func(show func(markup string) *tab) {
		It("opens on its finding, zoomed in and in sight", func() {
			t := show(render(trace("violations")))
			link := t.copied(".list.fail .row:nth-child(5) > .actions .copy-link")
			Expect(link).To(MatchRegexp(`node-tuning/scale-up/\d{8}T\d{6}Z$`))
			whole := t.text("#range")

			t.visit(link)
			Expect(t.text(".lane:has(+ #details) .text")).To(Equal("node-tuning"))
			Expect(t.texts("#details .note")[0]).To(ContainSubstring("Failed: scale-up"))
			Expect(t.text("#range")).NotTo(Equal(whole))
			Eventually(t.inSight).WithArguments("#details [data-view=zoom-in]").Should(BeTrue())
			Expect(t.copied("#details .copy-link")).To(Equal(link))
		})

		It("keeps the zoom, the selection, the filter, the order and the open pools over a reload", func() {
			t := show(render(threeHours()))
			t.click(inLane("Pool worker", ".name"))
			t.click("#sort")
			t.click("#filter")
			t.press("worker, console")
			t.click(inLane("console", ".mark.unavailable"))
			t.press("++")
			state := func() [][]string {
				return [][]string{t.texts("#range"), t.texts(".lane .text"), t.texts("#details .note"), t.texts(".row .subject")}
			}
			before := state()
			Eventually(t.url).Should(MatchRegexp(`zoom(=|%3D)4050000-6750000`))

			t.visit(t.url())
			Expect(state()).To(Equal(before))
			Expect(eval[string](t, "doc.getElementById('order').value")).To(Equal("length"))
		})

		It("works for names that are not fit for a URL", func() {
			t := show(render(hostileRun()))
			t.visit(t.copied(".list.fail .row > .actions .copy-link"))
			Expect(t.text(".lane:has(+ #details) .text")).To(Equal(hostile))
		})
	},
	Entry("of the page on its own", open),
	Entry("of the page in Prow's lens", inLens(quotesOnly)),
)

var _ = Describe("an address", func() {
	It("leaves the other lenses' parts of Spyglass's fragment alone", func() {
		t := inLens(html.EscapeString)(render(threeHours()))
		t.visit(t.url() + "#1:build-log.txt%3A42")
		t.click("#head [data-view=zoom-in]")
		Eventually(t.url).Should(MatchRegexp(`#1:build-log.txt%3A42;upgrade-conformance-\d+:[^:;]+$`))
	})

	It("is followed once a collapsed lens is expanded", func() {
		markup := render(trace("violations"))
		link := inLens(quotesOnly)(markup).copied(".list.fail .row:nth-child(4) > .actions .copy-link")
		host := lens(markup, "allow-scripts allow-same-origin", quotesOnly)
		t := open(strings.Replace(host, "<iframe", "<iframe hidden", 1))
		_, fragment, _ := strings.Cut(link, "#")
		t.visit(t.url() + "#" + fragment)
		t.root = "document.querySelector('iframe').contentDocument"
		eval[bool](t, "doc.defaultView.frameElement.hidden = false")
		Eventually(t.inSight).WithArguments("#details .note").Should(BeTrue())
	})

	It("is followed when it is pasted into an open page", func() {
		t := open(render(threeHours()))
		eval[string](t, "location.hash = 'console/available/20260302T113000Z'")
		Eventually(t.texts).WithArguments("#details .note").Should(ConsistOf(ContainSubstring("RouteHealth")))
	})

	It("tells apart two findings of one second", func() {
		s := scenario.New("etcd").At("1m").StartUpgrade("4.21.1").Blip("etcd", scenario.Degraded, "Longer", "200ms")
		s.At("1m0.5s").Blip("etcd", scenario.Degraded, "Shorter", "100ms")
		t := open(render(judged(s.At("2m").FinishUpgrade().At("9m").Recording())))
		t.click(".list.fail summary")
		t.visit(t.copied(".list.fail .more .copy-link"))
		Expect(t.texts("#details .note")[0]).To(ContainSubstring("(Shorter)"))
	})

	It("says so if it leads nowhere, and survives nonsense", func() {
		t := open(render(threeHours()))
		t.visit(t.url() + "#gone/%E0%A4/1&zoom=9-x&order=constructor&pools=%")
		Expect(t.text("#lost")).To(ContainSubstring("does not have"))
		Expect(t.text("#range")).To(HaveSuffix("10:00:00 to 13:00:00 UTC"))
	})

	It("is in the markup, for a reader without JavaScript", func() {
		Expect(strings.Count(render(threeHours()), `id="console/available/20260302T113000Z"`)).To(Equal(1))
	})
})

// url is the outermost page's.
func (t *tab) url() string { return eval[string](t, "location.href") }

// visit loads an address afresh, as a reload or a new tab would.
func (t *tab) visit(address string) {
	GinkgoHelper()
	t.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
	if t.root != "document" {
		Eventually(t.spareHeight).Should(BeZero())
	}
}

// copied clicks a button, and returns what it put on the clipboard.
func (t *tab) copied(selector string) string {
	GinkgoHelper()
	eval[bool](t, `{
		window.copied = '';
		doc.defaultView.addEventListener('copy', e => { `+
		`window.copied = e.clipboardData.getData('text/plain'); }, {once: true});
		return true;
	}`)
	t.click(selector)
	return eval[string](t, "window.copied")
}

// inSight reports whether the first match is in the window and uncovered, without scrolling to it.
func (t *tab) inSight(selector string) bool {
	GinkgoHelper()
	return eval[bool](t, `{
		const e = doc.querySelector(%q), r = e.getBoundingClientRect();
		const y = r.y + (doc.defaultView.frameElement?.getBoundingClientRect().y ?? 0);
		return y >= 0 && y + r.height <= innerHeight && `+
		`e.contains(doc.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2));
	}`, selector)
}
