package live

import (
	"bytes"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func TestLive(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Live view")
}

var _ = Describe("The view", func() {
	var out bytes.Buffer
	var view *View
	var s *scenario.Scenario
	var now time.Time

	BeforeEach(func() {
		out.Reset()
		view = New(&out)
		view.now = func() time.Time { return now }
		s = scenario.New("config-operator", "etcd", "dns").At("1m").StartUpgrade("4.20.9").Done("config-operator").WaitOn("etcd")
	})

	// show returns what the view writes at that time.
	show := func(at string) string {
		out.Reset()
		now = scenario.Time(at)
		j := judge.Judge{Policy: rules.DefaultPolicy()}
		view.Show(j.Evaluate(s.At(at).Recording()), "the upgrade")
		return out.String()
	}

	It("writes plain lines, each piece of news once, and a heartbeat", func() {
		view.SetPanel(true)
		Expect(show("1m")).To(Equal("10:01:00Z upgrade 4.20.8 to 4.20.9 began at 10:01:00Z\n10:01:00Z waiting for the upgrade\n"))
		s.Blip("dns", scenario.Degraded, "Slow\x1b[2J", "20s")
		Expect(show("1m10s")).To(Equal(`10:01:10Z violation dns [degraded] Degraded=True (Slow\x1b[2J) at 10:01:00Z for 10s, still open` + "\n"))
		Expect(show("1m15s")).To(BeEmpty())
		Expect(show("1m30s")).To(HavePrefix("10:01:30Z ended dns [degraded]"))
		Expect(show("16m")).To(Equal("10:16:00Z still waiting for the upgrade; 1 of 3 operators done; etcd has used 15m of 30m; " +
			"1 failing, 0 excused, 0 informing; connected\n"))
	})

	It("does not cry violation at a new operator until it is overdue", func() {
		s.CreateOperator("olm")
		Expect(show("2m")).NotTo(ContainSubstring("olm"))
		Expect(show("32m")).To(ContainSubstring("violation olm [available]"))
	})

	Context("on a terminal", func() {
		columns, rows := 0, 0
		BeforeEach(func() {
			columns, rows = 100, 24
			view.size = func() (int, int, bool) { return columns, rows, true }
			view.SetPanel(true)
			show("1m")
		})

		It("redraws a panel of who is awaited, the violations and the connection", func() {
			s.Blip("dns", scenario.Degraded, "Slow", "1s").At("15m")
			s.Add(recording.Event{Type: recording.GapEvent, Gap: &recording.Gap{
				Kind: recording.KindNode, From: scenario.Time("15m"), Cause: "connection refused", Closure: recording.Open,
			}})
			Expect(show("16m")).To(And(HavePrefix("\r\x1b[6A\x1b[J"), HaveSuffix(`
Upgrade     4.20.8 to 4.20.9, 15m so far; 1 of 3 operators done
Waiting for the upgrade
  etcd [##########..........] 15m of 30m
Violations  1 failing, 0 excused, 0 informing: dns [degraded]
Connection  retrying; Nodes not seen since 10:15:00Z: connection refused
`)))
		})

		It("fits a small one", func() {
			columns, rows = 20, 4
			lines := strings.Split(strings.TrimSuffix(strings.TrimPrefix(show("2m"), "\r\x1b[6A\x1b[J"), "\n"), "\n")
			Expect(lines).To(And(HaveLen(3), HaveEach(MatchRegexp(`^.{0,19}$`))))
		})

		It("takes the panel away when asked", func() {
			out.Reset()
			view.SetPanel(false)
			Expect(out.String()).To(Equal("\r\x1b[6A\x1b[J"))
		})
	})
})
