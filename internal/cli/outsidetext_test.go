package cli_test

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("Text from a cluster", func() {
	const (
		commands = "::error::a\n::stop-commands::b ##[error]c ##vso[task.complete]d \u009b\u202e"
		bug      = "https://example.com/browse/BUG-1"
	)
	var input string
	BeforeEach(func() {
		input = upgradeWith(func(s *scenario.Scenario) {
			s.At("2m").Set("etcd", scenario.Available, recording.False, "##[error]Down", commands+` {"secret":"hunter"}`)
			s.At("3m").Recover("etcd", scenario.Available)
		})
	})

	DescribeTable("neither leaks nor commands a CI runner", func(args ...string) {
		got := invoke(append(args, input)...)
		Expect(got.Stdout).To(ContainSubstring("etcd"))
		Expect(got.Stdout + got.Stderr).NotTo(MatchRegexp(`(?m)^\s*::|##\w*\[|[\x{9b}\x{202e}]|hunter`))
	},
		Entry(nil, "check"),
		Entry(nil, "check", "--output", "json"),
		Entry(nil, "check", "--output", "markdown"),
		Entry(nil, "trend"),
		Entry(nil, "trend", "--output", "json"),
		Entry(nil, "trend", "--output", "markdown"),
		Entry(nil, "trend", "--output", "csv"),
		Entry(nil, "exceptions", "suggest", "--bug", bug),
	)

	It("decodes from JSON as it was", func() {
		var r result.Result
		Expect(json.Unmarshal([]byte(invoke("check", "--output", "json", input).Stdout), &r)).To(Succeed())
		Expect(r.Cases).To(ContainElement(HaveField("Findings", ContainElement(HaveField("Message", HavePrefix(commands))))))
	})

	It("is still matched by the exception that was suggested for it", func() {
		suggested := succeeding("exceptions", "suggest", "--bug", bug, input).Stdout
		succeeding("check", "--exceptions", savedList(suggested), input)
	})
})
