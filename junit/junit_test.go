package junit_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	prow "github.com/GoogleCloudPlatform/testgrid/metadata/junit"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/junit"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func TestJUnit(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "JUnit")
}

const (
	schema  = "../../shared/data/junit-schema/jenkins-xunit-junit-10.xsd"
	hostile = "\x00\x1b[31m ]]> </failure><script>alert(\"&\")</script> \xff \uFFFE \u202e"
)

var start = time.Date(2026, 3, 2, 11, 34, 48, 0, time.UTC)

func outage(message string) result.Finding {
	return result.Finding{
		From: start, To: start.Add(12 * time.Second),
		Condition: "Degraded=True", Reasons: []string{"A", "B"}, Message: message,
	}
}

func excused() result.Finding {
	f := outage("known")
	f.Exception, f.ExcusedBy = "its-id", []result.Excuse{{ID: "its-id", Bug: "https://bugs.example/1"}}
	return f
}

func degraded(operator string, findings ...result.Finding) result.Case {
	return result.Case{Rule: "degraded", Operator: operator, Blocking: true, Findings: findings}
}

func informing(c result.Case) result.Case {
	c.Blocking = false
	return c
}

func run(cases ...result.Case) *result.Result {
	r := &result.Result{From: start, To: start.Add(time.Hour), Cases: cases, Rules: []result.Rule{
		{Name: "degraded", Sentence: "should not go Degraded", Remedy: "Wait before reporting it."},
		{Name: "coverage", Sentence: "should be watched throughout", Remedy: "Start earlier."},
	}}
	r.Conclude()
	return r
}

func everyOutcome() *result.Result {
	skipped := degraded("ingress", outage("seen anyway"))
	skipped.Outcome, skipped.Detail = result.Skip, "The control plane is a single node."
	return run(degraded("aro"), degraded("etcd", outage("quorum")), degraded("dns", excused()), skipped,
		informing(degraded("console", outage("slow"))),
		result.Case{Rule: "coverage", Blocking: true, Unseen: "No upgrade was seen."})
}

func hostileRun() *result.Result {
	f := outage(hostile + strings.Repeat(`"<&`, 1<<20/3))
	f.Reasons, f.Context, f.Evidence = []string{hostile}, hostile, []result.Evidence{{Summary: hostile}}
	r := run(degraded(hostile, f), result.Case{Rule: "coverage", Blocking: true, Unseen: hostile})
	r.Notes = slices.Repeat([]string{hostile}, 20_000)
	return r
}

func write(r *result.Result, opts junit.Options) []byte {
	GinkgoHelper()
	var b bytes.Buffer
	Expect(junit.Write(&b, r, opts)).To(Succeed())
	Expect(b.Len()).To(BeNumerically("<", 1_000_000))
	return b.Bytes()
}

// readBack parses the report as Prow does.
func readBack(r *result.Result, opts junit.Options) prow.Suite {
	GinkgoHelper()
	suites, err := prow.Parse(write(r, opts))
	Expect(err).NotTo(HaveOccurred())
	Expect(suites.Suites).To(HaveLen(1))
	return suites.Suites[0]
}

func tests(r *result.Result) []prow.Result { return readBack(r, junit.Options{}).Results }

func names(tests []prow.Result) []string {
	var all []string
	for _, t := range tests {
		all = append(all, t.Name)
	}
	return all
}

func passWith(output string) OmegaMatcher {
	return And(
		HaveField("Failure", BeNil()),
		HaveField("Skipped", BeNil()),
		HaveField("Output", HaveValue(ContainSubstring(output))),
	)
}

var _ = Describe("A test's name", func() {
	DescribeTable("routes it to a component", func(c result.Case, want string) {
		Expect(names(tests(run(c)))).To(HaveExactElements("[Monitor:upgrade-conformance]" + want))
	},
		Entry(nil, degraded("ingress"), "[bz-Routing] clusteroperator/ingress should not go Degraded"),
		Entry(nil, degraded("operator-lifecycle-manager-catalog"),
			"[bz-OLM] clusteroperator/operator-lifecycle-manager-catalog should not go Degraded"),
		Entry(nil, degraded("aro"), "[bz-aro] clusteroperator/aro should not go Degraded"),
		Entry(nil, result.Case{Rule: "coverage"}, "[bz-Cluster Version Operator] should be watched throughout"),
		Entry(nil, result.Case{Rule: "node-update"}, "[bz-Machine Config Operator] node-update"),
	)

	It("is the same in a clean run and a failing one of other versions (origin 30425)", func() {
		failing := run(degraded("dns", excused()), informing(degraded("etcd", outage("over 20m"))))
		failing.Upgrades = []result.Upgrade{{FromVersion: "4.21.0", ToVersion: "4.22.1"}}
		Expect(names(tests(failing))).To(Equal(names(tests(run(degraded("dns"), degraded("etcd"))))))
	})

	It("is never repeated", func() {
		long := strings.Repeat("x", 300)
		r := run(degraded("a\x00"), degraded(`a\x00`), degraded(long+"1"), degraded(long+"2"),
			degraded("b"), degraded("b"), degraded("b"))
		all := names(tests(r))
		Expect(slices.Compact(slices.Sorted(slices.Values(all)))).To(HaveLen(7))
	})
})

