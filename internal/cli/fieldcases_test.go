package cli_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"gopkg.in/yaml.v3"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// fieldCase is a mistake that was really made, with its right answers.
type fieldCase struct {
	Name, About, Story string
	// Flags is nil for a case that is judged with no exceptions.
	Flags    *[]string
	Exit     []int
	Outcomes map[string][]result.Outcome
	Says     []string

	folder string
}

func (c *fieldCase) check(more ...string) invocation {
	flags := []string{"--no-builtin-exceptions"}
	if c.Flags != nil {
		flags = *c.Flags
	}
	args := append([]string{"check", filepath.Join(c.folder, c.Name)}, flags...)
	return invoke(append(args, more...)...)
}

func (i invocation) exitCode() int {
	code, reported := errors.AsType[cli.Exit](i.Err)
	if i.Err != nil && !reported {
		code = cli.ExitBadInput
	}
	return int(code)
}

func casesIn(folder string) []fieldCase {
	var cases []fieldCase
	data, err := os.ReadFile(filepath.Join(folder, "cases.yaml"))
	Expect(err).NotTo(HaveOccurred())
	Expect(yaml.Unmarshal(data, &cases)).To(Succeed())
	for i := range cases {
		cases[i].folder = folder
	}
	return cases
}

var _ = Describe("cases from the field", func() {
	cases := append(casesIn("../../testdata/field-cases"), casesIn("../../testdata/damaged")...)
	for _, c := range cases {
		It(c.Name+": "+c.Story, func() {
			summary := c.check()
			Expect(summary.exitCode()).To(BeElementOf(c.Exit), summary.Stdout+summary.Stderr)
			for _, words := range c.Says {
				Expect(summary.Stdout).To(ContainSubstring(words))
			}

			var r result.Result
			Expect(json.Unmarshal([]byte(c.check("--output", "json").Stdout), &r)).To(Succeed())
			for name, outcomes := range c.Outcomes {
				rule, operator, _ := strings.Cut(name, "/")
				Expect(r.Cases).To(ContainElement(And(
					HaveField("Rule", rule), HaveField("Operator", operator), HaveField("Outcome", BeElementOf(outcomes)),
				)), name)
			}
		})
	}
})
