package cli_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	junitreader "github.com/GoogleCloudPlatform/testgrid/metadata/junit"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
)

const (
	traces = "../../testdata/traces"
	// firstResult is the first release's result.json for the violations trace.
	firstResult = "testdata/result-v1.json.gz"
)

// runsSaved makes each saved run differ from every other.
var runsSaved int

// folderOfRuns saves upgrades of etcd and dns, each in a folder of its own.
func folderOfRuns(runs int, during func(i int, s *scenario.Scenario)) string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	for i := range runs {
		runsSaved++
		run := upgradeWith(func(s *scenario.Scenario) {
			s.Say(fmt.Sprint("run ", runsSaved))
			during(i, s)
		})
		Expect(os.Rename(filepath.Dir(run), filepath.Join(dir, fmt.Sprint(i)))).To(Succeed())
	}
	return dir
}

// degradedIn saves runs, in the first few of which dns is Degraded.
func degradedIn(failing, runs int) string {
	return folderOfRuns(runs, func(i int, s *scenario.Scenario) {
		if i < failing {
			s.At("5m").Blip("dns", scenario.Degraded, "NoPods", "3s")
		}
	})
}

func trendOf(args ...string) (trend.Report, error) {
	GinkgoHelper()
	got := invoke(append([]string{"trend", noBuiltin, "--output", "json"}, args...)...)
	var report trend.Report
	Expect(json.Unmarshal([]byte(got.Stdout), &report)).To(Succeed(), "%v", got.Err)
	return report, got.Err
}

func summedUp(args ...string) trend.Report {
	GinkgoHelper()
	report, err := trendOf(args...)
	Expect(err).NotTo(HaveOccurred())
	return report
}

func skippedAs(input string, kind trend.SkipKind) types.GomegaMatcher {
	return And(HaveField("Input", HaveSuffix(input)), HaveField("Kind", kind), HaveField("Why", Not(BeEmpty())))
}

func contentOf(path string) string {
	GinkgoHelper()
	content, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return string(content)
}

func folderWith(files map[string]string) string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	for name, content := range files {
		Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)).To(Succeed())
	}
	return dir
}

func traceFile(name string) string { return filepath.Join(traces, name, "watch.jsonl.gz") }

