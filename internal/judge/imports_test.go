package judge_test

import (
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("imports run one way",
	func(ctx SpecContext, pkg string, later ...string) {
		const module = "github.com/upgrade-conformance/upgrade-monitor/"
		output, err := exec.CommandContext(ctx, "go", "list", "-deps", module+pkg).Output()
		Expect(err).NotTo(HaveOccurred())
		imports := strings.Fields(string(output))
		Expect(imports).To(ContainElement(module + pkg))
		for _, name := range later {
			Expect(imports).NotTo(ContainElement(module + name))
		}
	},
	Entry(nil, "internal/source/cluster", "internal/timeline", "pkg/result"),
	Entry(nil, "internal/source/files", "internal/timeline", "pkg/rules"),
	Entry(nil, "pkg/result", "internal/recording", "internal/timeline"),
	Entry(nil, "internal/timeline", "internal/source", "pkg/rules", "internal/exceptionlist"),
	Entry(nil, "pkg/rules", "internal/source", "internal/exceptionlist", "internal/judge"),
	Entry(nil, "exceptions", "pkg/rules", "internal/timeline"),
	Entry(nil, "internal/judge", "internal/source/cluster", "internal/report", "junit"),
	Entry(nil, "internal/session", "internal/report", "junit"),
	Entry(nil, "cmd/upgrade-monitor", "internal/rehearsal", "internal/rehearsal/cluster"),
	Entry(nil, "junit", "internal/judge", "internal/timeline"),
)
