package files_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// realData is a path among other projects' files, which this one may not hold.
func realData(path ...string) string {
	root := filepath.Join("..", "..", "..", "..", "shared", "data")
	if _, err := os.Stat(root); err != nil {
		Skip("the real CI logs and snapshots are not in ../shared/data")
	}
	return filepath.Join(root, filepath.Join(path...))
}

var originViolation = regexp.MustCompile(
	`(?m)^(?:fail|flake)\t.*clusteroperator/(\S+) should not change condition/(Available|Degraded)`)

var _ = DescribeTable("A real CI job fails the operators that origin's own tests do", func(job string, upgrades int) {
	var want []string
	verdicts := string(must(os.ReadFile(realData("ci-logs", job, "origin-verdicts.tsv"))))
	for _, match := range originViolation.FindAllStringSubmatch(verdicts, -1) {
		want = append(want, strings.ToLower(match[2])+" "+match[1])
	}
	Expect(want).NotTo(BeEmpty())
	everything := judge.Judge{
		Policy: rules.DefaultPolicy(), Scope: recording.ScopeAll, Overrides: recording.Facts{Topology: "HighlyAvailable"},
	}
	for _, input := range []string{"build-log.txt", "operator-events.txt", "."} {
		rec := must(load(realData("ci-logs", job, input)))
		Expect(failures(everything.Evaluate(rec).Result)).To(ConsistOf(want), input)
		Expect(judged(rec, nil).Upgrades).To(HaveLen(upgrades), input)
	}
},
	Entry(nil, "aws-ovn-serial-4.18", 0),
	Entry(nil, "aws-ovn-single-node-upgrade-4.18-micro", 1),
	Entry(nil, "aws-ovn-upgrade-4.18-micro", 1),
	Entry(nil, "aws-ovn-upgrade-4.20-micro-fips", 1),
	Entry(nil, "gcp-ovn-rt-upgrade-4.18-minor", 1),
	Entry(nil, "gcp-ovn-rt-upgrade-4.20-minor", 1),
)

var _ = DescribeTable("A real snapshot fails what is bad in it, "+
	"and is otherwise inconclusive", func(folder string, want ...string) {
	r := judged(load(realData(folder)))
	Expect(failures(r)).To(ConsistOf(want))
	Expect(r.Verdict).NotTo(BeEquivalentTo(result.Pass))
},
	Entry(nil, "snapshots/4.14.1-degraded", "available control-plane-machine-set",
		"degraded etcd", "degraded kube-apiserver", "degraded kube-controller-manager", "degraded kube-scheduler"),
	Entry(nil, "snapshots/4.14.1-paused-worker-pool"),
	Entry(nil, "snapshots/4.15.0-ec2-b02-cos-not-annotated", "degraded cluster-api", "degraded dns"),
	Entry(nil, "snapshots/4.15.0-ec2-early"),
	Entry(nil, "snapshots/4.16.0-ec2-control-plane-updated-pdb-prohibits-draining", "degraded machine-config"),
	Entry(nil, "snapshots/4.16.0-single-node"),
	Entry(nil, "snapshots/not-upgrading"),
	Entry(nil, "snapshots/to-multi-arch"),
	Entry(nil, "must-gather"),
)
