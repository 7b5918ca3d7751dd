package page_test

import (
	"fmt"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
)

// drain starts a node's update in the worker pool.
func drain(s *scenario.Scenario, node string) *scenario.Scenario {
	return s.EditNode(node, func(n *recording.Node) {
		n.Cordoned, n.Draining, n.ConfigState = true, true, "Working"
		n.CurrentConfig, n.DesiredConfig = "rendered-worker-old", "rendered-worker-new"
	})
}

// largePool updates 250 workers, ten at a time. Each drains for 1m and is down for
// 3m, but for node-137, which is down for 20m.
func largePool() *judge.Judgement {
	name := func(i int) string { return fmt.Sprintf("node-%03d", i) }
	s := scenario.New("etcd", "machine-config")
	for i := range 250 {
		s.AddNode(name(i)).NodeReady(name(i), true)
		s.EditNode(name(i), func(n *recording.Node) {
			n.CurrentConfig, n.DesiredConfig = "rendered-worker-old", "rendered-worker-old"
		})
	}
	s.At("10m").StartUpgrade("4.21.1").At("15m").Done("etcd").WaitOn("machine-config").PoolUpdated("worker", false)
	for wave := range 25 {
		s.At(fmt.Sprint(20+5*wave, "m"))
		for i := 10 * wave; i < 10*wave+10; i++ {
			drain(s, name(i))
		}
		s.At(fmt.Sprint(21+5*wave, "m"))
		for i := 10 * wave; i < 10*wave+10; i++ {
			down := "3m"
			if i == 137 {
				down = "20m"
			}
			s.Reboot(name(i), down)
		}
	}
	return judged(s.At("145m").FinishUpgrade().PoolUpdated("worker", true).At("3h").RecordingFrom("9m"))
}

var _ = Describe("a pool of 250 nodes", func() {
	const nodes = ".lane.node .text"
	pool := inLane("Pool worker", ".name")
	var t *tab
	BeforeEach(func() { t = open(render(largePool())) })

	It("is one lane, which opens into its nodes with their drains and downtime", func() {
		Expect(t.texts(nodes)).To(BeEmpty())
		Expect(t.text(pool)).To(ContainSubstring("250 updated"))
		Expect(t.text(inLane("Pool worker", ".usage"))).To(Equal("2h4m"))
		t.click(pool)
		Expect(t.texts(nodes)).To(HaveLen(250))
		t.click(".node" + inLane("node-137", ".name"))
		Expect(t.texts("#details .note")).To(Equal([]string{
			"Node node-137 was updated at 11:25:00Z for 21m",
			"Node node-137 was drained at 11:25:00Z for 1m",
			"Node node-137 was down at 11:26:00Z for 20m",
		}))
		minute := t.box(".ticks").Width / 171
		Expect(t.box(".node" + inLane("node-137", ".down")).Width).To(BeNumerically("~", 20*minute, 1))
	})

	It("keeps the axis and the pool in sight among its nodes", func() {
		t.click(pool)
		t.box(inLane("node-200", ".name"))
		Expect(t.inSight("#head [data-view=zoom-in]")).To(BeTrue())
		Expect(t.inSight(pool)).To(BeTrue())
	})

	It("puts the slowest node first", func() {
		t.click("#sort")
		t.click(pool)
		Expect(t.texts(nodes)[:2]).To(Equal([]string{"node-137", "node-000"}))
	})

	It("finds a node by name, on a phone too", func() {
		t.do(chromedp.EmulateViewport(380, 700))
		t.click("#filter")
		t.press("node-137")
		Expect(t.texts(nodes)).To(Equal([]string{"node-137"}))
		Expect(t.text(".node" + inLane("node-137", ".usage"))).To(Equal("21m"))
	})

	It("has its operators' turns, though the time limit does not hold at that size", func() {
		Expect(t.text(inLane("etcd", ".usage"))).To(Equal("≤ 5m"))
	})
})

var _ = It("draws a node that was away without an update in its pool", func() {
	s := scenario.New("etcd").EditNode("worker-1", func(n *recording.Node) {
		n.CurrentConfig, n.DesiredConfig = "rendered-infra-a", "rendered-infra-a"
	})
	s.At("2m").NodeReady("worker-1", false).At("5m").NodeReady("worker-1", true).At("9m")
	t := open(render(judged(s.RecordingFrom("1m"))))
	t.click(inLane("Pool infra", ".not-ready"))
	Expect(t.text("#details .note")).To(Equal("Node worker-1 was not Ready at 10:02:00Z for 3m"))
})

var _ = It("labels a node without its domain, unless that tells it from another", func() {
	s := scenario.New("etcd")
	names := []string{"10.0.0.7", "ip-10-0-1-5.us-east-2.compute.internal", "n.rack1.example", "n.rack2.example"}
	for _, name := range names {
		s.AddNode(name).NodeReady(name, true)
	}
	for _, name := range names {
		s.At("2m").Reboot(name, "1m")
	}
	t := open(render(judged(s.At("9m").RecordingFrom("1m"))))
	t.click(".lane.pool .name")
	Expect(t.texts(".lane.node .text")).To(ConsistOf("10.0.0.7", "ip-10-0-1-5", "n.rack1.example", "n.rack2.example"))
})
