package output_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/chrome"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/nightly"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend/output"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func TestOutput(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "A trend's reports")
}

// worseNight is of a job in which one operator fails more and another is slower. Its last run has a URL.
func worseNight(runs, baseline int) *trend.Report {
	random := rand.New(rand.NewPCG(1, 2))
	before := nightly.Job{Baseline: true, Degraded: []float64{0, 0.1, 0.05, 0.02}}.Runs(random, baseline)
	now := nightly.Job{Degraded: []float64{1, 0.2, 0.05, 0.02}, Slowdown: []float64{0, 2}}.Runs(random, runs)
	now[runs-1].Name, now[runs-1].URL = "<s>last</s>", "https://ci.example.com/view?job=1&copy=2"
	return nightly.Compare(before, now)
}

func saved(r *trend.Report) string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	Expect(output.WriteArtifacts(dir, r, "suite")).To(Succeed())
	return filepath.Join(dir, output.PageFile)
}

var _ = It("keeps the page small with thousands of runs, and says what it does not draw", func() {
	page, err := os.ReadFile(saved(worseNight(1500, 1500)))
	Expect(err).NotTo(HaveOccurred())
	Expect(len(page)).To(BeNumerically("<", 2<<20))
	Expect(string(page)).To(ContainSubstring("not drawn: 1000 older runs"))
})

var _ = Describe("The page", Label("browser"), Ordered, ContinueOnFailure, func() {
	var t tab
	BeforeAll(func() { t = newTab() })

	const figures = ".track .name, .count, .figures > span, .side span, td, h1"
	const firstCase = "#cases .track:nth-child(3) .strip"

	DescribeTable("clips no figure, and hides no failed cell",
		func(width, runs, baseline int) {
			r := worseNight(runs, baseline)
			t.open(saved(r), width)
			t.keepPicture(fmt.Sprintf("trend-%d-runs-%d", runs+baseline, width))
			Expect(eval[int](t, "document.documentElement.scrollWidth")).To(BeNumerically("<=", width))
			Expect(eval[[]string](t, chrome.Clipped(figures))).To(BeEmpty())
			Expect(eval[int](t, `performance.getEntriesByType('resource').length + document.querySelectorAll('s').length`)).
				To(BeZero())

			By("finding a failed cell of two pixels or more on top, at the place of each failure")
			var failures []int
			for _, c := range r.Cases {
				if c.Failed > 0 {
					failures = append(failures, c.Failed)
					if old := r.Baseline.Case(c.Key); old != nil {
						failures[len(failures)-1] += old.Failed
					}
				}
			}
			Expect(eval[[]int](t, `[...document.querySelectorAll('#cases .strip[tabindex]')].slice(1).map((strip, row) => {
				strip.scrollIntoView({block: 'center'});
				const data = JSON.parse(document.getElementById('chart-data').textContent), box = strip.getBoundingClientRect();
				const split = (strip.querySelector('.baseline')?.getBoundingClientRect().left ?? box.right) - box.left;
				const x = i => box.left + (i < data.current ? split * i / data.current :
					split + (box.width - split) * (i - data.current) / (data.runs.length - data.current));
				return [...data.cases[row + 1].outcomes.matchAll(/f/g)].filter(({index}) =>
					[0, 1].map(nudge => document.elementFromPoint(Math.min(x(index) + nudge, box.right - 1), box.top + 4))
						.some(cell => cell?.matches('.cell.fail') && cell.getBoundingClientRect().width >= 2)).length;
			})`)).To(ConsistOf(failures))
		},
		Entry(nil, 400, 5, 0), Entry(nil, 1280, 5, 0), Entry(nil, 400, 100, 400), Entry(nil, 1280, 100, 400),
	)

	It("leads with the regressions, and has dates and the baseline's median", func() {
		t.open(saved(worseNight(10, 40)), 1280)
		Expect(t.texts("h2")[0]).To(Equal("Regressions"))
		Expect(t.texts("section:first-of-type")[0]).To(And(
			ContainSubstring("owner: operator-00"), ContainSubstring("Degraded=True (Flake) for 12s: 1 of 3 replicas")))
		Expect(t.texts("#cases .side span")).To(And(HaveEach(HavePrefix("2026-")), ContainElement("2026-01-21")))
		Expect(t.texts("#cases .side span")[0]).To(Equal("2026-03-11"))
		Expect(t.texts("#durations .regressed .figures")).To(HaveExactElements(MatchRegexp(`Median \S+ Baseline \d+m`)))
		Expect(t.texts("#all-runs td:nth-child(3)")[0]).To(HavePrefix("<s>last</s>"))
	})

	It("opens a cell by keyboard or pointer, links to it, and goes Back", func() {
		t.open(saved(worseNight(10, 40)), 1280)
		details := func() string { return strings.Join(t.texts("#details"), "") }
		t.do(chromedp.Focus(chromedp.CSS("#cases .strip[tabindex]")), chromedp.KeyEvent(kb.ArrowDown+kb.Enter))
		Expect(details()).To(And(
			HavePrefix("operator-00 [degraded] failed in <s>last</s>"), ContainSubstring("(Flake) for 12s")))
		Expect(eval[string](t, "document.querySelector('#details a').href")).To(
			Equal("https://ci.example.com/view?job=1&copy=2"))
		link := eval[string](t, "location.href")

		place := eval[[]float64](t, `{
			const cell = document.querySelectorAll('`+firstCase+` .fail')[2];
			cell.scrollIntoView({block: 'center'});
			const box = cell.getBoundingClientRect();
			[box.x + box.width / 2, box.y + 4]
		}`)
		t.do(chromedp.MouseClickXY(place[0], place[1]))
		Expect(details()).To(ContainSubstring("failed in night7"))
		t.do(chromedp.KeyEvent(kb.ArrowRight))
		Expect(details()).To(ContainSubstring("failed in night6"))
		eval[bool](t, "history.back(), true")
		Eventually(details, time.Minute).Should(ContainSubstring("<s>last</s>"))
		eval[bool](t, "history.back(), true")
		Eventually(details, time.Minute).Should(BeEmpty())

		t.do(chromedp.Navigate("about:blank"), chromedp.Navigate(link))
		Expect(details()).To(ContainSubstring("<s>last</s>"))
	})

	It("says in its header what was left out, and lists every skipped input", func() {
		runs := nightly.Job{Degraded: []float64{1}}.Runs(rand.New(rand.NewPCG(1, 2)), 10)
		for i := range runs {
			runs[i].Kept.Outcome = result.Pass
		}
		skipped := slices.Repeat([]trend.Skipped{{Input: "x", Kind: trend.Broken, Why: "torn", Unjudged: 1}}, 40)
		t.open(saved(trend.New(runs, skipped, trend.Options{Operators: []string{"dns"}})), 1280)
		Expect(t.texts("header")).To(HaveExactElements(And(ContainSubstring("(judged for dns only; 40 inputs skipped)"),
			ContainSubstring("10 runs failed only in cases that --operator leaves out"))))
		Expect(t.texts(".outline .plain")).To(ContainElements(slices.Repeat([]string{"x: torn"}, 40)))
	})

	DescribeTable("has every failed cluster of a fleet first, with its cause",
		func(width int) {
			runs := nightly.Job{Degraded: []float64{0.22}}.Runs(rand.New(rand.NewPCG(1, 2)), 500)
			for i := range runs {
				runs[i].Name, runs[i].ClusterID = fmt.Sprint("prod-", i), fmt.Sprintf("%08x-0000-4000-8000-%012d", i*7919%500, i)
			}
			r := trend.New(runs, nil, trend.Options{By: "cluster"})
			t.open(saved(r), width)
			t.keepPicture(fmt.Sprint("fleet-", width))
			rows := t.texts("section:first-of-type tr:not(.head)")
			Expect(rows).To(HaveLen(500))
			Expect(rows[:r.Verdicts.Fail]).To(HaveEach(ContainSubstring("operator-00 [degraded] Degraded=True (Flake)")))
			Expect(eval[[]string](t, chrome.Clipped("tr:nth-child(-n+9) td, .count"))).To(BeEmpty())
		},
		Entry(nil, 400), Entry(nil, 1280),
	)
})

