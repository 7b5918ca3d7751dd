package e2e_test

import (
	"encoding/json"
	"path/filepath"
	"strings"

	testgrid "github.com/GoogleCloudPlatform/testgrid/metadata/junit"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const (
	recordingFile = "recording.jsonl"
	resultFile    = "result.json"
	junitFile     = "junit_upgrade-conformance.xml"
)

func (m *monitor) artifact(name string) string { return filepath.Join(m.artifacts, name) }

func (m *monitor) result() *result.Result {
	GinkgoHelper()
	var r result.Result
	Expect(json.Unmarshal([]byte(readFile(m.artifact(resultFile))), &r)).To(Succeed())
	return &r
}

// caseID is "RULE/OPERATOR", or "RULE" for a case about the whole run.
func caseID(c *result.Case) string { return strings.TrimSuffix(c.Rule+"/"+c.Operator, "/") }

func (m *monitor) caseOf(id string) result.Case {
	GinkgoHelper()
	for _, c := range m.result().Cases {
		if caseID(&c) == id {
			return c
		}
	}
	Fail("result.json has no case " + id)
	return result.Case{}
}

// problems lists the blocking cases that neither passed nor were skipped, each
// like "available/dns: fail".
func (m *monitor) problems() []string {
	GinkgoHelper()
	var problems []string
	for _, c := range m.result().Cases {
		if c.Blocking && c.Outcome != result.Pass && c.Outcome != result.Skip {
			problems = append(problems, caseID(&c)+": "+string(c.Outcome))
		}
	}
	return problems
}

// junit returns the tests as Prow's own parser reads them.
func (m *monitor) junit() []testgrid.Result {
	GinkgoHelper()
	parsed, err := testgrid.Parse([]byte(readFile(m.artifact(junitFile))))
	Expect(err).NotTo(HaveOccurred())
	Expect(parsed.Suites).To(HaveLen(1))
	return parsed.Suites[0].Results
}

// junitOf returns the tests named after a case: one, or two for a flake.
func (m *monitor) junitOf(id string) []testgrid.Result {
	GinkgoHelper()
	rule, operator, _ := strings.Cut(id, "/")
	suffix := " " + m.result().Rule(rule).Sentence
	if operator != "" {
		suffix = " clusteroperator/" + operator + suffix
	}
	var tests []testgrid.Result
	for _, test := range m.junit() {
		if strings.HasSuffix(test.Name, suffix) {
			tests = append(tests, test)
		}
	}
	return tests
}

func (m *monitor) junitFailures() []testgrid.Result {
	GinkgoHelper()
	var failures []testgrid.Result
	for _, test := range m.junit() {
		if test.Failure != nil || test.Errored != nil {
			failures = append(failures, test)
		}
	}
	return failures
}

// expectPass waits for the monitor to stop, having found nothing wrong.
func (m *monitor) expectPass() {
	GinkgoHelper()
	code := m.exitCode()
	Expect(m.problems()).To(BeEmpty())
	Expect(code).To(Equal(exitConforms))
	Expect(m.result().Verdict).To(Equal(result.Pass))
	Expect(m.junitFailures()).To(BeEmpty())
}

// expectTooLittleSeen waits for the monitor to stop with that code, coverage
// inconclusive and no case failed.
func (m *monitor) expectTooLittleSeen(exitCode int) {
	GinkgoHelper()
	Expect(m.exitCode()).To(Equal(exitCode))
	Expect(m.problems()).To(And(ContainElement("coverage: inconclusive"), HaveEach(HaveSuffix(": inconclusive"))))
	Expect(m.result().Verdict).To(Equal(result.Inconclusive))
	Expect(m.junitOf("coverage")).To(ConsistOf(HaveField("Failure.Type", "inconclusive")))
}

// expectOnlyFailure waits for the monitor to stop, with that case failed in
// every report and no other, and returns the case's one finding.
func (m *monitor) expectOnlyFailure(id string) result.Finding {
	GinkgoHelper()
	code := m.exitCode()
	Expect(m.problems()).To(ConsistOf(id + ": fail"))
	Expect(code).To(Equal(exitFailed))
	Expect(m.result().Verdict).To(Equal(result.Fail))
	Expect(m.junitFailures()).To(And(HaveLen(1), Equal(m.junitOf(id))))
	findings := m.caseOf(id).Findings
	Expect(findings).To(HaveLen(1))
	return findings[0]
}
