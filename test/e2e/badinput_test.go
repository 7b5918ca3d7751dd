package e2e_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

// expectRefusal waits for exit 2 and one message, which matches every pattern.
// A message may go on in indented lines.
func (m *monitor) expectRefusal(patterns ...string) {
	GinkgoHelper()
	Expect(m.exitCode()).To(Equal(exitBadInput))
	message := strings.TrimSpace(string(m.stderr.Contents()))
	Expect(message).NotTo(MatchRegexp(`\n\S`), "more than one message")
	for _, pattern := range patterns {
		Expect(message).To(MatchRegexp(pattern))
	}
	Expect(m.readyFile).NotTo(BeAnExistingFile())
}

// readRulesWithout is readRules less one verb on one resource.
func readRulesWithout(verb, resource string) []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	for _, group := range readRules {
		for _, name := range group.Resources {
			rule := testcluster.ReadOnly(group.APIGroups[0], name)
			rule.Verbs = slices.DeleteFunc(rule.Verbs, func(v string) bool { return v == verb && name == resource })
			rules = append(rules, rule)
		}
	}
	return rules
}

var _ = Describe("Bad input gets one message and exit 2", func() {
	var m *monitor

	BeforeEach(func() {
		act.Install(testcluster.Installation{Operators: []string{"dns"}})
		m = newMonitor()
	})

	It("for a missing kubeconfig", func() {
		m.kubeconfig = filepath.Join(m.dir, "no-such-file")
		m.run().expectRefusal("kubeconfig", "no-such-file")
	})

	It("for no kubeconfig at all", func() {
		m.kubeconfig = ""
		m.run().expectRefusal("--kubeconfig")
	})

	It("for an unknown context", func() {
		m.run("--context", "no-such-context").expectRefusal("no-such-context")
	})

	It("for a rejected token", func() {
		m.as("stranger").run().expectRefusal(`(?i)unauthorized|credentials`)
	})

	It("for an unreachable server", func() {
		proxy, err := cluster.NewProxy(cluster.API.URL)
		Expect(err).NotTo(HaveOccurred())
		proxy.Close()
		Expect(cluster.WriteKubeconfig(m.kubeconfig, proxy.URL, watcher)).To(Succeed())
		m.run().expectRefusal(proxy.URL)
	})

	It("for a cluster that is not OpenShift", func(ctx context.Context) {
		ownCluster(ctx, testcluster.Options{Flavor: testcluster.Kubernetes})
		m.as(watcher).run().expectRefusal(`not .*OpenShift`)
	})

	DescribeTable("for a missing permission, naming it, "+
		"and the same command works once it is granted", func(ctx context.Context, verb, resource string) {
		Expect(cluster.API.Grant(ctx, watcher, readRulesWithout(verb, resource)...)).To(Succeed())
		m.run().expectRefusal(verb + ".*" + resource)

		Expect(cluster.API.Grant(ctx, watcher, readRules...)).To(Succeed())
		Expect(m.watch().stop(syscall.SIGTERM)).To(Equal(exitInconclusive))
	},
		Entry(nil, "list", "clusteroperators"),
		Entry(nil, "watch", "clusteroperators"),
		Entry(nil, "list", "clusterversions"),
		Entry(nil, "watch", "nodes"),
		Entry(nil, "list", "machineconfigpools"),
	)

	It("for an unknown policy key, before anything is recorded", func() {
		m.withPolicy("timeLimits: {default: 1m}").run().expectRefusal(`policy\.yaml:3`, "timeLimits")
		Expect(m.artifact(recordingFile)).NotTo(BeAnExistingFile())
	})

	It("for a broken exception, before anything is recorded", func() {
		path := writeFile(m.dir, "known.yaml", `exceptions:
  - {id: a, rule: uptime, operator: dns, reasons: [A], byDesign: true, note: No such rule.}
`)
		m.run("--exceptions", path).expectRefusal(`known\.yaml:2`, "uptime")
		Expect(m.artifact(recordingFile)).NotTo(BeAnExistingFile())
	})

	It("for an unwritable artifact folder", func() {
		// Permissions would not stop root, but a file in the way does.
		m.artifacts = filepath.Join(writeFile(m.dir, "in-the-way", ""), "artifacts")
		m.run().expectRefusal("in-the-way")
	})

	It("for a broken line in a recording, which it leaves as it is", func() {
		Expect(m.watch().stop(syscall.SIGTERM)).To(Equal(exitInconclusive))
		const broken = 3
		lines := strings.SplitAfter(readFile(m.artifact(recordingFile)), "\n")
		lines[broken-1] = `{"time": oops` + "\n"
		path := writeFile(m.artifacts, recordingFile, strings.Join(lines, ""))

		m.replay().expectRefusal(fmt.Sprintf(`recording\.jsonl:%d\b`, broken))
		Expect(os.ReadFile(path)).To(BeEquivalentTo(strings.Join(lines, "")))
	})

	It("for a missing input", func() {
		m.check("no-such-input").expectRefusal("no-such-input")
	})

	DescribeTable("for a bad argument, naming it", func(named string, args ...string) {
		m.run(args...).expectRefusal(named)
	},
		Entry(nil, "--no-such-flag", "--no-such-flag"),
		Entry(nil, "everything", "--scope", "everything"),
		Entry(nil, "tomorrow", "--until", "tomorrow"),
		Entry(nil, "soon", "--timeout", "soon"),
		Entry(nil, "hide", "--junit-excused", "hide"),
		Entry(nil, "no-such-command", "--", "no-such-command"),
	)
})