type tab struct{ context.Context }

func newTab() tab {
	GinkgoHelper()
	allocator, release := chromedp.NewExecAllocator(context.Background(), chromedp.ExecPath(chrome.Path()),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("headless", true), chromedp.Flag("disable-gpu", true),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-dev-shm-usage", true))
	DeferCleanup(release)
	ctx, closeTab := chromedp.NewContext(allocator)
	DeferCleanup(closeTab)
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	DeferCleanup(cancel)
	return tab{ctx}
}

func (t tab) do(steps ...chromedp.Action[chromedp.Void]) {
	GinkgoHelper()
	Expect(chromedp.Do(t, steps...)).To(Succeed())
}

func (t tab) open(path string, width int) {
	GinkgoHelper()
	t.do(chromedp.EmulateViewport(int64(width), 1600), chromedp.Navigate("file://"+filepath.ToSlash(path)))
}

// keepPicture saves the window in $SCREENSHOTS, if that is set, for a person to look at.
func (t tab) keepPicture(name string) {
	GinkgoHelper()
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		picture, err := chromedp.Run(t, chromedp.CaptureScreenshot())
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o600)).To(Succeed())
	}
}

func eval[T any](t tab, script string) T {
	GinkgoHelper()
	value, err := chromedp.Run(t, chromedp.Evaluate[T](script))
	Expect(err).NotTo(HaveOccurred())
	return value
}

// texts returns the text of every match.
func (t tab) texts(selector string) []string {
	GinkgoHelper()
	return eval[[]string](t, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText.trim())`, selector))
}
