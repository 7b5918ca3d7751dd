package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const noBuiltin = "--no-builtin-exceptions"

// invocation is what a command line printed and returned.
type invocation struct {
	Stdout, Stderr string
	Err            error
}

func invoke(args ...string) invocation {
	GinkgoT().Setenv("ARTIFACT_DIR", "")
	var stdout, stderr strings.Builder
	cmd := cli.New()
	cmd.SetArgs(args)
	cmd.SetOut(&stdout)
	cmd.SetErr(&stderr)
	err := cmd.Execute()
	return invocation{stdout.String(), stderr.String(), err}
}

func succeeding(args ...string) invocation {
	GinkgoHelper()
	got := invoke(args...)
	Expect(got.Err).NotTo(HaveOccurred(), "%s%s", got.Stdout, got.Stderr)
	return got
}

func savedList(content string) string {
	path := filepath.Join(GinkgoT().TempDir(), "list.yaml")
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

// listOf saves one entry a line, from line 2. Each is about etcd being
// unavailable, for any reason, except where its own keys say otherwise.
func listOf(entries ...string) string {
	content := "exceptions:\n"
	for _, keys := range entries {
		content += `- {<<: {id: e, rule: available, operator: etcd, reasons: "*", byDesign: true, note: Why.}, ` +
			keys + "}\n"
	}
	return savedList(content)
}

func savedRecording(rec *recording.Recording) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "recording.jsonl")
	log, err := recording.OpenLog(path, recording.ScopeUpgrade, "test", false)
	Expect(err).NotTo(HaveOccurred())
	log.Append(rec.Events...)
	Expect(log.Close()).To(Succeed())
	return path
}

// upgradeWith saves an upgrade of etcd and dns to 4.21 that lasts from 1m to 20m.
func upgradeWith(during func(*scenario.Scenario)) string {
	s := scenario.New("etcd", "dns")
	s.At("1m").StartUpgrade("4.21.1")
	during(s)
	return savedRecording(s.At("20m").FinishUpgrade().At("30m").Recording())
}

func etcdOutage(reason, lasting string) string {
	return upgradeWith(func(s *scenario.Scenario) { s.At("5m").Blip("etcd", scenario.Available, reason, lasting) })
}

// blips makes etcd unavailable that many times, once a minute from 2m.
func blips(s *scenario.Scenario, count int, lasting string) {
	for i := range count {
		s.At(fmt.Sprint(2+i, "m")).Blip("etcd", scenario.Available, "A", lasting)
	}
}

// twoHops has an outage of etcd on the way to 4.21, and another on the way to 4.22.
func twoHops() string {
	s := scenario.New("etcd")
	s.At("1m").StartUpgrade("4.21.1").At("2m").Blip("etcd", scenario.Available, "A", "3s").At("9m").FinishUpgrade()
	s.At("20m").StartUpgrade("4.22.0-0.nightly-2026-03-01-000000")
	s.At("22m").Blip("etcd", scenario.Available, "A", "5m").At("29m").FinishUpgrade()
	return savedRecording(s.At("40m").Recording())
}

var _ = Describe("exceptions", func() {
	It("needs a subcommand", func() {
		Expect(invoke("exceptions").Err).To(MatchError(cli.ExitBadInput))
		Expect(invoke("exceptions", "lnit").Err).To(MatchError(ContainSubstring(`unknown command "lnit"`)))
	})

	It("excuse only the hop that an entry is for, and name the near miss on the other", func() {
		got := invoke("check", twoHops(), noBuiltin, "--exceptions", listOf("releases: 4.21"))
		Expect(got.Err).To(MatchError(cli.ExitFailed))
		Expect(got.Stdout).To(
			MatchRegexp(`(?s)Failed\n.*10:22:00Z.*is for 4.21, and the release is 4.22.*Excused\n.*10:02:00Z`))
	})

	It("fail a case that is past the total, and say so", func() {
		run := upgradeWith(func(s *scenario.Scenario) { blips(s, 5, "50s") })
		got := invoke("check", run, noBuiltin, "--exceptions", listOf("maxDuration: 1m"))
		Expect(got.Err).To(MatchError(cli.ExitFailed))
		Expect(got.Stdout).To(ContainSubstring("but for maxTotal: the finding brings the total in one upgrade to 3m20s"))
		succeeding("check", run, noBuiltin, "--exceptions", listOf("maxDuration: 1m, maxTotal: 5m"))
	})

	DescribeTable("for some clusters",
		func(keys, topology, platform, verdict string) {
			run := upgradeWith(func(s *scenario.Scenario) {
				s.Topology(topology, "HighlyAvailable", platform)
				s.At("2m").Blip("etcd", scenario.Available, "tnf-setup-job_JobRunning", "1m")
			})
			list := listOf("reasons: tnf-*_JobRunning, " + keys)
			Expect(invoke("check", run, noBuiltin, "--exceptions", list).Stdout).To(HavePrefix(verdict))
		},
		Entry("excuse two nodes (openshift/origin 31138)", "topologies: DualReplica", "DualReplica", "None", "PASS"),
		Entry("and not three", "topologies: DualReplica", "HighlyAvailable", "None", "FAIL"),
		Entry("excuse vSphere (openshift/origin 28743)", "platforms: vsphere", "HighlyAvailable", "VSphere", "PASS"),
		Entry("and not AWS", "platforms: vsphere", "HighlyAvailable", "AWS", "FAIL"),
		Entry("nor, for sure, an unknown platform", "platforms: vsphere", "HighlyAvailable", "", "INCONCLUSIVE"),
	)

	It("that are built in fail a kube-apiserver that was Degraded all along (openshift/origin 26092)", func() {
		s := scenario.New("kube-apiserver").Flip("kube-apiserver", scenario.Degraded, "A")
		s.At("1m").StartUpgrade("4.21.1").At("9m").FinishUpgrade()
		got := invoke("check", savedRecording(s.At("20m").Recording()))
		Expect(got.Err).To(MatchError(cli.ExitFailed))
		Expect(got.Stdout).To(ContainSubstring("pre-existing"))
	})
})

