package rehearsal

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func write(dir, name, content string) string {
	GinkgoHelper()
	path := filepath.Join(dir, name)
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

var _ = Describe("Before any server starts", func() {
	refusal := func(args ...string) error {
		cmd := NewCommand()
		cmd.SetErr(io.Discard)
		cmd.SetArgs(args)
		return cmd.Execute()
	}

	BeforeEach(func() {
		GinkgoT().Chdir(GinkgoT().TempDir())
		GinkgoT().Setenv("ARTIFACT_DIR", "")
	})

	DescribeTable("bad usage is refused, and leaves no folder", func(want string, args ...string) {
		Expect(refusal(args...)).To(MatchError(ContainSubstring(want)))
		Expect(os.ReadDir(".")).To(BeEmpty())
	},
		Entry(nil, "put COMMAND", "--operator=dns"),
		Entry(nil, "put COMMAND", "--operator=dns", "true"),
		Entry(nil, "--operator is missing", "--", "true"),
		Entry(nil, "plays its part", "--operator=machine-config", "--", "true"),
		Entry(nil, "COMMAND cannot be run", "--operator=dns", "--", "./absent"),
		Entry(nil, "scale-up", "--operator=dns", "--only=reboot", "--", "true"),
		Entry(nil, "--repeat 0", "--operator=dns", "--repeat=0", "--", "true"),
		Entry(nil, "unknown flag: --kubeconfig", "--operator=dns", "--kubeconfig=x", "--", "true"),
		Entry(nil, "--manifests: open absent", "--operator=dns", "--manifests=absent", "--", "true"),
		Entry(nil, "has no objects", "--operator=dns", "--manifests=.", "--", "true"),
		Entry(nil, `did you mean "strict"`, "--operator=dns", "--policy=strcit", "--", "true"),
		Entry(nil, "absent", "--operator=dns", "--exceptions=absent", "--", "true"),
	)

	DescribeTable("a fault has the user's own file and line", func(flag, content, want string) {
		Expect(refusal("--operator=dns", flag, write(".", "mine.yaml", content), "--", "true")).To(
			MatchError(ContainSubstring(want)))
	},
		Entry(nil, "--policy", "\nscaleUp: {settle: soon}", "mine.yaml:2"),
		Entry(nil, "--policy", "probes: [{name: shop, url: 'http://127.0.0.1:1'}]", "mine.yaml has probes"),
		Entry(nil, "--manifests", "{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n---\nkind: Pod", "mine.yaml:3"),
		Entry(nil, "--manifests", "- a list", "mine.yaml:1: this is not a Kubernetes object"),
		Entry(nil, "--manifests", "a: b\nc: d: e", "mine.yaml: yaml: line 2"),
	)

	It("an earlier run's folder is left alone", func() {
		earlier := write(".", "recording.jsonl", "kept")
		Expect(refusal("--operator=dns", "--artifact-dir=.", "--", "true")).To(MatchError(ContainSubstring("overwritten")))
		Expect(os.ReadFile(earlier)).To(BeEquivalentTo("kept"))
	})

	It("a missing server is named, with what to do", func() {
		assets := GinkgoT().TempDir()
		for _, name := range []string{"etcd", "kube-apiserver", "kube-controller-manager"} {
			Expect(os.Chmod(write(assets, name, ""), 0o700)).To(Succeed())
		}
		for _, variable := range []string{"KUBEBUILDER_ASSETS", "PATH", "HOME", "XDG_CACHE_HOME"} {
			GinkgoT().Setenv(variable, assets)
		}
		Expect(refusal("--operator=dns", "--", "etcd")).To(MatchError(And(
			ContainSubstring("KUBEBUILDER_ASSETS: kube-scheduler is neither beside"), ContainSubstring("put them on PATH"))))
		Expect(os.ReadDir(".")).To(BeEmpty())
	})
})

var _ = It("Manifests are chosen and ordered as for a self-managed cluster", func() {
	dir := GinkgoT().TempDir()
	object := func(kind, name, annotations string) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: %s, metadata: {name: %s, annotations: {%s}}}\n",
			kind, name, annotations)
	}
	write(dir, "image-references", "not a manifest")
	write(dir, "a.yaml", object("Secret", "plain", "")+
		object("Secret", "hosted", `include.release.openshift.io/ibm-cloud-managed: "true"`)+
		object("Secret", "ours", `include.release.openshift.io/self-managed-high-availability: "true"`)+
		object("Secret", "deleted", `release.openshift.io/delete: "true"`)+
		object("Secret", "default", `release.openshift.io/feature-set: "OKD,Default"`)+
		object("Secret", "preview", `release.openshift.io/feature-set: TechPreviewNoUpgrade`)+"---\n")
	write(dir, "b.yml", object("Namespace", "first", "")+`---
{apiVersion: config.openshift.io/v1, kind: ClusterOperator, metadata: {name: dns}, status: {versions: []}}`)
	names := func(paths ...string) (names []string) {
		objects, err := loadManifests(paths)
		Expect(err).NotTo(HaveOccurred())
		for _, o := range objects {
			Expect(o.Object).NotTo(HaveKey("status"))
			names = append(names, o.GetName())
		}
		return names
	}
	Expect(names(dir)).To(Equal([]string{"first", "plain", "ours", "default", "dns"}))

	preview := write(GinkgoT().TempDir(), "gate.json", `{"apiVersion": "config.openshift.io/v1", "kind": "FeatureGate",
	"metadata": {"name": "cluster"}, "spec": {"featureSet": "TechPreviewNoUpgrade"}}`)
	Expect(names(dir, preview)).To(And(ContainElement("preview"), Not(ContainElement("default"))))
})

var _ = Describe("The policy", func() {
	load := func(policy string) (rules.Policy, []string) {
		GinkgoHelper()
		o := options{operator: "dns", policy: policy, quiet: time.Minute}
		j, err := o.loadJudge(filepath.Join(GinkgoT().TempDir(), policyFile))
		Expect(err).NotTo(HaveOccurred())
		return j.Policy, o.requiredRules(j)
	}

	It("is the named one, with node-reboot blocking and windows that fit the quiet", func() {
		policy, required := load("default")
		Expect(policy.Rules).To(Equal(map[string]rules.Level{"node-reboot": rules.Blocking}))
		Expect(required).To(ConsistOf("scale-up", "node-reboot"))

		policy, _ = load("strict")
		Expect(policy.Rules).To(Equal(rules.StrictPolicy().Rules))
		Expect(policy.TimeLimit).To(Equal(rules.StrictPolicy().TimeLimit))
		Expect(policy.ScaleUp.Settle).To(Equal(time.Minute + cluster.PodStart))
	})

	It("gives the user's file the last word", func() {
		policy, required := load(write(GinkgoT().TempDir(), "p.yaml", "\ufeffrules: {scale-up: off}\nupgrade: {settle: 7s}"))
		Expect(policy.Rules).To(Equal(map[string]rules.Level{"node-reboot": rules.Blocking, "scale-up": rules.Off}))
		Expect(policy.Upgrade.Settle).To(Equal(7 * time.Second))
		Expect(required).To(ConsistOf("node-reboot"))
	})
})

var _ = It("The script ends only once the recording has caught up with it", func(ctx SpecContext) {
	s, w, looks := script{options: &options{stepTimeout: patience}}, watcher{}, 0
	w.open.Store("pool worker to be updated")
	Expect(s.play(ctx, func() string {
		if looks++; looks == 3 {
			w.open.Store("")
		}
		return w.unsettled()
	})).To(Succeed())
	Expect(looks).To(Equal(3))
})
