package files_test

import (
	"fmt"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// sampleJob is what every sample of openshift-tests' output shows.
var sampleJob = []string{
	"0s initial version Completed(4.20.8)",
	"0s changed version Partial(4.21.1) Completed(4.20.8)",
	"0s initial console 4.20.8",
	"0s initial etcd 4.20.8",
	"30s changed etcd 4.20.8",
	"1m0s changed etcd Degraded=True 4.20.8",
	"1m12s changed etcd Degraded=False 4.20.8",
	"5m0s changed etcd Degraded=False 4.21.1",
	"6m40s changed console Available=False 4.20.8",
	"6m42s changed console Available=True 4.20.8",
	"7m0s changed console Available=True 4.21.1",
	"10m0s changed version Completed(4.21.1) Completed(4.20.8)",
	"15m0s heartbeat",
}

// eventLog makes lines like "5m etcd created" into event lines that a CI system dated.
func eventLog(lines ...string) string {
	var b strings.Builder
	for _, line := range lines {
		words := strings.SplitN(line, " ", 3)
		at, locator := epoch.Add(must(time.ParseDuration(words[0]))), words[1]
		switch {
		case locator == "version":
			locator = "clusterversion/version"
		case !strings.Contains(locator, "/"):
			locator = "clusteroperator/" + locator
		}
		fmt.Fprintf(&b, "%s %s W %s %s\n", at.Format(time.RFC3339), at.Format("Jan 02 15:04:05.000"), locator, words[2])
	}
	return b.String()
}

const (
	begins  = "version changed Progressing to True: Working towards 4.21.1: 1 of 900 done"
	updated = " versions: operator 4.20.8 -> 4.21.1"
	down    = " condition/Available reason/Down status/False"
	up      = " condition/Available reason/AsExpected status/True"
	later   = "pod/x reason/Created"
)

// spans makes an interval file of etcd's outages, each given as its reason, start and end.
func spans(outages ...[3]string) string {
	var items []string
	for _, o := range outages {
		items = append(items, fmt.Sprintf(`{"level":"Error","source":"OperatorState",`+
			`"locator":{"keys":{"clusteroperator":"etcd"}},`+
			`"message":{"reason":%q,"annotations":{"condition":"Available","status":"False"}},`+
			`"from":"2026-03-02T%sZ","to":"2026-03-02T%sZ"}`, o[0], o[1], o[2]))
	}
	return `{"items":[` + strings.Join(items, ",") + "]}"
}

var _ = Describe("openshift-tests' output", func() {
	DescribeTable("tells the same story in every format", func(name string) {
		content := sample(name)
		if name == "events.txt" {
			content = "2026-03-02T11:00:00Z\n" + content
		}
		Expect(story(pipe(content))).To(Equal(sampleJob))
		r := judged(pipe(content))
		Expect(failures(r)).To(ConsistOf("available console", "degraded etcd"))
		Expect(r.Cases).To(ContainElement(HaveField("Findings", ConsistOf(And(
			HaveField("Reasons", ConsistOf("Members_Down", "Quorum_Lost")),
			HaveField("Message", ContainSubstring(`member "a" is down`)))))))
	},
		Entry(nil, "events.txt"), Entry(nil, "build-log.txt"),
		Entry(nil, "e2e-events-old.json"), Entry(nil, "e2e-events-middle.json"), Entry(nil, "e2e-events-current.json"))

	It("keeps an outage and its end within one timestamp, if the log begins between them", func() {
		log := eventLog("0s etcd"+up, "1s dns"+up, "0s etcd"+down, "0s etcd"+up)
		Expect(strings.Join(story(pipe(log)), "; ")).To(HaveSuffix(
			"0s changed etcd Available=False; 0s changed etcd Available=True; 1s changed dns Available=True; 1s heartbeat"))
	})

	It("keeps a flip and its undoing within one timestamp, however often and partly they are printed", func() {
		pass := []string{"0s etcd" + down, "0s etcd" + up, "1s dns" + up}
		parted := eventLog(pass[0], pass[2], pass[1])
		Expect(story(pipe(parted + eventLog(pass[1:]...) + eventLog(pass...) + eventLog(pass[0])))).To(HaveExactElements(
			"0s initial version Completed()", "0s initial dns", "0s initial etcd",
			"0s changed etcd Available=False", "0s changed etcd Available=True",
			"1s changed dns Available=True", "1s heartbeat"))
	})

	It("has no initial state for an operator that it saw created", func() {
		log := eventLog("0s "+begins, "1m olm created", "1m olm"+down, "2m olm"+up, "3m olm deleted")
		Expect(story(pipe(log))[2:]).To(HaveExactElements(
			"1m0s changed olm", "1m0s changed olm Available=False", "2m0s changed olm Available=True",
			"3m0s deleted olm Available=True", "3m0s heartbeat"))
	})

	DescribeTable("reads a condition", func(words, reason, message string) {
		Expect(must(pipe(eventLog("0s etcd " + words))).Events).To(ContainElement(HaveField("Operator", And(Not(BeNil()),
			HaveField("Degraded", recording.Condition{
				Status: recording.True, Reason: reason, Message: message, Since: epoch,
			})))))
	},
		Entry("with no reason", "condition/Degraded status/True deployment/x is down", "", "deployment/x is down"),
		Entry("copied from a browser", "condition/Degraded\u00a0status/True\u00a0why", "", "why"),
		Entry("with spaces in its reason", "condition/Degraded reason/Sync failed status/True why", "Sync failed", "why"),
		Entry("in the oldest wording", "changed Degraded to True: A_B::C: why", "A_B::C", "why"),
		Entry("that restates itself", "condition/Degraded reason/A status/True changed to Degraded=True: A: why", "A", "why"),
	)

	DescribeTable("leaves out an event that is cut off, and says so", func(torn string) {
		whole := eventLog("0s "+begins, "1m etcd"+updated)
		log := whole + strings.TrimSpace(eventLog(torn))
		Expect(story(pipe(log))[:4]).To(Equal(story(pipe(whole))[:4]))
		Expect(story(pipe(log))).To(HaveLen(5))
		Expect(notes(pipe(log))).To(ContainSubstring("1 event, the first being line 3"))
	},
		Entry(nil, "2m dns condition/Available reason/AsExpected status/Tr"),
		Entry(nil, "2m dns versions: operator 4.20.8 -> 4.2"),
	)

	It("judges an interval file that is cut off only as far as it is whole", func() {
		content := upTo("AsExpected", sample("e2e-events-current.json"))
		Expect(story(pipe(content))[2:]).To(HaveExactElements(
			"0s initial etcd", "30s changed etcd", "1m0s changed etcd Degraded=True", "1m0s heartbeat"))
		Expect(notes(pipe(content))).To(ContainSubstring("is cut off at 10:01:00Z"))
	})

	Describe("spans", func() {
		It("give onsets and recoveries", func() {
			Expect(story(load("testdata/e2e-timelines.json"))[3:]).To(HaveExactElements(
				"1m0s changed etcd Degraded=True", "1m12s changed etcd Degraded=False",
				"6m40s changed console Available=False", "6m42s changed console Available=True", "15m0s heartbeat"))
		})

		It("have no onset where origin invented it, and no recovery where the monitor stopped", func() {
			outages := spans([3]string{"Unknown", "10:00:00", "10:05:00"}, [3]string{"Down", "10:08:00", "10:30:00"})
			Expect(story(pipe(outages))[2:]).To(HaveExactElements(
				"5m0s changed etcd Available=True", "8m0s changed etcd Available=False", "30m0s heartbeat"))
		})

		It("are read from text too", func() {
			Expect(story(pipe("[2026-03-02 12:00:00] Mar 02 10:01:06.710 - 178s  E clusteroperator/etcd" + down))[2:]).
				To(HaveExactElements("1m6s changed etcd Available=False", "4m4s changed etcd Available=True", "4m4s heartbeat"))
		})
	})

	Describe("the year", func() {
		const newYear = "Jan 01 00:01:00.000 W clusteroperator/etcd" + up + "\n" +
			"Dec 31 23:59:00.000 E clusteroperator/etcd" + down + "\n"
		DescribeTable("is worked out across New Year", func(log string, saved time.Time, note string) {
			path := save("log", log)
			Expect(os.Chtimes(path, saved, saved)).To(Succeed())
			r := judged(load(path))
			Expect(r.From).To(Equal(time.Date(2023, 12, 31, 23, 59, 0, 0, time.UTC)))
			Expect(r.To.Sub(r.From)).To(Equal(2 * time.Minute))
			Expect(notes(load(path))).To(MatchRegexp(note))
		},
			Entry("from when it was printed", `time="2024-01-01T02:00:00Z" msg=x`+"\n"+newYear, epoch, "^$"),
			Entry("from when it was saved", newYear, time.Date(2024, 11, 1, 0, 0, 0, 0, time.UTC),
				"2023 is assumed, from when it was saved"),
		)

		It("is a leap year for 29 February", func() {
			path := save("log", "Feb 29 10:00:00.000 E clusteroperator/etcd"+down+"\n")
			Expect(os.Chtimes(path, epoch, epoch)).To(Succeed())
			Expect(judged(load(path)).From).To(Equal(time.Date(2024, 2, 29, 10, 0, 0, 0, time.UTC)))
		})
	})

	DescribeTable("ClusterVersion's history", func(first, last string, lines ...string) {
		var states []string
		for _, line := range story(pipe(eventLog(lines...))) {
			if _, history, ok := strings.Cut(line, " version "); ok {
				states = append(states, history)
			}
		}
		Expect([]string{states[0], states[len(states)-1]}).To(Equal([]string{first, last}))
	},
		Entry("follows a new target", "Completed()", "Completed(4.21.2) Partial(4.21.1) Completed()",
			"0s "+begins, "5m version cluster upgrading to 4.21.2 without completing 4.21.1",
			"9m version cluster reached 4.21.2",
			"9m version changed Progressing to False: Cluster version is 4.21.2"),
		Entry("may be rolled back at once", "Completed()", "Completed(4.20.8) Partial(4.21.1) Completed()",
			"0s "+begins, "20s version cluster upgrading to 4.20.8 without completing 4.21.1",
			"40s version cluster reached 4.20.8"),
		Entry("learns the target of an upgrade by image", "Completed(4.20.8)", "Partial(4.21.1) Completed(4.20.8)",
			"0s version changed Progressing to True: Working towards registry.example/release@sha256:12: downloading update",
			"1m etcd"+updated),
		Entry("begins at an unknown time if only its end is logged", "Completed()", "Completed(4.21.1) Completed()",
			"0s etcd"+down, "5m version changed Progressing to False: Cluster version is 4.21.1"),
		Entry("begins by then if operators move", "Completed(4.20.8)", "Partial(4.21.1) Completed(4.20.8)",
			"0s etcd"+updated, "1m dns"+updated),
		Entry("ignores an add-on's own versions", "Completed()", "Completed()", "0s aro versions: operator 1.2.3 -> 1.2.4"),
		Entry("falls back on the upgrade test's events", "Completed()", "Completed(4.21.1) Completed()",
			"0s clusterversion/cluster reason/UpgradeStarted version/4.21.1 image/x",
			"9m clusterversion/cluster reason/UpgradeComplete version/4.21.1 image/x"),
	)

	DescribeTable("time-limit", func(want []string, lines ...string) {
		Expect(failures(judged(pipe(eventLog(append([]string{"0s " + begins}, lines...)...))))).To(ConsistOf(want))
	},
		Entry("fails a machine-config that is unfinished after 90 minutes", []string{"time-limit machine-config"},
			"5m etcd"+updated, "10m machine-config condition/Progressing status/True Working towards 4.21.1", "101m "+later),
		Entry("does not fail it sooner", nil,
			"5m etcd"+updated, "10m machine-config condition/Progressing status/True Working towards 4.21.1", "99m "+later),
		Entry("does not fail those queued behind a stalled operator", []string{"time-limit etcd"},
			"1m etcd versions: raw-internal 4.20.8 -> 4.21.1", "2m network condition/Progressing status/True Deploying",
			"3m machine-config condition/Upgradeable status/False", "200m "+later),
		Entry("fails an operator that only the cluster-version operator names", []string{"time-limit storage"},
			"40m version condition/Failing reason/SlowClusterOperator status/Unknown "+
				"changed to Failing=Unknown: SlowClusterOperator: "+
				"waiting on storage over 30 minutes which is longer than expected"),
	)

	Describe("nodes", func() {
		const isReady = " reason/Ready roles/worker node is ready"
		const notReady = " reason/NotReady roles/worker node is not ready"

		It("are initial in the monitor's first list, and created after it", func() {
			log := eventLog("0s node/a"+isReady, "0s node/b"+isReady, "1m "+begins,
				"2m node/a"+notReady, "5m node/c"+notReady, "6m node/c"+isReady,
				"6m dns condition/Progressing status/True")
			Expect(story(pipe(log))).To(ContainElements(
				"0s initial a Ready=True", "2m0s changed a Ready=False", "5m0s changed c Ready=False"))
			Expect(judged(pipe(log)).Cluster.Nodes).To(Equal(3))
		})

		It("are left out without that list, so that one reboot is no cluster of one", func() {
			Expect(judged(pipe(eventLog("0s node/a"+isReady, "1m etcd"+down, "9m node/b"+notReady))).Cluster.Nodes).To(BeZero())
		})
	})

	Describe("nodes' updates and UpgradeComplete", func() {
		const config = "rendered-master-1a"
		// Each is a locator and a message for the start and end of an update, and for UpgradeComplete.
		oldest := [3][2]string{
			{"node/a", "reason/MachineConfigChange config/" + config + " roles/master config change requested"},
			{"node/a", "reason/MachineConfigReached config/" + config + " roles/master reached desired config"},
			{"ns/openshift-cluster-version clusterversion/cluster", "reason/UpgradeComplete version/4.21.1 image/x"},
		}
		sorted := [3][2]string{
			{"node/a", "config/" + config + " reason/MachineConfigChange roles/master config change requested"},
			{"node/a", "config/" + config + " reason/MachineConfigReached roles/master reached desired config"},
			{"namespace/openshift-cluster-version clusterversion/cluster hmsg/1f",
				"firstTimestamp/0001-01-01T00:00:00Z reason/UpgradeComplete version/4.21.1 image/x"},
		}
		structured := func(locator, message string) (items [3]string) {
			for i, reason := range []string{"MachineConfigChange", "MachineConfigReached"} {
				items[i] = fmt.Sprintf(`"source":"NodeMonitor",%q:{"keys":{"node":"a"}},`+
					`%q:{"reason":%q,"annotations":{"config":%q,"roles":"master"}}`, locator, message, reason, config)
			}
			items[2] = fmt.Sprintf(`"source":"KubeEvent",%q:{"keys":{"clusterversion":"cluster","hmsg":"1f"}},`+
				`%q:{"reason":"UpgradeComplete","humanMessage":"version/4.21.1 image/x"}`, locator, message)
			return items
		}
		flat := func(events [3][2]string) (items [3]string) {
			for i, e := range events {
				items[i] = fmt.Sprintf(`"locator":%q,"message":%q`, e[0], e[1])
			}
			return items
		}
		intervals := func(items [3]string) string {
			for i, item := range items {
				items[i] = fmt.Sprintf(`{"level":"Info","locator":"",%s,"from":"2026-03-02T10:0%d:00Z"}`, item, i+1)
			}
			return `{"items":[` + strings.Join(items[:], ",") + "]}"
		}
		lines := func(events [3][2]string) (log string) {
			for i, e := range events {
				log += eventLog(fmt.Sprintf("%dm %s %s", i+1, e[0], e[1]))
			}
			return log
		}
		working := recording.Node{
			Meta: recording.Meta{Name: "a"}, ControlPlane: true, ConfigState: "Working", DesiredConfig: config,
		}
		done := working
		done.ConfigState, done.CurrentConfig = "Done", config

		DescribeTable("are read, and are partial with no list of nodes", func(content string) {
			Expect(must(pipe(content)).Events).To(ContainElements(
				recording.Event{Time: epoch.Add(time.Minute), Type: recording.Initial, Node: &working},
				recording.Event{Time: epoch.Add(2 * time.Minute), Type: recording.Changed, Node: &done},
				recording.Event{Time: epoch.Add(3 * time.Minute), Type: recording.PoolsUpdatedEvent},
				partial(recording.KindNode)))
		},
			Entry("from the oldest lines", lines(oldest)),
			Entry("from lines with sorted annotations", lines(sorted)),
			Entry("from old intervals", intervals(flat(oldest))),
			Entry("from middle intervals", intervals(structured("tempStructuredLocator", "tempStructuredMessage"))),
			Entry("from current intervals", intervals(structured("locator", "message"))),
		)

		It("are changes of the nodes that were listed", func() {
			const isReady = " reason/Ready roles/master node is ready"
			rec := must(pipe(eventLog("0s node/a"+isReady, "0s node/b"+isReady) + lines(sorted)))
			Expect(story(rec, nil)).To(ContainElements(
				"0s initial a Ready=True", "1m0s changed a Ready=True", "2m0s changed a Ready=True"))
			Expect(rec.Events).NotTo(ContainElement(partial(recording.KindNode)))
		})
	})

	It("takes the cluster's shape from a build log's job type, and says so", func() {
		log := sample("build-log.txt") + `msg="searching for bestMatch for ` +
			`{Release:4.21 FromRelease: Platform:aws Architecture:amd64 Network:ovn Topology:single}"` + "\n"
		Expect(judged(pipe(log)).Cluster).To(And(HaveField("Topology", "SingleReplica"), HaveField("Platform", "AWS")))
		Expect(notes(pipe(log))).To(ContainSubstring("job type gives the topology"))
	})
})
