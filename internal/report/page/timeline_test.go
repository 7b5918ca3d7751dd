package page_test

import (
	"bytes"
	"fmt"
	"image/png"
	"slices"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the timeline of a three-hour upgrade", func() {
	const wholeRun = "2026-03-02 10:00:00 to 13:00:00 UTC"
	outage := inLane("console", ".mark.unavailable")
	var t *tab
	BeforeEach(func() { t = open(render(threeHours())) })

	// minuteOf reads a mark's start and length off the screen.
	minuteOf := func(selector string) (from, length float64) {
		axis, mark := t.box(".ticks"), t.box(selector)
		return 180 * (mark.X - axis.X) / axis.Width, 180 * mark.Width / axis.Width
	}

	It("has the cluster's lanes, then the operators' in stage order", func() {
		Expect(t.texts(".lane:not(.in-the-way) .text")).To(Equal([]string{
			"Upgrade", "Scale-ups", "Recording gaps", "Reboot phase", "Pool worker",
			"etcd", "console", "ingress", "dns", "machine-config",
		}))
	})

	It("draws everything on one axis", func() {
		for selector, want := range map[string][2]float64{
			inLane("Upgrade", ".window"):            {1, 151},
			inLane("Pool worker", ".drain"):         {87, 2},
			inLane("Pool worker", ".down"):          {89, 4},
			inLane("Scale-ups", ".join"):            {165, 5},
			inLane("Recording gaps", ".closed-gap"): {108, 2},
			inLane("etcd", ".turn"):                 {1, 11},
			inLane("etcd", ".limit"):                {12, 19},
			inLane("dns", ".progressing"):           {30, 40},
			inLane("dns", ".overrun"):               {60, 10},
			inLane("machine-config", ".mark.limit"): {150, 10},
		} {
			from, length := minuteOf(selector)
			Expect(from).To(BeNumerically("~", want[0], 0.3), selector)
			Expect(length).To(BeNumerically("~", want[1], 0.3), selector)
		}
	})

	It("gives each turn against its limit, and sets apart one that is near it or over", func() {
		Expect(eval[[]string](t, "[...doc.querySelectorAll('.operator .usage')].map(e => e.textContent)")).To(Equal([]string{
			"11m / 30m 36%", "18m / 30m 60%", "18m / 30m 60%", "≥ 40m / 30m 133%", "1h20m / 1h30m 88%",
		}))
		fill := func(name string) string {
			return eval[string](t, "getComputedStyle(doc.querySelector(%q)).getPropertyValue('--fill')", inLane(name, ".usage"))
		}
		Expect(fill("machine-config")).NotTo(BeElementOf(fill("etcd"), fill("dns")))
	})

	It("sorts by length, and by share of the limit", func() {
		t.click("#sort")
		Expect(t.texts(".operator .text")).To(Equal([]string{"machine-config", "dns", "console", "ingress", "etcd"}))
		t.click("#sort")
		Expect(t.texts(".operator .text")).To(Equal([]string{"dns", "machine-config", "console", "ingress", "etcd"}))
	})

	It("paints an outage of one second where it happened", func() {
		from, _ := minuteOf(outage)
		Expect(from).To(BeNumerically("~", 90, 0.3))

		b := t.box(outage)
		shot, err := chromedp.Run(t.ctx, chromedp.CaptureScreenshot())
		Expect(err).NotTo(HaveOccurred())
		picture, err := png.Decode(bytes.NewReader(shot))
		Expect(err).NotTo(HaveOccurred())
		red := 0
		for x := int(b.X) - 10; x < int(b.X)+10; x++ {
			if r, g, _, _ := picture.At(x, int(b.Y+b.Height/2)).RGBA(); r > 3*g {
				red++
			}
		}
		Expect(red).To(BeNumerically(">=", 4))
		Expect(t.text(inLane("console", ".finding.fail .label"))).To(Equal("Available=False 1s"))
	})

	It("opens a finding, with its evidence, under its lane", func() {
		t.click(outage)
		Expect(t.text("#details .note")).To(And(
			ContainSubstring("Available=False (RouteHealth) at 11:30:00Z for 1s"),
			ContainSubstring("message: because of RouteHealth"),
			MatchRegexp("at the same time: .*worker-1")))
		Expect(t.text(".lane:has(+ #details) .text")).To(Equal("console"))
		t.click("#details .close")
		Expect(t.texts("#details")).To(BeEmpty())
	})

	It("opens every rule's outcome from an operator's name", func() {
		t.click(inLane("dns", ".name"))
		Expect(t.texts("#details li")).To(ContainElements("available: pass", "time-limit: fail, 1 finding"))
	})

	It("marks an excused finding, and links to its bug", func() {
		Expect(t.text(inLane("ingress", ".finding.excused .label"))).To(Equal("Available=False 40s, BUG-7"))
		t.click(inLane("ingress", ".finding .badge"))
		links := eval[[]string](t, "[...doc.querySelectorAll('#details a, .list.excused a')].map(a => a.href)")
		Expect(links).To(Equal([]string{ingressBug, ingressBug}))
	})

	It("zooms and pans by its buttons", func() {
		t.click("[data-view=zoom-in]")
		Expect(t.text("#range")).To(HaveSuffix("10:45:00 to 12:15:00 UTC"))
		t.click("[data-view=later]")
		Expect(t.text("#range")).To(HaveSuffix("11:30:00 to 13:00:00 UTC"))
		Expect(t.texts(inLane("etcd", ".turn"))).To(BeEmpty())
		t.click("[data-view=reset]")
		Expect(t.text("#range")).To(Equal(wholeRun))
	})

	It("zooms to what a drag covers, without opening the mark under it", func() {
		b := t.box(inLane("machine-config", ".turn"))
		t.do(chromedp.DragAndDropXY(b.X+b.Width/4, b.Y+5, b.X+b.Width/2, b.Y+5))
		Expect(t.text("#range")).To(MatchRegexp(`11:(29|30):\d\d to 11:(49|50):\d\d`))
		Expect(t.texts("#details")).To(BeEmpty())

		By("leaving the keys working")
		t.press("0" + kb.ArrowUp)
		Expect(t.text("#range")).To(Equal(wholeRun))
		Expect(eval[string](t, "doc.activeElement.title")).To(HavePrefix("dns"))
	})

	It("keeps the zoom controls in sight when it goes to a failure", func() {
		t = open(render(trace("violations")))
		t.do(chromedp.EmulateViewport(1280, 500))
		t.click(".list.fail .row:nth-child(4) > .actions .show")
		Expect(t.inSight("#head [data-view=zoom-out]")).To(BeTrue())
		Expect(t.inSight("#details .note")).To(BeTrue())
	})

	It("narrows the lists with the lanes", func() {
		t.click("#filter")
		t.press("bug-7")
		Expect(t.texts(".list .subject b")).To(Equal([]string{"ingress"}))
		Expect(t.texts(".list h2")).To(ConsistOf(HavePrefix("Excused")))
		Expect(t.text("#matched")).To(HavePrefix("1 of"))
	})

	It("goes from a failure in the list to its place", func() {
		t.click("#filter")
		t.press("management")
		t.click(showFirstFailure)
		Expect(t.text("#range")).To(HaveSuffix("11:29:00 to 11:31:01 UTC"))
		Expect(t.text("#details .note")).To(ContainSubstring("RouteHealth"))
	})

	DescribeTable("filters operators",
		func(typed string, want ...string) {
			t.click("#filter")
			t.press(typed)
			Expect(t.texts(".lane.operator .text")).To(HaveExactElements(want))
			Expect(t.text("#shown")).To(Equal(fmt.Sprintf("Showing %d of 5 operators.", len(want))))
		},
		Entry("by names", "ETC, machine", "etcd", "machine-config"),
		Entry("by rule", "time-limit", "dns"),
		Entry("by reason", "routehealth", "console"),
		Entry("by message", "because of RouteHealth", "console"),
		Entry("by bug", "BUG-7", "ingress"),
		Entry("by entry id", "ingress-unavailable", "ingress"),
		Entry("by owner", "routing", "ingress"),
		Entry("to none", "nothing"),
	)

	It("filters to the operators with findings", func() {
		t.click("#only-findings")
		Expect(t.texts(".lane.operator .text")).To(Equal([]string{"console", "ingress", "dns"}))
	})

	It("works by keyboard alone", func() {
		focused := func() string { return eval[string](t, "doc.activeElement.title") }
		t.do(chromedp.Focus(chromedp.CSS("[data-view=reset]")))
		t.press(kb.Tab + strings.Repeat(kb.ArrowDown, slices.Index(t.texts(".lane .text"), "console")))
		Expect(focused()).To(Equal("console: Failed"))
		for range 10 {
			t.press(kb.ArrowRight)
		}
		Expect(focused()).To(HavePrefix("Failed, available: Available=False"))
		t.press("++" + kb.Enter)
		Expect(t.text("#range")).To(HaveSuffix("11:07:30 to 11:52:30 UTC"))
		Expect(t.text("#details .note")).To(ContainSubstring("RouteHealth"))
		t.press(kb.Tab + kb.Escape + "0")
		Expect(t.texts("#details")).To(BeEmpty())
		Expect(t.text("#range")).To(Equal(wholeRun))
		Expect(focused()).To(HavePrefix("Failed, available"))
	})

	DescribeTable("has legible text",
		func(scheme string, dark bool) {
			t.prefer(scheme)
			type colours struct {
				Page  float64
				Texts []float64
			}
			c := eval[colours](t, `{
				const luminance = colour => colour.match(/[\d.]+/g).slice(0, 3).map(v => ((v / 255 + 0.055) / 1.055) ** 2.4)
					.reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0);
				const texts = doc.querySelectorAll('h1, .title, .rule, .teaser, .label, .text, .usage, a');
				return {Page: luminance(getComputedStyle(doc.body).backgroundColor), `+
				`Texts: [...texts].map(e => luminance(getComputedStyle(e).color))};
			}`)
			Expect(c.Page < 0.1).To(Equal(dark))
			contrast := func(text float64) float64 { return (max(text, c.Page) + 0.05) / (min(text, c.Page) + 0.05) }
			Expect(c.Texts).To(HaveEach(WithTransform(contrast, BeNumerically(">=", 4.5))))
		},
		Entry("in the light", "light", false), Entry("in the dark", "dark", true),
	)

	It("tells standings apart without colour", func() {
		glyph := func(standing string) string {
			return eval[string](t, "getComputedStyle(doc.querySelector('.finding.%s .badge'), '::before').content", standing)
		}
		Expect([]string{glyph("fail"), glyph("excused"), glyph("informing")}).To(Equal([]string{`"×"`, `"✓"`, `"i"`}))
	})

	It("fits a phone", func() {
		t.do(chromedp.EmulateViewport(380, 700))
		Expect(eval[int](t, "doc.documentElement.scrollWidth")).To(BeNumerically("<=", 380))
		Expect(t.box(".ticks").Width).To(BeNumerically(">", 180))
		Expect(t.texts(".operator .usage")).To(HaveExactElements(
			MatchRegexp(`^11m\s+/ 30m$`), HavePrefix("18m"), HavePrefix("18m"), HavePrefix("≥ 40m"), HaveSuffix("/ 1h30m")))
	})
})
