package page_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/page"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func TestPage(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "Page", Label("browser"))
}

func judged(rec *recording.Recording) *judge.Judgement {
	j := judge.Judge{Policy: rules.DefaultPolicy()}
	return j.Evaluate(rec)
}

func render(j *judge.Judgement) string {
	GinkgoHelper()
	var b strings.Builder
	Expect(page.Write(&b, j)).To(Succeed())
	return b.String()
}

func trace(name string) *judge.Judgement {
	GinkgoHelper()
	rec, err := files.Load([]string{filepath.Join("../../../testdata/traces", name, "watch.jsonl.gz")}, nil)
	Expect(err).NotTo(HaveOccurred())
	return judged(rec)
}

const ingressBug = "https://bugs.example.com/browse/BUG-7?a=1&copy=2"

// threeHours is an upgrade with one of everything. The console is unavailable
// for one second while a node reboots, and ingress's outage is excused.
func threeHours() *judge.Judgement {
	GinkgoHelper()
	s := scenario.New("machine-config", "dns", "ingress", "console", "etcd")
	s.At("1m").StartUpgrade("4.21.1").WaitOn("etcd").Blip("etcd", scenario.Progressing, "RollingOut", "11m")
	s.At("12m").Done("etcd").WaitOn("console", "ingress")
	s.At("15m").Blip("ingress", scenario.Available, "IngressUnavailable", "40s")
	s.At("30m").Done("console", "ingress").WaitOn("dns").Blip("dns", scenario.Progressing, "RollingOut", "40m")
	s.At("70m").Done("dns").WaitOn("machine-config").PoolUpdated("worker", false)
	s.Blip("machine-config", scenario.Progressing, "RollingOut", "80m")
	drain(s.At("87m"), "worker-1").At("89m").Reboot("worker-1", "4m")
	s.At("90m").Blip("console", scenario.Available, "RouteHealth", "1s")
	s.At("110m").Add(gap(recording.KindOperator, "108m", recording.Walked))
	s.At("150m").FinishUpgrade().PoolUpdated("worker", true)
	s.At("165m").AddNode("worker-3")
	s.At("168m").NodeReady("worker-3", true)
	s.At("3h")

	path := filepath.Join(GinkgoT().TempDir(), "exceptions.yaml")
	Expect(os.WriteFile(path, []byte(`exceptions:
  - {id: ingress-unavailable, rule: available, operator: ingress, reasons: [IngressUnavailable], `+
		`note: Routers restart., bug: "`+ingressBug+`"}
`), 0o600)).To(Succeed())
	list, err := exceptions.Load(exceptions.Options{Paths: []string{path}, NoBuiltin: true})
	Expect(err).NotTo(HaveOccurred())
	j := judge.Judge{Policy: rules.DefaultPolicy(), Exceptions: list}
	return j.Evaluate(s.Recording())
}

func gap(kind recording.Kind, from string, closure recording.Closure) recording.Event {
	return recording.Event{Type: recording.GapEvent, Gap: &recording.Gap{
		Kind: kind, From: scenario.Time(from), Cause: "connection refused", Closure: closure,
	}}
}

// hugePage is of a run with over 100,000 events: 30 operators that flap with
// messages of 16 KB, 2,500 nodes that reboot, and one outage of a second.
var hugePage = sync.OnceValue(func() string {
	var flappers []string
	for i := range 30 {
		flappers = append(flappers, fmt.Sprintf("flapper-%02d", i))
	}
	s := scenario.New(append(flappers, "quiet")...)
	for i := range 2500 {
		s.AddNode(fmt.Sprint("node-", i)).NodeReady(fmt.Sprint("node-", i), true)
	}
	message := strings.Repeat("a <long> & \"quoted\" message ", 600)
	s.At("1m").StartUpgrade("4.21.1")
	for i := range 2500 {
		s.At(fmt.Sprint(120+4*i, "s")).Reboot(fmt.Sprint("node-", i), "1m")
		if i == 1250 {
			s.Blip("quiet", scenario.Available, "Once", "1s")
		}
		for k, name := range flappers {
			flap(s, name, scenario.Progressing, i%2 == 0, message[i:])
			if k%2 == 0 {
				flap(s, name, scenario.Condition(i/2%2), i%2 == 0, message)
			}
		}
	}
	rec := s.At("175m").FinishUpgrade().At("3h").Recording()
	Expect(len(rec.Events)).To(BeNumerically(">", 100_000))
	return render(judged(rec))
})

func flap(s *scenario.Scenario, name string, c scenario.Condition, on bool, message string) {
	switch {
	case !on:
		s.Recover(name, c)
	case c == scenario.Available:
		s.Set(name, c, recording.False, "Flap", message)
	default:
		s.Set(name, c, recording.True, "Flap", message)
	}
}
