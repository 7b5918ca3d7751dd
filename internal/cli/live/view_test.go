package live

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/events"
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
	var stream *events.Stream
	var s *scenario.Scenario
	var now time.Time

	BeforeEach(func() {
		out.Reset()
		view, stream = New(&out), events.Open(events.Options{})
		view.now = func() time.Time { return now }
		s = scenario.New("config-operator", "etcd", "dns")
		s.At("1m").StartUpgrade("4.20.9").Done("config-operator").WaitOn("etcd")
	})

	// show returns what the view writes at that time.
	show := func(at string) string {
		out.Reset()
		now = scenario.Time(at)
		j := judge.Judge{Policy: rules.DefaultPolicy()}
		judged := j.Evaluate(s.At(at).Recording())
		view.Show(judged, stream.Observe(judged), "the upgrade")
		return out.String()
	}

	It("writes plain lines, each piece of news once, and a heartbeat", func() {
		view.SetPanel(true)
		Expect(show("1m")).To(Equal("10:01:00Z upgrade 4.20.8 to 4.20.9 began at 10:01:00Z\n" +
			"10:01:00Z waiting for the upgrade\n"))
		s.Blip("dns", scenario.Degraded, "Slow\x1b[2J", "20s")
		Expect(show("1m10s")).To(Equal(
			`10:01:10Z violation dns [degraded] Degraded=True (Slow\x1b[2J) at 10:01:00Z, still open` + "\n"))
		Expect(show("1m15s")).To(BeEmpty())
		Expect(show("1m30s")).To(HavePrefix("10:01:30Z ended dns [degraded]"))
		Expect(show("16m")).To(MatchRegexp("^10:16:00Z still waiting for the upgrade; 1 of 3 operators done; " +
			"etcd has used 15m of 30m; should finish about 10:[^;]*; 1 failing, 0 excused, 0 informing; connected\n$"))
	})

	It("does not cry violation at a new operator until it is overdue", func() {
		s.CreateOperator("olm")
		Expect(show("2m")).NotTo(ContainSubstring("olm"))
		Expect(show("32m")).To(ContainSubstring("violation olm [available]"))
	})

	// blockDrain leaves the workers' second drain stuck on a budget from 10m on.
	blockDrain := func() {
		s.At("5m").EditPool("worker", func(p *recording.Pool) { p.Machines, p.UpdatedMachines = new(4), 2 })
		s.PoolUpdated("worker", false).FinishUpgrade()
		s.At("10m").Drain("worker-2").At("11m").Add(recording.Event{Type: recording.DrainEvent, Drain: &recording.Drain{
			Node: "worker-2", Pods: []recording.DrainPod{{Namespace: "shop", Name: "ledger-0", Budgets: []recording.Budget{
				{Namespace: "shop", Name: "ledger", Expected: 2, Healthy: 2, Desired: 2},
			}}},
		}})
	}

	It("tells of an obstacle once, in each heartbeat, and when it clears", func() {
		show("1m")
		blockDrain()
		Expect(show("13m")).To(And(
			ContainSubstring("obstacle budget shop/ledger refuses the eviction of pod shop/ledger-0 from node worker-2"),
			ContainSubstring("pool worker 2 of 4, draining worker-2 for 3m; "+
				"in the way: budget shop/ledger, pod shop/ledger-0, node worker-2;"),
		))
		Expect(show("13m10s")).To(BeEmpty())
		s.Reboot("worker-2", "2m")
		Expect(show("13m11s")).To(HavePrefix("10:13:11Z cleared budget shop/ledger, after 3m11s\n"))
	})

	It("only warns of what the upgrade is not waiting for, until it is", func() {
		show("1m")
		s.NodeReady("worker-1", false)
		Expect(show("3m")).To(And(
			MatchRegexp(`warning node worker-1 is not Ready.* \(the upgrade is not waiting for this\)\n`),
			ContainSubstring("; also wrong: node worker-1;"), Not(ContainSubstring("in the way")),
		))
		Expect(show("3m1s")).To(BeEmpty())
		s.Done("etcd")
		Expect(show("3m2s")).To(And(HavePrefix("10:03:02Z obstacle node worker-1 is"), Not(ContainSubstring("cleared"))))
		s.NodeReady("worker-1", true)
		Expect(show("3m3s")).To(HavePrefix("10:03:03Z cleared node worker-1"))
	})

	It("says once that an operator has cleared, however much was wrong with it", func() {
		s = scenario.New("etcd").Flip("etcd", scenario.Degraded, "A").Flip("etcd", scenario.Available, "B").At("1m")
		j := judge.Judge{Policy: rules.DefaultPolicy()}
		view.Tell(stream.Preflight(j.Evaluate(s.Recording())))
		s.Recover("etcd", scenario.Degraded).Recover("etcd", scenario.Available)
		Expect(strings.Count(show("1m1s"), "cleared operator etcd")).To(Equal(1))
	})

	It("tells what has cleared, and only that, in the moment that the upgrade finishes", func() {
		s.Done("etcd").NodeReady("worker-0", false).NodeReady("worker-1", false)
		Expect(show("3m")).
			To(And(ContainSubstring("obstacle node worker-0"), ContainSubstring("obstacle node worker-1")))
		s.NodeReady("worker-0", true).FinishUpgrade()
		Expect(show("3m1s")).To(And(ContainSubstring("cleared node worker-0"), Not(ContainSubstring("worker-1"))))
	})

	It("warns once of what is in the way of an upgrade, and does not call it cleared when that begins", func() {
		s = scenario.New("etcd").SetType("etcd", "Upgradeable", recording.False, "Backup", "none was taken").At("1m")
		j := judge.Judge{Policy: rules.DefaultPolicy()}
		view.Tell(stream.Preflight(j.Evaluate(s.Recording())))
		Expect(out.String()).To(ContainSubstring("warning operator etcd has Upgradeable=False"))
		Expect(show("1m1s")).NotTo(ContainSubstring("etcd"))
		s.StartUpgrade("4.20.9")
		Expect(show("1m2s")).NotTo(ContainSubstring("cleared"))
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
			Expect(show("16m")).To(And(HavePrefix("\r\x1b[7A\x1b[J"), HaveSuffix(`
Upgrade     4.20.8 to 4.20.9, 15m so far; 1 of 3 operators done
Waiting for the upgrade
Operators   etcd [##########..........] 15m of 30m
Violations  1 failing, 0 excused, 0 informing: dns [degraded]
Connection  retrying; Nodes not seen since 10:15:00Z: connection refused
`)))
		})

		It("says at most, and fills the bar only with what was seen, after a late start", func() {
			j := judge.Judge{Policy: rules.DefaultPolicy()}
			view.Show(j.Evaluate(s.At("46m").RecordingFrom("43m")), nil, "the upgrade")
			Expect(out.String()).To(ContainSubstring("etcd [##..................] at least 3m, at most 45m (limit 30m)\n"))
		})

		It("shows the pools and the obstacles, and breaks lines between words", func() {
			columns = 60
			blockDrain()
			Expect(show("13m")).To(ContainSubstring(`
Pools       worker 2 of 4, draining worker-2 for 3m
In the way  budget shop/ledger refuses the eviction of pod
              shop/ledger-0 from node worker-2: it wants 2
              of 2 pods up
`))
		})

		It("sets apart what the upgrade is not waiting for", func() {
			s.NodeReady("worker-1", false)
			Expect(show("2m")).
				To(And(ContainSubstring("\nAlso wrong  node worker-1 is"), Not(ContainSubstring("In the way"))))
		})

		It("shows as many operators as the height allows, and never overflows", func() {
			var names []string
			for i := range 30 {
				names = append(names, fmt.Sprint("operator-", i))
			}
			s = scenario.New(names...).At("1m").StartUpgrade("4.20.9").WaitOn(names...)
			rows = 50
			Expect(strings.Count(show("2m"), "of 30m")).To(Equal(30))
			rows = 24
			Expect(show("2m")).To(
				And(ContainSubstring("Upgrade "), ContainSubstring("and 18 more"), ContainSubstring("Connection ")))
			for height := range 40 {
				columns, rows = 2+3*height, height
				_, panel, _ := strings.Cut(show("2m"), "\n")
				Expect(strings.Count(panel, "\n")).To(BeNumerically("<", max(rows-1, 1)))
				Expect(strings.Split(panel, "\n")).To(HaveEach(MatchRegexp(`^.{0,%d}$`, columns-1)))
			}
		})

		It("fits a small one", func() {
			columns, rows = 20, 4
			lines := strings.Split(strings.TrimSuffix(strings.TrimPrefix(show("2m"), "\r\x1b[7A\x1b[J"), "\n"), "\n")
			Expect(lines).To(And(HaveLen(3), HaveEach(MatchRegexp(`^.{0,19}$`))))
		})

		It("takes the panel away when asked", func() {
			out.Reset()
			view.SetPanel(false)
			Expect(out.String()).To(Equal("\r\x1b[7A\x1b[J"))
		})
	})
})