var _ = Describe("exceptions lint", func() {
	It("lints the built-in list when given no path", func() {
		Expect(succeeding("exceptions", "lint").Stdout).To(MatchRegexp(`\d\d+ exceptions, no faults`))
	})

	It("reports every fault, in the words with which check and run refuse the list", func() {
		path := listOf("platforms: vshpere", "expires: soon")
		got := invoke("exceptions", "lint", path)
		Expect(got.Err).To(MatchError(cli.ExitBadInput))
		faults, counted := strings.CutSuffix(got.Stderr, "\n3 faults\n")
		Expect(counted).To(BeTrue(), got.Stderr)
		Expect(faults).To(HavePrefix(path + `:2: platforms: unknown platform "vshpere": did you mean "VSphere"?`))
		Expect(invoke("check", "absent", "--exceptions", path).Err).To(MatchError(faults))
		Expect(invoke("run", "--kubeconfig", savedList("not a kubeconfig"), "--exceptions", path).Err).To(MatchError(faults))
	})

	It("succeeds with warnings", func() {
		list := listOf("id: a, reasons: [A, B]", "id: b, reasons: B", "id: c, expires: 2001-01-01")
		Expect(succeeding("exceptions", "lint", list).Stdout).To(
			MatchRegexp(`:3: warning: entry "b" is fully covered.*\n` +
				`.*:4: warning: entry "c" expired.*\n` +
				`3 exceptions, no faults, 2 warnings\n$`))
	})
})

var _ = Describe("exceptions list", func() {
	list := func(path string, flags ...string) invocation {
		GinkgoHelper()
		return succeeding(append([]string{"exceptions", "list", noBuiltin, "--exceptions", path}, flags...)...)
	}

	DescribeTable("filters",
		func(flags, want string) {
			path := listOf("id: a", "id: b, operator: dns, releases: '<=4.20'", "id: c, rule: degraded, releases: '>=4.21'")
			var document exceptionlist.Document
			Expect(json.Unmarshal([]byte(list(path, strings.Fields("--output json "+flags)...).Stdout), &document)).To(Succeed())
			Expect(document.Exceptions).NotTo(BeNil())
			ids := ""
			for _, e := range document.Exceptions {
				ids += e.ID
			}
			Expect(ids).To(Equal(want))
		},
		Entry(nil, "", "abc"),
		Entry(nil, "--operator etcd", "ac"),
		Entry(nil, "--rule available", "ab"),
		Entry(nil, "--release 4.21.3", "ac"),
		Entry(nil, "--operator dns --release 4.21", ""),
	)

	It("shows every bound in the table", func() {
		path := listOf("reasons: [A, ''], message: m, releases: 4.20, topologies: dual, platforms: aws, " +
			"architectures: s390x, maxDuration: 90s, expires: 2027-03-01, persistent: true")
		Expect(list(path).Stdout).To(HaveSuffix(
			`e   available  etcd      4.20      by design  A, ""; message m; on DualReplica; on AWS; on s390x; ` +
				`up to 1m30s; until 2027-03-01; persistent` + "\n"))
	})

	It("lets no control character reach the terminal, and its JSON loads as the same list", func() {
		path := listOf(`reasons: "A\e\x7f\u009b\u202e", message: "\e]0;x\a"`)
		table, asJSON := list(path).Stdout, list(path, "--output", "json").Stdout
		Expect(text.Printable(table + asJSON)).To(Equal(table + asJSON))
		Expect(json.Valid([]byte(asJSON))).To(BeTrue())
		Expect(list(savedList(asJSON)).Stdout).To(Equal(table))
	})

	It("refuses a misspelt rule", func() {
		Expect(invoke("exceptions", "list", "--rule", "degradde").Err).To(
			MatchError(ContainSubstring(`did you mean "degraded"?`)))
	})
})
