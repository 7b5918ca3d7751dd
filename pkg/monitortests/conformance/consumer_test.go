package conformance_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/monitortests"
)

const module = "github.com/upgrade-conformance/upgrade-monitor"

// buildConsumer compiles testdata/consumer as a module of its own, with no
// network: it has this module's requirements, which the module cache holds.
func buildConsumer(ctx context.Context, root string) (dir string) {
	GinkgoHelper()
	dir = GinkgoT().TempDir()
	Expect(os.CopyFS(dir, os.DirFS("testdata/consumer"))).To(Succeed())
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(root, name))
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile(filepath.Join(dir, name), content, 0o600)).To(Succeed())
	}
	for _, args := range [][]string{
		{
			"mod", "edit", "-module=example.com/consumer",
			"-require=" + module + "@v0.0.0", fmt.Sprintf("-replace=%s=%s", module, root),
		},
		{"test", "-vet=off", "-c", "-o", "consumer.test"},
	} {
		cmd := exec.CommandContext(ctx, "go", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off", "GOFLAGS=-mod=readonly")
		output, err := cmd.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "go %v:\n%s", args, output)
	}
	return dir
}

// runConsumer runs that suite, and acts out the upgrade that it asks for.
func runConsumer(ctx context.Context, dir, trace string) types.SpecReports {
	GinkgoHelper()
	cluster, err := testcluster.Start(ctx, testcluster.Options{Logf: GinkgoT().Logf})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(cluster.Stop)
	act := cluster.API.Actor(func(err error) { Fail(err.Error(), 3) })
	act.Install(testcluster.Installation{})
	kubeconfig := filepath.Join(dir, "kubeconfig")
	Expect(cluster.WriteKubeconfig(kubeconfig, cluster.API.URL, testcluster.Admin)).To(Succeed())

	binary := filepath.Join(dir, "consumer.test")
	cmd := exec.CommandContext(ctx, binary, "-ginkgo.json-report=report.json", "-ginkgo.no-color")
	cmd.Dir, cmd.Env = dir, []string{"KUBECONFIG=" + kubeconfig, "TRACE=" + trace}
	cmd.Stdout, cmd.Stderr = GinkgoWriter, GinkgoWriter
	exited, err := testcluster.StartChild(cmd)
	Expect(err).NotTo(HaveOccurred())
	ready := filepath.Join(dir, "ready")
	Eventually(ready, time.Minute).Should(BeAnExistingFile())
	act.StartUpgrade("4.22.0")
	for _, operator := range []string{"dns", "ingress", "console"} {
		act.Blip(operator, testcluster.Available, "Down", "")
	}
	act.Blip("etcd", testcluster.Degraded, "NoQuorum", "")
	act.FinishUpgrade()
	Eventually(exited, time.Minute).Should(Receive(MatchError("exit status 1")))

	content, err := os.ReadFile(filepath.Join(dir, "report.json"))
	Expect(err).NotTo(HaveOccurred())
	var reports []types.Report
	Expect(json.Unmarshal(content, &reports)).To(Succeed())
	Expect(reports).To(HaveLen(1))
	return reports[0].SpecReports.WithLeafNodeType(types.NodeTypeIt)
}

var _ = Describe("A suite in another module", Label("server"), Ordered, ContinueOnFailure, func() {
	var specs types.SpecReports
	var trace string

	BeforeAll(func(ctx context.Context) {
		root, err := filepath.Abs("../../..")
		Expect(err).NotTo(HaveOccurred())
		trace = filepath.Join(root, "testdata/traces/violations/watch.jsonl.gz")
		specs = runConsumer(ctx, buildConsumer(ctx, root), trace)
	})

	in := func(container string) types.SpecReports {
		return slices.DeleteFunc(slices.Clone(specs), func(s types.SpecReport) bool {
			return !slices.Contains(s.ContainerHierarchyTexts, container)
		})
	}
	spec := func(name string, state types.SpecState, message string) OmegaMatcher {
		return And(
			HaveField("LeafNodeText", HavePrefix(name)),
			HaveField("State", state),
			HaveField("Failure.Message", MatchRegexp(message)),
		)
	}
	const passed, failed, skipped = types.SpecStatePassed, types.SpecStateFailed, types.SpecStateSkipped

	It("gets a spec for each case of a saved run", func() {
		r, err := monitortests.Check(monitortests.Options{}, trace)
		Expect(err).NotTo(HaveOccurred())
		Expect(in("saved")).To(HaveLen(len(r.Cases)))
		Expect(in("saved").WithState(failed)).To(ConsistOf(
			spec("[available] clusteroperator/console should stay Available throughout an upgrade",
				failed, "RouteHealth_FailedGet"),
			spec("[degraded] clusteroperator/etcd", failed, "2 of 3 members are available"),
			spec("[time-limit] clusteroperator/cloud-credential", failed, "over the limit of 30m"),
			spec("[scale-up] clusteroperator/dns", failed, "worker-3"),
			spec("[scale-up] clusteroperator/node-tuning", failed, "worker-3"),
		))
	})

	It("is told of every failure in a live run, whether it named the operator or not", func() {
		present := slices.DeleteFunc(in("live"), func(s types.SpecReport) bool {
			return strings.Contains(s.LeafNodeText, "absent")
		})
		Expect(present.WithState(failed)).To(ConsistOf(
			spec("[available] clusteroperator/dns", failed, `^dns \[available\]: fail`),
			spec("[available] every other operator", failed, `(?s)^console \[available\]: fail.*\ningress \[available\]: fail`),
			spec("[degraded] clusteroperator/etcd", failed, "NoQuorum"),
		))
		Expect(present).To(ContainElements(
			spec("[degraded] every other operator", passed, "^$"),
			spec("[coverage] the whole upgrade", passed, "^$"),
			spec("[scale-up] clusteroperator/dns", skipped, "node"),
		))
	})

	It("fails for an operator that it named and that was never seen", func() {
		Expect(in("live")).To(ContainElement(spec("[degraded] clusteroperator/absent", failed, `unknown operator "absent"`)))
	})

	It("passes no inconclusive case, and keeps the findings of those that pass", func() {
		noting := func(text string) OmegaMatcher {
			return HaveField("ReportEntries", ConsistOf(HaveField("StringRepresentation()", ContainSubstring(text))))
		}
		Expect(in("outcomes")).To(ConsistOf(
			spec("[r] clusteroperator/unseen ", skipped, "history was lost"),
			spec("[r] clusteroperator/suspect ", failed, "it changed unseen"),
			spec("[coverage] ", failed, `could not judge unseen \[r\] \(history was lost\)`),
			spec("[r] clusteroperator/informing-unseen ", skipped, "history was lost"),
			And(spec("[r] clusteroperator/informing ", passed, "^$"), noting("flapped")),
			And(spec("[r] clusteroperator/excused ", passed, "^$"), noting("excused by known")),
			spec("[r] clusteroperator/skipped ", skipped, "a single node"),
		))
	})

	DescribeTable("fails, and passes nothing,", func(container, message string) {
		Expect(in(container).WithState(failed | passed)).To(ConsistOf(spec("", failed, message)))
	},
		Entry("without a saved result", "no result", "nothing was judged"),
		Entry("without a live result", "no run", "nothing was judged"),
		Entry("on a finding of a rule that is not built in", "added", "[upgradeable]"),
	)
})
