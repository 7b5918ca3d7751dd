package junit_test

import (
	"encoding/xml"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/junit"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// lifecycles gives each test's outcome and, after a slash, its lifecycle.
func lifecycles(r *result.Result) []string {
	GinkgoHelper()
	var report struct {
		Tests []struct {
			Lifecycle string    `xml:"lifecycle,attr"`
			Failure   *struct{} `xml:"failure"`
			Skipped   *struct{} `xml:"skipped"`
		} `xml:"testsuite>testcase"`
	}
	Expect(xml.Unmarshal(write(r, junit.Options{InformingAsFailure: true}), &report)).To(Succeed())
	var all []string
	for _, test := range report.Tests {
		outcome := "pass"
		if test.Failure != nil {
			outcome = "fail"
		}
		if test.Skipped != nil {
			outcome = "skip"
		}
		all = append(all, outcome+"/"+test.Lifecycle)
	}
	return all
}

var _ = Describe("InformingAsFailure", func() {
	unseen := result.Case{Rule: "degraded", Operator: "dns", Blocking: true, Unseen: "It was not watched."}
	coverage := result.Case{Rule: "coverage", Blocking: true}

	DescribeTable("marks informing tests alone, and fails those with a finding", func(r *result.Result, want ...string) {
		Expect(lifecycles(r)).To(Equal(want))
	},
		Entry("a finding", run(informing(degraded("dns", outage("slow")))), "fail/informing"),
		Entry("no finding", run(informing(degraded("dns"))), "pass/informing"),
		Entry("an excused finding", run(informing(degraded("dns", excused()))), "pass/informing"),
		Entry("too little seen", run(informing(unseen)), "skip/informing"),
		Entry("a blocking finding", run(degraded("dns", outage("down"))), "fail/"),
		Entry("a blocking case that coverage answers for", run(unseen, coverage), "skip/", "fail/"),
		Entry("informing coverage that answers for a blocking case", run(unseen, informing(coverage)), "skip/", "fail/"),
	)

	It("gives Prow's parser the finding", func() {
		suite := readBack(run(informing(degraded("dns", outage("slow")))), junit.Options{InformingAsFailure: true})
		Expect(suite.Failures).To(Equal(1))
		Expect(suite.Results).To(ConsistOf(HaveField("Failure.Value", ContainSubstring("message: slow"))))
	})

	It("is off by default", func() {
		Expect(string(write(everyOutcome(), junit.Options{}))).NotTo(ContainSubstring("lifecycle"))
	})
})
