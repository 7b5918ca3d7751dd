package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/junit"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func TestReport(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Reports")
}

func judged(s *scenario.Scenario) *judge.Judgement {
	j := judge.Judge{Policy: rules.DefaultPolicy()}
	return j.Evaluate(s.Recording())
}

func written(write func(io.Writer, *result.Result) error, s *scenario.Scenario) string {
	GinkgoHelper()
	var b bytes.Buffer
	Expect(write(&b, judged(s).Result)).To(Succeed())
	return b.String()
}

func upgrading(operators ...string) *scenario.Scenario {
	return scenario.New(operators...).At("1m").StartUpgrade("4.21.1")
}

const hostile = "\x1b[2J\x00 ``` @team <img src=x> [a](b)\n# heading"

var _ = Describe("The summary", func() {
	It("leads with the verdict and the failures", func() {
		s := upgrading("etcd", "dns").At("5m").Blip("dns", scenario.Degraded, "A::B", "3s").At("9m").FinishUpgrade()
		Expect(written(report.Terminal, s)).To(HavePrefix(`FAIL: 1 blocking case failed
Upgrade 4.20.8 to 4.21.1, began 2026-03-02 10:01:00Z, finished after 8m
Observed from 2026-03-02 10:00:00Z for 9m, HighlyAvailable, AWS, amd64, 6 nodes
Run 3192a17faf000c6f, upgrade-monitor devel

Failed
  dns [degraded] Degraded=True (A, B) at 10:05:00Z for 3s
      message: because of A::B
`))
	})

	It("breaks lines between words on a terminal, and nowhere else", func() {
		message := strings.TrimSpace(strings.Repeat("the route does not answer ", 8))
		s := upgrading("dns").Set("dns", scenario.Degraded, recording.True, "A", message).At("2m")
		whole := written(report.Terminal, s)
		Expect(whole).To(ContainSubstring(message))

		painted := report.OnTerminal(judged(s).Result, 40)
		Expect(painted).To(ContainSubstring("  \x1b[1mdns [degraded]\x1b[0m Degraded=True"))
		plain := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(painted, "")
		Expect(plain).NotTo(MatchRegexp(`.{41}`))
		Expect(strings.Fields(plain)).To(Equal(strings.Fields(whole)))
	})

	It("says in its first line that --operator narrowed the verdict", func() {
		s := upgrading("etcd", "dns").At("5m").Blip("dns", scenario.Degraded, "A", "3s").At("9m").FinishUpgrade()
		j := judge.Judge{Policy: rules.DefaultPolicy()}
		Expect(j.Choose([]string{"etcd"})).To(Succeed())
		var b bytes.Buffer
		Expect(report.Terminal(&b, j.Evaluate(s.Recording()).Result)).To(Succeed())
		Expect(b.String()).To(HavePrefix(
			"PASS: conforms (judged for etcd only; scale-up not applied: no worker node was added)\n"))
	})

	It("gives the cause of many inconclusive cases once, and the whole run's first", func() {
		Expect(written(report.Terminal, scenario.New("a", "b", "c", "d", "e").At("1m"))).To(MatchRegexp(
			`Inconclusive\n  \[coverage\] no upgrade was seen.*\n` +
				` +and so for 5 operators \[available, degraded\]\n  what to do: `))
	})

	It("keeps a cluster's text as text", func() {
		s := upgrading("dns").Set("dns", scenario.Degraded, recording.True, "A", hostile).At("2m")
		Expect(written(report.Terminal, s)).To(
			ContainSubstring("message: \\x1b[2J\\x00 ``` @team <img src=x> [a](b) # heading\n"))
		Expect(written(report.Markdown, s)).To(
			ContainSubstring("  - ```` message: \\x1b[2J\\x00 ``` @team <img src=x> [a](b) # heading ````\n"))
	})

	It("is bounded, says what was cut and keeps its verdict under a flood (go-junit-report 138)", func() {
		var operators []string
		for i := range 60 {
			operators = append(operators, fmt.Sprint("operator-", i))
		}
		s, message := upgrading(operators...), strings.Repeat(hostile, 400)
		for i := range 5000 {
			name := operators[max(i%100-40, 0)]
			s.At(fmt.Sprint(61+i, "s")).Set(name, scenario.Available, recording.False, "A", message)
			s.Recover(name, scenario.Available)
		}
		Expect(written(report.Terminal, s)).To(ContainSubstring("more findings in result.json"))
		markdown := written(report.Markdown, s)
		Expect(len(markdown)).To(BeNumerically("<", 65536))
		Expect(markdown).To(And(HavePrefix("## FAIL"), ContainSubstring("more lines were cut")))

		var back result.Result
		data := written(report.JSON, s)
		Expect(json.Unmarshal([]byte(data), &back)).To(Succeed())
		Expect(len(data)).To(BeNumerically("<", 5000*len(message)/2))
		findings := back.Cases[0].Findings
		Expect(findings).To(HaveLen(2050))
		Expect(findings[0].Message).To(Equal(message))
		Expect(findings[2049].Message).To(HaveSuffix("more bytes]"))
	})
})

var _ = It("writes the other artifacts when one can't be", func() {
	dir := GinkgoT().TempDir()
	Expect(os.Mkdir(filepath.Join(dir, report.JUnitFile), 0o700)).To(Succeed())
	Expect(report.WriteArtifacts(dir, judged(upgrading("dns")), junit.Options{})).To(
		MatchError(ContainSubstring(report.JUnitFile)))
	Expect(filepath.Glob(filepath.Join(dir, "*"))).To(ConsistOf(
		HaveSuffix(report.JUnitFile), HaveSuffix(report.ResultFile), HaveSuffix(report.PageFile)))
})
