package cli_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"gopkg.in/yaml.v3"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/glob"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
)

// randomTrouble is one or two hops, perhaps unfinished, in which anything may happen.
func randomTrouble(random *rand.Rand) *recording.Recording {
	operators := []string{"etcd", "console", "dns", "machine-config"}
	reasons := []string{
		"A", "B::A", "", "::", "RouteHealth_FailedGet::C", "*", "a, b", `[\`, "x\n\x1b[2J\u202e", "null", "^a.*$",
	}
	s := scenario.New(operators...)
	trouble := func() {
		operator, condition := operators[random.IntN(len(operators))], scenario.Condition(random.IntN(3))
		reason := reasons[random.IntN(len(reasons))]
		switch random.IntN(8) {
		case 0:
			s.Flip(operator, condition, reason)
		case 1:
			node := fmt.Sprint("worker-", random.Uint32())
			s.AddNode(node).NodeReady(node, true).Blip(operator, scenario.Progressing, reason, "9s")
		case 2:
			s.EditOperator(operator, func(o *recording.Operator) { o.Degraded = recording.Condition{} })
		case 3:
			s.Done(operator)
		default:
			s.Blip(operator, condition, reason, fmt.Sprint(1+random.IntN(900_000), "ms"))
		}
	}
	minute := 0
	wait := func() { minute += 1 + random.IntN(12); s.At(fmt.Sprint(minute, "m")) }
	trouble()
	for _, version := range []string{"4.21.1", "4.22.0"}[:1+random.IntN(2)] {
		wait()
		s.StartUpgrade(version)
		for range random.IntN(12) {
			wait()
			trouble()
		}
		if random.IntN(5) > 0 {
			s.FinishUpgrade()
		}
	}
	wait()
	return s.Recording()
}

var _ = Describe("exceptions suggest", func() {
	const (
		bug        = "https://example.com/browse/BUG-1"
		violations = "../../testdata/traces/violations/watch.jsonl.gz"
	)
	suggest := func(args ...string) invocation {
		GinkgoHelper()
		return succeeding(append([]string{"exceptions", "suggest", "--bug", bug}, args...)...)
	}
	drafts := func(args ...string) []exceptionlist.Written {
		GinkgoHelper()
		var document exceptionlist.Document
		Expect(yaml.Unmarshal([]byte(suggest(args...).Stdout), &document)).To(Succeed())
		return document.Exceptions
	}
	checkAgain := func(suggested invocation, args ...string) invocation {
		return invoke(append([]string{"check", "--exceptions", savedList(suggested.Stdout)}, args...)...)
	}

	DescribeTable("makes the violations trace pass",
		func(flags ...string) {
			args := append([]string{violations}, flags...)
			Expect(checkAgain(suggest(args...), args...)).To(
				And(HaveField("Err", BeNil()), HaveField("Stdout", ContainSubstring("excused by"))))
		},
		Entry("on top of the built-in list"),
		Entry("without it", noBuiltin),
		Entry("under other flags", noBuiltin, "--policy", "strict", "--release", "4.30", "--scope", "all"),
	)

	It("leaves no blocking failure in any run", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		allBlocking := savedList("rules: {node-reboot: blocking, announces-upgrade: blocking, " +
			"degraded-flapping: blocking, status-contract: blocking}")
		flags := [][]string{nil, {noBuiltin}, {"--policy", allBlocking}, {"--scope", "all"}}
		drafted := 0
		for i := range 100 {
			args := slices.Concat([]string{savedRecording(randomTrouble(random))}, flags[i%len(flags)])
			got := suggest(args...)
			drafted += strings.Count(got.Stdout, "- id:")
			Expect(text.Printable(got.Stdout + got.Stderr)).To(Equal(got.Stdout + got.Stderr))
			again := checkAgain(got, args...)
			if strings.Contains(got.Stderr, "stays inconclusive") {
				Expect(again.Err).To(MatchError(cli.ExitInconclusive), "%s%s", got.Stdout, again.Stdout)
			} else {
				Expect(again.Err).NotTo(HaveOccurred(), "%s%s", got.Stdout, again.Stdout)
			}
		}
		Expect(drafted).To(BeNumerically(">", 100))
	})

	It("merges the findings of a case, and prints nothing but YAML", func() {
		Expect(suggest(upgradeWith(func(s *scenario.Scenario) {
			s.At("2m").Blip("etcd", scenario.Available, "B::A", "3s").At("5m").Blip("etcd", scenario.Available, "A", "90s")
		})).Stdout).To(Equal(`---
exceptions:
  - id: etcd-available-4.21
    rule: available
    operator: etcd
    reasons: [A, B]
    releases: ["4.21"]
    during: upgrade
    maxDuration: 3m
    bug: https://example.com/browse/BUG-1
    note: Available=False was seen 2 times, for up to 1m30s.
`))
	})

	It("rests on every run that it is given, and says on how many", func() {
		short, long, quiet := etcdOutage("A", "3s"), etcdOutage("B", "4m"), folderOfRuns(2, func(int, *scenario.Scenario) {})
		saved := savedList(invoke("check", etcdOutage("A", "9s"), "--output", "json").Stdout)
		Expect(drafts(short, long, saved, quiet)).To(HaveExactElements(And(
			HaveField("Reasons", []glob.Glob{"A", "B"}), HaveField("MaxDuration", "6m"),
			HaveField("Note", "Available=False was seen 3 times in 3 runs, for up to 4m."))))
		Expect(suggest(short, long, saved, quiet, savedList("no events here")).Stderr).To(
			And(ContainSubstring("rests on 3 findings in 3 of 5 runs"), ContainSubstring("Skipped 1 input")))
		Expect(drafts(saved, "--operator", "dns")).To(BeEmpty())
	})

	It("refuses a missing path among many, and takes a quoted pattern that matches one run", func() {
		run := etcdOutage("A", "3s")
		got := invoke("exceptions", "suggest", run, etcdOutage("B", "3s"), "absent.jsonl", "--bug", "https://b.example/1")
		Expect(got.Err).To(MatchError(ContainSubstring("absent.jsonl: there is no such file")))
		Expect(drafts(filepath.Join(filepath.Dir(run), "*.jsonl"))).To(HaveLen(1))
	})

	It("counts a recording and a log of one run once", func() {
		failing := 0
		for seed := uint64(1); failing < 5; seed++ {
			run, dir := simulator.New(seed), GinkgoT().TempDir()
			if !run.Fails() {
				continue
			}
			failing++
			recorded, logged := filepath.Join(dir, "recorded"), filepath.Join(dir, "logged")
			Expect(run.Save(simulator.Recording).WriteTo(recorded)).To(Succeed())
			Expect(run.Save(simulator.Intervals).WriteTo(logged)).To(Succeed())
			Expect(suggest(recorded, logged, noBuiltin).Stderr).NotTo(ContainSubstring("of 2 runs"), "seed %d", seed)
			Expect(summedUp(recorded, logged).Skipped).To(HaveExactElements(skippedAs("logged", trend.Duplicate)))
		}
	})

	It("takes the files of one run as that run", func() {
		parts, err := filepath.Glob("../../testdata/gate-cases/whole-in-a-file-for-each-kind/*")
		Expect(err).NotTo(HaveOccurred())
		Expect(len(parts)).To(BeNumerically(">", 1))
		Expect(suggest(parts...).Stderr).To(Equal("There is no blocking finding that a new entry could excuse.\n"))
	})

	It("gives a total where the default would not do", func() {
		run := upgradeWith(func(s *scenario.Scenario) { blips(s, 8, "30s") })
		Expect(drafts(run)).To(HaveExactElements(And(HaveField("MaxDuration", "1m"), HaveField("MaxTotal", "6m"))))
		Expect(checkAgain(suggest(run), run).Err).NotTo(HaveOccurred())
	})

	It("keeps the hops of different releases apart", func() {
		Expect(drafts(twoHops())).To(HaveExactElements(
			And(HaveField("Releases", ConsistOf("4.21")), HaveField("MaxDuration", "1m")),
			And(HaveField("Releases", ConsistOf("4.22")), HaveField("MaxDuration", "8m"))))
	})

	It("makes persistent only what never cleared, and warns of it", func() {
		run := upgradeWith(func(s *scenario.Scenario) {
			s.At("2m").Blip("etcd", scenario.Available, "Blip", "3s").At("19m").Flip("etcd", scenario.Available, "Stuck")
		})
		Expect(drafts(run)).To(HaveExactElements(
			And(HaveField("Reasons", ConsistOf(glob.Glob("Blip"))), HaveField("Persistent", false)),
			And(HaveField("Reasons", ConsistOf(glob.Glob("Stuck"))), HaveField("Persistent", true))))
		Expect(suggest(run).Stderr).To(ContainSubstring("Make sure that you mean it"))
	})

	It("tells apart by their message findings with no reason and no length", func() {
		run := upgradeWith(func(s *scenario.Scenario) {
			s.At("2m").EditOperator("dns", func(o *recording.Operator) { o.Progressing = recording.Condition{} })
		})
		Expect(drafts(run, "--policy", savedList("rules: {status-contract: blocking}"))).To(HaveExactElements(
			And(HaveField("Message", MatchRegexp(`^\^.*Progressing.*\$$`)), HaveField("MaxDuration", ""))))
	})

	It("does not take a reason for a glob", func() {
		Expect(checkAgain(suggest(etcdOutage("*", "3s")), etcdOutage("Other", "3s")).Err).To(MatchError(cli.ExitFailed))
	})

	It("leaves out what is excused, takes a free id, and names the near miss", func() {
		args := []string{etcdOutage("A::B", "3s"), "--exceptions", listOf("id: etcd-available-4.21, reasons: A")}
		Expect(drafts(args...)).To(HaveExactElements(
			And(HaveField("ID", "etcd-available-4.21-2"), HaveField("Reasons", ConsistOf(glob.Glob("B"))))))
		Expect(suggest(args...).Stderr).To(ContainSubstring("Entry etcd-available-4.21 nearly matched"))
	})

	It("does not take a built-in id even when that list is dropped", func() {
		s := scenario.New("etcd").EditVersion(func(v *recording.ClusterVersion) { v.History[0].Version = "" })
		run := savedRecording(s.At("1m").Blip("etcd", scenario.Degraded, "A", "3s").At("9m").Recording())
		got := suggest(run, noBuiltin, "--scope", "all")
		Expect(got.Stdout).To(ContainSubstring("id: etcd-degraded"))
		succeeding("exceptions", "lint", "../../exceptions", savedList(got.Stdout))
		Expect(got.Stderr).To(ContainSubstring("--release narrows it"))
	})

	It("says what it cannot excuse", func() {
		s := scenario.New("etcd", "Bad\x1bName")
		s.At("1m").StartUpgrade("4.21.1").Blip("Bad\x1bName", scenario.Degraded, "A", "3s")
		got := suggest(savedRecording(s.At("5m").Recording()))
		Expect(got.Stdout).To(Equal("---\nexceptions: []\n"))
		Expect(got.Stderr).To(And(
			ContainSubstring(`Cannot excuse Bad\x1bName [degraded]`),
			ContainSubstring("For [coverage], the input ends before"),
		))
	})

	It("takes check's flags for artifacts and writes none", func() {
		dir := filepath.Join(GinkgoT().TempDir(), "artifacts")
		Expect(drafts(violations, noBuiltin, "--artifact-dir", dir, "--junit-excused", "flake")).NotTo(BeEmpty())
		Expect(dir).NotTo(BeAnExistingFile())
	})

	It("needs the URL of a bug", func() {
		Expect(invoke("exceptions", "suggest", violations).Err).To(MatchError(HavePrefix("no --bug")))
		Expect(invoke("exceptions", "suggest", violations, "--bug", "BUG-1").Err).To(
			MatchError(HavePrefix(`--bug: "BUG-1" is not a URL`)))
	})
})