var _ = Describe("The report", func() {
	It("has one suite, with totals", func() {
		Expect(readBack(everyOutcome(), junit.Options{})).To(
			And(HaveField("Name", "upgrade-conformance"), HaveField("Tests", 6), HaveField("Failures", 2)))
		Expect(readBack(run(), junit.Options{SuiteName: "mine"}).Name).To(Equal("mine"))
	})

	It("explains a failure, what failed it first", func() {
		f := outage("quorum lost")
		f.Open, f.Evidence = true, []result.Evidence{{Summary: "node master-0 rebooted", From: start}}
		Expect(tests(run(degraded("etcd", excused(), f)))[0].Failure).To(HaveValue(And(
			HaveField("Type", "fail"),
			HaveField("Message", "etcd: Degraded=True (A, B) at 11:34:48Z for 12s, still open; and 1 more finding"),
			HaveField("Value", `etcd: Degraded=True (A, B) at 11:34:48Z for 12s, still open
  message: quorum lost
  at the same time: node master-0 rebooted, at 11:34:48Z
etcd: Degraded=True (A, B) at 11:34:48Z for 12s
  message: known
  excused by its-id (https://bugs.example/1)
Remedy: Wait before reporting it.
`))))
	})

	It("maps each outcome", func() {
		all := tests(everyOutcome())
		Expect(all).To(HaveEach(HaveField("Errored", BeNil())))
		Expect(all).To(HaveExactElements(
			And(HaveField("Failure", BeNil()), HaveField("Output", BeNil())),
			HaveField("Failure.Type", "fail"),
			passWith("excused by its-id"),
			And(
				HaveField("Failure", BeNil()),
				HaveField("Skipped.Message", "The control plane is a single node."),
				HaveField("Output", HaveValue(ContainSubstring("seen anyway"))),
			),
			passWith("message: slow"),
			And(
				HaveField("Failure.Type", "inconclusive"),
				HaveField("Failure.Message", "No upgrade was seen."),
				HaveField("Failure.Value", ContainSubstring("Start earlier.")),
			),
		))
	})

	It("writes a blocking excused case as a flake on request", func() {
		r := run(degraded("dns", excused()), informing(degraded("etcd", excused())))
		suite := readBack(r, junit.Options{ExcusedAsFlake: true})
		Expect(suite.Results).To(HaveExactElements(
			HaveField("Failure.Value", ContainSubstring("its-id")),
			And(HaveField("Name", suite.Results[0].Name), HaveField("Failure", BeNil())),
			passWith("its-id")))
		Expect(suite).To(And(HaveField("Tests", 3), HaveField("Failures", 1)))
	})

	It("is the same bytes every time, and leaves the result alone", func() {
		r := everyOutcome()
		Expect(write(r, junit.Options{})).To(Equal(write(r, junit.Options{})))
		Expect(r).To(Equal(everyOutcome()))
	})

	It("reports a failed write", func() {
		reader, writer := io.Pipe()
		Expect(reader.Close()).To(Succeed())
		Expect(junit.Write(writer, run(), junit.Options{})).To(MatchError(io.ErrClosedPipe))
	})

	DescribeTable("is valid against the Jenkins schema", func(ctx SpecContext, r func() *result.Result) {
		if _, err := os.Stat(schema); err != nil {
			Skip("the schema is not at " + schema)
		}
		if _, err := exec.LookPath("xmllint"); err != nil {
			Skip("xmllint (libxml2) is not installed")
		}
		lint := exec.CommandContext(ctx, "xmllint", "--noout", "--schema", schema, "-")
		lint.Stdin = bytes.NewReader(write(r(), junit.Options{SuiteName: hostile, ExcusedAsFlake: true}))
		Expect(lint.CombinedOutput()).To(ContainSubstring("validates"))
	},
		Entry("with every outcome", everyOutcome),
		Entry("with hostile text", hostileRun),
		Entry("with nothing", func() *result.Result { return &result.Result{} }),
	)
})

var _ = Describe("Whatever the cluster said (go-junit-report 138)", func() {
	flaps := func(n int) []result.Finding {
		return slices.Repeat([]result.Finding{outage(strings.Repeat(`"`, 2000))}, n)
	}

	It("stays text, and is cut", func() {
		Expect(tests(hostileRun())[0].Failure.Value).To(And(
			ContainSubstring(`message: \x00\x1b[31m ]]> </failure><script>alert("&")</script> \xff \ufffe \u202e`),
			ContainSubstring("more bytes]")))
	})

	It("counts the flaps that are left out, and keeps the remedy", func() {
		body := tests(run(degraded("etcd", flaps(5000)...)))[0].Failure.Value
		shown := strings.Count(body, "etcd: Degraded=True")
		Expect(shown).To(BeNumerically(">", 20))
		Expect(body).To(
			HaveSuffix("[cut: %d more findings; see result.json]\nRemedy: Wait before reporting it.\n", 5000-shown))
	})

	It("gives failures the room first", func() {
		var cases []result.Case
		for i := range 100 {
			cases = append(cases, informing(degraded(fmt.Sprint("noisy-", i), flaps(500)...)))
		}
		failure := degraded("etcd", flaps(500)...)
		all := tests(run(append(cases, failure)...))
		Expect(all[100].Failure).To(Equal(tests(run(failure))[0].Failure))
		Expect(all[:100]).To(HaveEach(And(passWith("Degraded=True"), passWith("[cut: "))))
	})

	DescribeTable("keeps the verdict among more operators than fit", func(others ...result.Finding) {
		var cases []result.Case
		for i := range 6000 {
			cases = append(cases, degraded(fmt.Sprint("operator-", i), others...))
		}
		r, opts := run(append(cases, degraded("etcd", outage("quorum")))...), junit.Options{ExcusedAsFlake: true}
		Expect(readBack(r, opts).Results).To(ContainElement(HaveField("Failure", HaveValue(HaveField("Type", "fail")))))
		Expect(bytes.Contains(write(r, opts), []byte(" of 6001 cases, passing ones first"))).To(BeTrue())
	}, Entry("that pass"), Entry("that are excused", excused()), Entry("that fail", outage(strings.Repeat("<", 300))))
})
