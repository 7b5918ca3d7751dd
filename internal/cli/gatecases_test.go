package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"gopkg.in/yaml.v3"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// gateCase is an input on which a gate was wrong, with its right answers.
type gateCase struct {
	Name, About, Story string
	// Run is the command line, from within the case's folder.
	Run         []string
	Exit        []int
	Says, Lacks []string
	// First matches the kind and the name of the first obstacle.
	First string
}

// gatesHeld are the subjects whose cases must be right.
var gatesHeld = []string{
	"exceptions",
	"verdict",
	"status",
	"cause",
}

var _ = Describe("cases of the gates", func() {
	const folder = "../../testdata/gate-cases"
	var cases []gateCase
	data, err := os.ReadFile(filepath.Join(folder, "cases.yaml"))
	Expect(err).NotTo(HaveOccurred())
	Expect(yaml.Unmarshal(data, &cases)).To(Succeed())
	for _, c := range cases {
		if !slices.Contains(gatesHeld, c.About) {
			continue
		}
		It(c.Name+": "+c.Story, func() {
			GinkgoT().Chdir(filepath.Join(folder, c.Name))
			done := invoke(c.Run...)
			said := done.Stdout + done.Stderr
			Expect(done.exitCode()).To(BeElementOf(c.Exit), said)
			for _, words := range c.Says {
				Expect(said).To(ContainSubstring(words))
			}
			for _, words := range c.Lacks {
				Expect(said).NotTo(ContainSubstring(words))
			}
			if c.First != "" {
				var status struct{ Obstacles []result.Obstacle }
				asJSON := invoke(append(slices.Clone(c.Run), "--output", "json")...)
				Expect(json.Unmarshal([]byte(asJSON.Stdout), &status)).To(Succeed())
				Expect(status.Obstacles).NotTo(BeEmpty())
				Expect(string(status.Obstacles[0].Kind) + " " + status.Obstacles[0].Name).To(MatchRegexp("^" + c.First))
			}
		})
	}
})
