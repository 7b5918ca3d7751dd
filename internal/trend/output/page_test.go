package output_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/chrome"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/nightly"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend/output"
)

func TestOutput(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "A trend's reports")
}

// savedPage is of a job in which one operator fails more and another is slower. Its last run has a URL.
func savedPage(runs, baseline int) string {
	GinkgoHelper()
	random := rand.New(rand.NewPCG(1, 2))
	before := nightly.Job{Baseline: true, Degraded: []float64{0, 0.1, 0.05, 0.02}}.Runs(random, baseline)
	now := nightly.Job{Degraded: []float64{0.9, 0.1, 0.05, 0.02}, Slowdown: []float64{0, 2}}.Runs(random, runs)
	now[runs-1].Name, now[runs-1].URL = "<b>last</b>", "https://ci.example.com/view?job=1&copy=2"
	dir := GinkgoT().TempDir()
	Expect(output.WriteArtifacts(dir, nightly.Compare(before, now), "suite")).To(Succeed())
	return filepath.Join(dir, output.PageFile)
}

var _ = Describe("The page", func() {
	It("stays small with thousands of runs, and says what it does not draw", func() {
		page, err := os.ReadFile(savedPage(1500, 1500))
		Expect(err).NotTo(HaveOccurred())
		Expect(len(page)).To(BeNumerically("<", 2<<20))
		Expect(string(page)).To(ContainSubstring("not drawn: 1000 older runs"))
	})

	DescribeTable("in a browser leads from a cell to its run", Label("browser"),
		func(runs, baseline int, firstSection string) {
			tab := open(savedPage(runs, baseline))
			eval := func(format string, args ...any) string {
				GinkgoHelper()
				value, err := chromedp.Run(tab, chromedp.Evaluate[string]("String("+fmt.Sprintf(format, args...)+")"))
				Expect(err).NotTo(HaveOccurred())
				return value
			}
			// cell is what lies under the pixel in the middle of a run's cell, in the first case's row.
			cell := func(run int) string {
				return fmt.Sprintf(`(row => document.elementFromPoint(row.x + row.width * %f - 0.5, row.y + 10))`+
					`(document.querySelectorAll('.plot svg')[1].getBoundingClientRect())`, (float64(run)-0.5)/float64(runs+baseline))
			}
			Expect(eval(`document.querySelector('h2').innerText`)).To(Equal(firstSection))
			Expect(eval(`document.querySelectorAll('.strip svg').length`)).To(Equal("31"))
			Expect(eval(`document.documentElement.scrollWidth <= innerWidth`)).To(Equal("true"))
			const strays = `performance.getEntriesByType('resource').length + document.querySelectorAll('b').length`
			Expect(eval(strays)).To(Equal("0"))
			Expect(eval(`%s.href`, cell(runs+baseline))).To(Equal("https://ci.example.com/view?job=1&copy=2"))
			Expect(eval(`(%s.click(), document.querySelector('details[open] .chosen').id)`, cell(3))).To(Equal("run-3"))
		},
		Entry("with 5 runs", 5, 0, "Cases by run"),
		Entry("with 500, and regressions on top", 100, 400, "Regressions"),
	)
})

func open(path string) context.Context {
	GinkgoHelper()
	allocator, release := chromedp.NewExecAllocator(context.Background(), chromedp.ExecPath(chrome.Path()),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("headless", true), chromedp.Flag("disable-gpu", true),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-dev-shm-usage", true))
	DeferCleanup(release)
	tab, closeTab := chromedp.NewContext(allocator)
	DeferCleanup(closeTab)
	tab, cancel := context.WithTimeout(tab, 5*time.Minute)
	DeferCleanup(cancel)
	address := "file://" + filepath.ToSlash(path)
	Expect(chromedp.Do(tab, chromedp.EmulateViewport(1280, 900), chromedp.Navigate(address))).To(Succeed())
	return tab
}
