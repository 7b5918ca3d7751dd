package monitortests_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/junit"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/monitortests"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/monitortests/conformance"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const violations = "../../testdata/traces/violations/watch.jsonl.gz"

var _ = Describe("Check", func() {
	It("judges by the policy, the exceptions and the scope that it is given", func() {
		r, err := monitortests.Check(monitortests.Options{
			Policy: writeFile("timeLimit: {default: 1h}"),
			Scope:  "all",
			Exceptions: exceptions.Options{NoBuiltin: true, Paths: []string{writeFile(
				`exceptions: [{id: ours, rule: degraded, operator: etcd, reasons: ["*"], byDesign: true, note: Known.}]`)}},
		}, violations)
		Expect(err).NotTo(HaveOccurred())
		Expect(r.Scope).To(Equal("all"))
		Expect(r).To(conformance.PassRule("time-limit", "cloud-credential"))
		Expect(r.Cases).To(ContainElement(And(HaveField("Operator", "etcd"), HaveField("Outcome", result.Excused))))
	})

	It("writes the reports to a folder that it makes", func() {
		dir := filepath.Join(GinkgoT().TempDir(), "new")
		opts := monitortests.Options{ArtifactDir: dir, JUnit: junit.Options{SuiteName: "ours"}}
		Expect(monitortests.Check(opts, violations)).NotTo(conformance.Conform())
		Expect(os.ReadFile(filepath.Join(dir, "junit_upgrade-conformance.xml"))).To(ContainSubstring(`name="ours"`))
	})

	It("returns the result even if the reports cannot be written", func() {
		r, err := monitortests.Check(monitortests.Options{ArtifactDir: writeFile("not a folder")}, violations)
		Expect(err).To(MatchError(ContainSubstring("cannot write to the artifact folder")))
		Expect(r.Verdict).To(Equal(result.Fail))
	})

	DescribeTable("refuses", func(opts monitortests.Options, inputs []string, message string) {
		_, err := monitortests.Check(opts, inputs...)
		Expect(err).To(MatchError(ContainSubstring(message)))
	},
		Entry("an unknown scope", monitortests.Options{Scope: "upgrades"}, []string{violations}, `did you mean "upgrade"?`),
		Entry("an unknown policy", monitortests.Options{Policy: "strikt"}, []string{violations}, `did you mean "strict"?`),
		Entry("missing exceptions", monitortests.Options{Exceptions: exceptions.Options{Paths: []string{"gone.yaml"}}},
			[]string{violations}, "gone.yaml"),
		Entry("no input", monitortests.Options{}, nil, "no input"),
	)
})

var _ = DescribeTable("Neither Ginkgo nor Gomega is linked by", func(ctx context.Context, pkg string) {
	deps, err := exec.CommandContext(ctx, "go", "list", "-deps", pkg).Output()
	Expect(err).NotTo(HaveOccurred())
	Expect(strings.Fields(string(deps))).To(And(
		ContainElement(HaveSuffix("/internal/judge")),
		Not(ContainElement(HavePrefix("github.com/onsi/"))),
	))
}, Entry("the command line", "../../cmd/upgrade-monitor"), Entry("this package", "."))

var _ = It("judges chosen operators alone, and returns the result with the error for one that it never saw", func() {
	Expect(monitortests.Check(monitortests.Options{Operators: []string{"ingress"}}, violations)).To(conformance.Conform())

	r, err := monitortests.Check(monitortests.Options{Operators: []string{"ingres"}}, violations)
	Expect(err).To(MatchError(ContainSubstring("did you mean ingress?")))
	Expect(r.Verdict).To(Equal(result.Inconclusive))
})

var _ = It("can load exceptions without linking the rules", func(ctx context.Context) {
	deps, err := exec.CommandContext(ctx, "go", "list", "-deps", "../../exceptions").Output()
	Expect(err).NotTo(HaveOccurred())
	Expect(strings.Fields(string(deps))).To(And(
		ContainElement(HaveSuffix("/internal/exceptionlist")),
		Not(ContainElement(Or(HaveSuffix("/pkg/rules"), HaveSuffix("/internal/timeline")))),
	))
})