var _ = Describe("trend", func() {
	dns := trend.Key{Rule: "degraded", Operator: "dns"}

	It("gives each case's rate, and has every key that scripts rely on", func() {
		var keys struct {
			Runs                               int
			Skipped, Cases, Turns, Regressions []map[string]json.RawMessage
		}
		got := succeeding("trend", degradedIn(4, 20), noBuiltin, "--output", "json")
		Expect(json.Unmarshal([]byte(got.Stdout), &keys)).To(Succeed())
		Expect(keys).To(And(
			HaveField("Runs", 20),
			HaveField("Skipped", Not(BeNil())),
			HaveField("Regressions", Not(BeNil())),
		))
		for key, value := range map[string]string{
			"rule": `"degraded"`, "operator": `"dns"`, "judged": "20", "failed": "4", "excused": "0", "rate": "0.2",
			"reasons": `[{"reason": "NoPods", "runs": 4}]`,
		} {
			Expect([]byte(keys.Cases[0][key])).To(MatchJSON(value), key)
		}
		Expect(keys.Turns[0]).To(And(HaveKey("operator"), HaveKey("p50Seconds"), HaveKey("p95Seconds")))
	})

	It("says that insights fails most in the real logs", func() {
		const logs = "../../../shared/data/ci-logs"
		if _, err := os.Stat(logs); err != nil {
			Skip(logs + " is absent")
		}
		Expect(succeeding("trend", logs).Stdout).To(And(
			HavePrefix("Trend of 6 runs"), ContainSubstring("5 never finished"), ContainSubstring("insights fails most")))
	})

	It("counts the real rollouts' unfinished upgrades, obstacles and nodes", func() {
		Expect(summedUp(traces)).To(And(
			HaveField("Runs", 8), HaveField("Skipped", BeEmpty()), HaveField("Upgrades.NeverFinished", 2),
			HaveField("Upgrades.ControlPlane.LimitSeconds", BeNumerically(">", 3600)),
			HaveField("SlowestNodes.Timed", BeNumerically(">=", 3)),
			HaveField("Obstacles", ContainElement(And(HaveField("Name", "shop/ledger"), HaveField("Runs", 1))))))
	})

	It("judges a raw input under its own flags, and takes a result as it stands", func() {
		run, list := etcdOutage("A", "3s"), listOf("")
		result := invoke("check", run, noBuiltin, "--output", "json").Stdout
		both := folderWith(map[string]string{"recording.jsonl": contentOf(run), "result.json": result})
		Expect(summedUp(both, "--exceptions", list).Cases[0]).To(And(HaveField("Failed", 0), HaveField("Excused", 1)))
		Expect(summedUp(filepath.Join(both, "result.json"), "--exceptions", list).Cases[0]).To(HaveField("Failed", 1))
	})

	It("reads the first release's result, with its turns", func() {
		old, raw := summedUp(firstResult), summedUp(traceFile("violations"))
		Expect(old.Operators).To(Equal(raw.Operators))
		Expect(old.Turns).To(HaveLen(31))
		Expect(old.Turns[0]).To(And(HaveField("Operator", "cloud-credential"), HaveField("LimitSeconds", 1800.0),
			HaveField("MaxSeconds", BeNumerically("~", raw.Turns[0].MaxSeconds, 1))))
	})

	It("counts a run once, and prefers its raw input", func() {
		raw := traceFile("violations")
		result := savedList(invoke("check", raw, "--output", "json").Stdout)
		report := summedUp(result, firstResult, raw, filepath.Dir(raw))
		Expect(report.Inputs).To(HaveExactElements(HaveField("Input", raw)))
		Expect(report.Skipped).To(HaveExactElements(
			skippedAs(result, trend.Duplicate),
			skippedAs(firstResult, trend.Duplicate),
			skippedAs("violations", trend.Duplicate)))
	})

	It("tells a result with no id from a run that differs only in an outage", func() {
		clean := upgradeWith(func(*scenario.Scenario) {})
		broken := upgradeWith(func(s *scenario.Scenario) { s.At("5m").Blip("dns", scenario.Degraded, "NoPods", "3s") })
		var keys map[string]json.RawMessage
		Expect(json.Unmarshal([]byte(invoke("check", broken, "--output", "json").Stdout), &keys)).To(Succeed())
		keys["run"] = json.RawMessage("{}")
		anonymous, err := json.Marshal(keys)
		Expect(err).NotTo(HaveOccurred())
		saved := savedList(string(anonymous))
		Expect(summedUp(saved, clean).Runs).To(Equal(2))
		Expect(summedUp(saved, broken).Runs).To(Equal(1))
	})

	It("skips what it cannot judge, and says why", func() {
		good := contentOf(etcdOutage("A", "3s"))
		result := invoke("check", traceFile("clean"), "--output", "json").Stdout
		dir := folderWith(map[string]string{
			"a.jsonl": good, "b.jsonl": strings.Replace(good, `"type"`, `type`, 1), "c.json": result[:len(result)/2],
			"d.json": strings.Replace(result, `"schemaVersion": 1`, `"schemaVersion": 2`, 1), "e.txt": "",
			"f/build-log.txt": "the install failed\n", "README.md": "Nightly runs.",
			"e2.json": strings.Replace(result, `"outcome": "pass"`, `"outcome": "PASS"`, 1),
		})
		Expect(summedUp(dir)).To(And(HaveField("Runs", 1), HaveField("Skipped", HaveExactElements(
			skippedAs("b.jsonl", trend.Broken), skippedAs("c.json", trend.Broken), skippedAs("d.json", trend.Broken),
			skippedAs("e.txt", trend.NothingToJudge), skippedAs("e2.json", trend.Broken),
			skippedAs("f", trend.NothingToJudge)))))
	})

	It("refuses a path that does not exist, on either side", func() {
		runs := degradedIn(0, 1)
		for _, args := range [][]string{{"absent"}, {"--baseline", "absent"}, {"--baseline", "absent/*"}} {
			Expect(invoke(append([]string{"trend", runs}, args...)...).Err).To(
				MatchError(ContainSubstring("there is no such file or folder")))
		}
	})

	It("names a failing case's runs in every format, each with why and a link", func() {
		runs, out := GinkgoT().TempDir(), GinkgoT().TempDir()
		invoke("check", etcdOutage("NoQuorum", "3s"), noBuiltin, "--artifact-dir", filepath.Join(runs, "a b"))
		invoke("check", etcdOutage("NoLeader", "7s"), noBuiltin, "--artifact-dir", filepath.Join(runs, "c"),
			"--run-url", "https://ci.example.com/7")
		page := filepath.Join(runs, "a b", "upgrade-conformance-summary.html")
		why := And(ContainSubstring("(NoQuorum) for 3s: because of NoQuorum"), ContainSubstring("https://ci.example.com/7"))
		for _, format := range []string{"text", "markdown"} {
			Expect(succeeding("trend", runs, noBuiltin, "--output", format).Stdout).To(And(why, ContainSubstring(page)))
		}
		Expect(summedUp(runs, "--artifact-dir", out).Cases[0].Runs).To(ContainElement(And(HaveField("Page", page),
			HaveField("Reason", "NoQuorum"), HaveField("Message", "because of NoQuorum"), HaveField("Seconds", 3.0))))
		Expect(contentOf(filepath.Join(out, "upgrade-trend-summary.html"))).To(And(why, ContainSubstring(
			`href="./../`+filepath.Base(runs)+`/a%20b/upgrade-conformance-summary.html#etcd/available/`)))
	})

	It("gives an unfinished run's root obstacle, and only the durations that are near their limits", func() {
		Expect(succeeding("trend", traceFile("blocked-drain"), traceFile("violations")).Stdout).To(And(
			MatchRegexp(`blocked-drain\S*: budget shop/ledger`),
			MatchRegexp(`\n  cloud-credential +2 `), Not(MatchRegexp(`\n  config-operator +2 `))))
	})

	It("is inconclusive with no run at all", func() {
		Expect(invoke("trend", GinkgoT().TempDir())).To(And(
			HaveField("Err", cli.ExitInconclusive), HaveField("Stdout", HavePrefix("INCONCLUSIVE: no run"))))
	})

	It("takes a result made with --operator only for those operators", func() {
		run := upgradeWith(func(s *scenario.Scenario) { s.At("5m").Blip("dns", scenario.Degraded, "NoPods", "3s") })
		saved := func(flags ...string) string {
			return invoke(append([]string{"check", run, noBuiltin, "--output", "json"}, flags...)...).Stdout
		}
		dir := folderWith(map[string]string{
			"a/result.json": saved("--operator", "etcd"), "b/result.json": saved("--operator", "dns"), "c/result.json": saved(),
		})
		whole := summedUp(dir)
		Expect(whole.Inputs).To(HaveExactElements(HaveField("Input", ContainSubstring(filepath.Join(dir, "c")))))
		Expect(whole.Skipped).To(HaveExactElements(
			HaveField("Why", ContainSubstring("--operator etcd")), HaveField("Why", ContainSubstring("--operator dns"))))

		team := summedUp(filepath.Join(dir, "a"), filepath.Join(dir, "b"), "--operator", "dns")
		Expect(team.Cases).To(ContainElement(And(HaveField("Key", dns), HaveField("Failed", 1))))
	})

	It("groups runs, and narrows to an operator", func() {
		gcp := folderOfRuns(2, func(_ int, s *scenario.Scenario) { s.Topology("HighlyAvailable", "HighlyAvailable", "GCP") })
		report := summedUp(degradedIn(1, 3), gcp, "--by", "platform", "--operator", "dns")
		Expect(report.Groups).To(HaveExactElements(
			And(HaveField("Name", "AWS"), HaveField("Runs", 3), HaveField("Verdicts.Fail", 1)),
			And(HaveField("Name", "GCP"), HaveField("Runs", 2), HaveField("Verdicts.Fail", 0))))
		Expect(report.Cases).To(HaveEach(HaveField("Operator", "dns")))
		Expect(report.Turns).To(HaveEach(HaveField("Operator", "dns")))
		Expect(invoke("trend", gcp, "--operator", "dsn").Err).To(
			MatchError(ContainSubstring("no run has that operator")))
	})

	Describe("with a baseline", func() {
		failures := func(dir string) (names []string) {
			suites, err := junitreader.Parse([]byte(contentOf(filepath.Join(dir, "junit_upgrade-trend.xml"))))
			Expect(err).NotTo(HaveOccurred())
			for _, test := range suites.Suites[0].Results {
				if test.Failure != nil {
					names = append(names, test.Name)
				}
			}
			return names
		}

		It("exits with 1 for a regression, even an excused one, and fails its test", func() {
			out, list := GinkgoT().TempDir(), listOf("rule: degraded, operator: dns")
			report, err := trendOf(degradedIn(6, 10), "--baseline", degradedIn(1, 30),
				"--exceptions", list, "--artifact-dir", out)
			Expect(err).To(Equal(cli.ExitFailed))
			Expect(report.Regressions).To(HaveExactElements(And(HaveField("Key", dns),
				HaveField("Detail", HavePrefix("failed or was excused in 6 of 10 runs (60%), against 1 of 30 runs (3%)")))))
			Expect(failures(out)).To(HaveExactElements(
				HaveSuffix("clusteroperator/dns should not fail degraded more often than in the baseline")))
		})

		It("exits with 0 for bad luck, and takes a quoted pattern", func() {
			out := GinkgoT().TempDir()
			Expect(summedUp(degradedIn(2, 10), "--baseline", filepath.Join(degradedIn(2, 30), "*"), "--artifact-dir", out)).To(
				And(HaveField("Baseline.Runs", 30), HaveField("Regressions", BeEmpty())))
			Expect(failures(out)).To(BeEmpty())
		})

		It("exits with 3 for too few runs, and says how many it would take", func() {
			out := GinkgoT().TempDir()
			got := invoke("trend", degradedIn(2, 2), "--baseline", degradedIn(0, 30), "--artifact-dir", out)
			Expect(got).To(And(
				HaveField("Err", cli.ExitInconclusive),
				HaveField("Stdout", ContainSubstring("about 5 against 30")),
			))
			Expect(failures(out)).To(HaveExactElements(HaveSuffix("should have enough runs to tell")))
		})

		It("drops from the baseline the runs that are being judged", func() {
			runs := degradedIn(0, 3)
			report, _ := trendOf(filepath.Join(runs, "2"), "--baseline", runs)
			Expect(report).To(And(HaveField("Runs", 1), HaveField("Baseline.Runs", 2), HaveField("Skipped", BeEmpty())))
		})

		DescribeTable("of a night that lies within it, in which most runs left only",
			func(name, content string, exit types.GomegaMatcher) {
				baseline, lost := degradedIn(0, 30), map[string]string{}
				for i := range 20 {
					lost[fmt.Sprint("lost-", i, "/", name)] = content
				}
				night := filepath.Join(baseline, "tonight")
				Expect(os.Rename(folderWith(lost), night)).To(Succeed())
				Expect(os.Rename(degradedIn(0, 6), filepath.Join(night, "good"))).To(Succeed())
				got := invoke("trend", night, "--baseline", baseline)
				Expect(got.Err).To(exit)
				Expect(got.Stdout).To(MatchRegexp(`^.*\(20 inputs skipped\)\n`))
			},
			Entry("an empty recording", "recording.jsonl", "", Equal(cli.ExitInconclusive)),
			Entry("a broken one", "recording.jsonl", "garbage\n", Equal(cli.ExitInconclusive)),
			Entry("an empty log", "build-log.txt", "", Equal(cli.ExitInconclusive)),
			Entry("a log that ends in mid-upgrade", "build-log.txt", "Starting upgrade to version=4.21.1 image=x",
				Equal(cli.ExitInconclusive)),
			Entry("the log of a job with no upgrade", "build-log.txt", "the install failed\n", BeNil()),
		)

		It("does not take a log of tests with no upgrade for a run that was lost", func() {
			const degraded = " W clusteroperator/dns condition/Degraded reason/A status/"
			log := savedList("Mar 02 10:01:06.710" + degraded + "True changed: a\n" +
				"Mar 02 10:02:06.710" + degraded + "False changed: b\n")
			saved := savedList(invoke("check", log, "--release", "4.21", "--output", "json").Stdout)
			for _, input := range []string{log, saved} {
				report, _ := trendOf(input, "--release", "4.21", "--baseline", degradedIn(0, 1))
				Expect(report).To(And(HaveField("Verdicts.Inconclusive", 1), HaveField("Unjudged.Runs", 0)))
			}
		})

		It("counts each monitor that saw nothing, though their results are alike", func() {
			blank := invoke("check", savedRecording(&recording.Recording{Events: []recording.Event{
				{Time: time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC), Type: recording.Heartbeat},
			}}), "--output", "json").Stdout
			lost := folderWith(map[string]string{"a.json": blank, "b.json": blank, "c.json": blank, "d.json": blank})
			report, err := trendOf(degradedIn(0, 6), lost, "--baseline", degradedIn(0, 30))
			Expect(report).To(And(HaveField("Unjudged.Runs", 4), HaveField("Skipped", BeEmpty())))
			Expect(err).To(Equal(cli.ExitInconclusive))
		})
	})

	Describe("given outside text", func() {
		const name, reason = "=cmd|'/c calc'!A1 <script>", "@all|<img src=x>`\x1b[2J"
		var result string
		BeforeEach(func() {
			result = savedList(invoke("check", etcdOutage(reason, "3s"), noBuiltin, "--output", "json",
				"--run-name", name, "--run-url", "javascript:alert(1)").Stdout)
		})

		It("writes a CSV row for each run and case, with no formula", func() {
			rows, err := csv.NewReader(strings.NewReader(succeeding("trend", result, "--output", "csv").Stdout)).ReadAll()
			Expect(err).NotTo(HaveOccurred())
			Expect(rows).To(HaveLen(1 + len(summedUp(result).Cases)))
			Expect(rows).To(ContainElement(ContainElements("'"+name, "available", "etcd", "fail", HavePrefix("'@all"))))
			Expect(rows).To(HaveEach(HaveEach(Not(MatchRegexp(`^[=+@-]`)))))
		})

		It("keeps it text in the terminal, Markdown and the page", func() {
			out := GinkgoT().TempDir()
			Expect(succeeding("trend", result, "--artifact-dir", out).Stdout).To(ContainSubstring(`\x1b[2J`))
			Expect(succeeding("trend", result, "--output", "markdown").Stdout).To(ContainSubstring("| `` @all\\|<img src=x>`"))
			Expect(contentOf(filepath.Join(out, "upgrade-trend-summary.html"))).NotTo(
				Or(ContainSubstring("<img"), ContainSubstring("A1 <script"), ContainSubstring("javascript:")))
		})
	})
})
