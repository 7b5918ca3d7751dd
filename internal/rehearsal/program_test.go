package rehearsal

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
	"github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// patience is generous, since it is only ever spent on a failure.
const patience = 8 * time.Minute

// program is one rehearsal of the example operator, with a working and a temporary folder of its own.
type program struct {
	dir, temp string
	cmd       *exec.Cmd
	output    *gbytes.Buffer
	exited    chan struct{}
}

// startProgram runs the script in a shell as COMMAND. It has no Go on its PATH.
func startProgram(env []string, script string, flags ...string) *program {
	GinkgoHelper()
	p := &program{
		dir: GinkgoT().TempDir(), temp: GinkgoT().TempDir(), output: gbytes.NewBuffer(), exited: make(chan struct{}),
	}
	self, err := os.Executable()
	Expect(err).NotTo(HaveOccurred())
	usual := []string{"--operator=example", "--quiet=1s", "--step-timeout=" + patience.String()}
	args := slices.Concat(usual, flags, []string{"--", "sh", "-c", script})
	p.cmd = exec.Command(self, args...) //nolint:noctx // The cleanup below ends it.
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = p.dir, p.output, p.output
	p.cmd.Env = append([]string{asProgram + "=1", "PATH=/usr/bin:/bin", "HOME=" + p.dir, "TMPDIR=" + p.temp}, env...)
	Expect(os.Mkdir(filepath.Join(p.dir, ".kube"), 0o700)).To(Succeed())
	write(p.dir, ".kube/config", "the user's own")
	write(p.dir, ".profile", "the user's own")
	waited, err := cluster.StartChild(p.cmd)
	Expect(err).NotTo(HaveOccurred())
	go func() {
		GinkgoWriter.Println("a rehearsal ended:", <-waited)
		close(p.exited)
	}()
	DeferCleanup(func() {
		_ = p.cmd.Process.Signal(syscall.SIGTERM) // It fails only if the program has ended.
		<-p.exited
	})
	return p
}

func (p *program) printed() string { return string(p.output.Contents()) }

func (p *program) read(name string) string {
	GinkgoHelper()
	content, err := os.ReadFile(filepath.Join(p.dir, name))
	Expect(err).NotTo(HaveOccurred())
	return string(content)
}

// awaitOutput fails as soon as the program has ended without saying the words.
func (p *program) awaitOutput(words string) {
	GinkgoHelper()
	Eventually(func() string {
		select {
		case <-p.exited:
			return words
		default:
			return p.printed()
		}
	}, patience, tick).Should(ContainSubstring(words))
	Expect(p.printed()).To(ContainSubstring(words))
}

func (p *program) expectExit(code int) {
	GinkgoHelper()
	Eventually(p.exited, patience, tick).Should(BeClosed(), p.printed)
	Expect(p.cmd.ProcessState.ExitCode()).To(Equal(code), p.printed)
	Expect(p.printed()).NotTo(ContainSubstring("DATA RACE"))
	Expect(os.ReadDir(p.temp)).To(BeEmpty())
}

// outcomes has the verdict, and that of each blocking rule.
func (p *program) outcomes() map[string]result.Outcome {
	GinkgoHelper()
	var r result.Result
	Expect(json.Unmarshal([]byte(p.read("out/"+report.ResultFile)), &r)).To(Succeed())
	outcomes := map[string]result.Outcome{"verdict": r.Verdict}
	for _, c := range r.Cases {
		if c.Blocking {
			outcomes[c.Rule] = c.Outcome
		}
	}
	return outcomes
}

// expectSameOnReplay judges the recording again, with the monitor.
func (p *program) expectSameOnReplay(required ...string) {
	GinkgoHelper()
	out := filepath.Join(p.dir, "out")
	check, replayed := cli.New(), &strings.Builder{}
	check.SetOut(replayed)
	check.SetArgs(append([]string{
		"check", filepath.Join(out, "recording.jsonl"), "--policy", filepath.Join(out, policyFile),
		"--operator=example", "--no-builtin-exceptions", "--output=json",
	}, required...))
	_ = check.Execute() // Its exit code follows from its result.
	Expect(replayed.String()).To(Equal(p.read("out/" + report.ResultFile)))
}

// The rehearsals mostly wait, so they all run side by side.
var _ = Describe("A rehearsal", Label("server"), Ordered, ContinueOnFailure, func() {
	var buggy, fixed, exiting, absent, interrupted, abandoned *program

	BeforeAll(func(ctx context.Context) {
		apiServer, _, err := cluster.Prepare(ctx, GinkgoT().Logf)
		Expect(err).NotTo(HaveOccurred())
		assets := filepath.Dir(apiServer)
		if _, err := exec.LookPath(filepath.Join(assets, "kube-scheduler")); err != nil && os.Getenv("CI") == "" {
			Skip("there is no kube-scheduler beside kube-apiserver")
		}
		dir := GinkgoT().TempDir()
		operator := filepath.Join(dir, "operator")
		output, err := exec.CommandContext(ctx, "go", "build", "-o", operator, "../../examples/operator").CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", output)
		here, err := os.Getwd()
		Expect(err).NotTo(HaveOccurred())

		env := []string{
			"KUBEBUILDER_ASSETS=" + assets, "OPERATOR=" + operator,
			"KUBECONFIG=" + write(dir, "users-own", "not even YAML: ["), "KUBERNETES_SERVICE_HOST=127.0.0.1",
			"GUEST_KUBECONFIG=users-own", "ETCD_CONFIG_FILE=" + filepath.Join(dir, "absent"),
		}
		example, extras := "--manifests="+here+"/../../examples/operator", "--manifests="+here+"/testdata"
		const out = "--artifact-dir=out"
		// The quiet is also how long busy controllers have to give the new node its pod.
		buggy = startProgram(env, `exec "$OPERATOR" --bug`, out, example, "--quiet=6s")
		fixed = startProgram(env, `env > environment; cat ~/.kube/config ~/.profile > at-home; exec "$OPERATOR"`,
			out, example, extras)
		exiting = startProgram(env, `"$OPERATOR" & until [ -e die ]; do sleep 0.2; done; echo "last words"`,
			out, example, "--only=scale-up", "--repeat=100")
		absent = startProgram(env, `printf 'no config \033[2J\npassword=hunter2hunter2\n'; exec sleep 999`,
			out, "--step-timeout=2s")
		interrupted = startProgram(env,
			`sleep 999 & echo $! > child; trap '' TERM; echo "$KUBECONFIG" > path; : > "$TMPDIR/litter"; "$OPERATOR"`,
			example, "--only=scale-up", "--repeat=100")
		abandoned = startProgram(env, `echo "cannot connect"; : > started; exec sleep 999`, out)
	})

	It("shows and keeps the log of an operator that is given up on before it is up", func() {
		started := filepath.Join(abandoned.dir, "started")
		Eventually(started, patience, tick).Should(BeAnExistingFile(), abandoned.printed)
		Expect(abandoned.cmd.Process.Signal(os.Interrupt)).To(Succeed())
		abandoned.expectExit(3)
		Expect(abandoned.printed()).To(ContainSubstring("| cannot connect"))
		Expect(abandoned.read("out/" + logFile)).To(ContainSubstring("cannot connect"))
	})

	It("leaves nothing running or on disk after Ctrl-C", func(ctx context.Context) {
		interrupted.awaitOutput("adding node")
		config, err := clientcmd.BuildConfigFromFlags("", strings.TrimSpace(interrupted.read("path")))
		Expect(err).NotTo(HaveOccurred())
		Expect(config.Host).To(HavePrefix("https://127.0.0.1:"))
		ask := func() error {
			return corev1client.NewForConfigOrDie(config).RESTClient().Get().AbsPath("/version").Do(ctx).Error()
		}
		Expect(ask()).To(Succeed())

		Expect(interrupted.cmd.Process.Signal(os.Interrupt)).To(Succeed())
		interrupted.expectExit(3)
		Expect(ask()).NotTo(Succeed())
		Expect(interrupted.read(".profile")).To(Equal("the user's own"))
		Expect(filepath.Glob(filepath.Join(interrupted.dir, "upgrade-rehearsal-*"))).To(BeEmpty())
		child, err := strconv.Atoi(strings.TrimSpace(interrupted.read("child")))
		Expect(err).NotTo(HaveOccurred())
		// Where nothing reaps orphans, it stays as a zombie, whose command line is empty.
		Eventually(func() []byte {
			commandLine, _ := os.ReadFile("/proc/" + strconv.Itoa(child) + "/cmdline")
			return commandLine
		}, patience).Should(BeEmpty())
	})

	It("never passes an operator that exits, though with 0 and after a clean round", func() {
		exiting.awaitOutput("round 2 of 100")
		write(exiting.dir, "die", "")
		exiting.expectExit(4)
		Expect(exiting.printed()).To(And(ContainSubstring("| last words"), ContainSubstring("the operator exited")))
		Expect(exiting.outcomes()).To(HaveKeyWithValue("verdict", result.Inconclusive))
		exiting.expectSameOnReplay("--require=scale-up")
	})

	It("shows the last lines of an operator that never comes up, as plain text with no secret", func() {
		absent.expectExit(3)
		Expect(absent.printed()).To(And(
			ContainSubstring("its ClusterOperator has no status"), ContainSubstring("| no config"),
			ContainSubstring("and rehearse again"),
			Not(ContainSubstring("\x1b")), Not(ContainSubstring("hunter2"))))
		Expect(absent.read("out/" + logFile)).To(And(ContainSubstring("no config"), Not(ContainSubstring("hunter2"))))
		Expect(absent.outcomes()).To(HaveKeyWithValue("verdict", result.Inconclusive))
	})

	Describe("of the fixed operator", func() {
		It("has the manifests' objects, and moves their pods by eviction", func(ctx context.Context) {
			fixed.awaitOutput("rebooting node worker-2")
			_, path, _ := strings.Cut(fixed.read("environment"), "KUBECONFIG=")
			path, _, _ = strings.Cut(path, "\n")
			config, err := clientcmd.BuildConfigFromFlags("", path)
			Expect(err).NotTo(HaveOccurred())
			client := corev1client.NewForConfigOrDie(config)
			DeferCleanup(func(ctx context.Context) error {
				release := []byte(`{"metadata": {"finalizers": null}}`)
				_, err := client.Pods("default").Patch(ctx, "last", types.MergePatchType, release, metav1.PatchOptions{})
				return err
			})
			get := func(path string) string {
				body, err := client.RESTClient().Get().RequestURI(path).DoRaw(ctx)
				Expect(err).NotTo(HaveOccurred(), path)
				return string(body)
			}
			Expect(get("/apis/example.com/v1/namespaces/default/mice/one")).To(ContainSubstring(`"said":"squeak"`))
			Expect(get("/apis/config.openshift.io/v1/featuregates/cluster")).To(And(
				ContainSubstring("NotYetInvented"), ContainSubstring("DNSNameResolver"), ContainSubstring(`"version":"4.21.1"`)))
			Expect(get("/apis/config.openshift.io/v1/networks/cluster")).To(MatchRegexp(`"status":.*172\.30\.0\.0/16`))
			Expect(get("/apis/apps/v1/namespaces/default/deployments/shop")).To(ContainSubstring(`"availableReplicas":`))
			Expect(get("/metrics")).To(MatchRegexp(`apiserver_request_total\{code="201".*subresource="eviction"`))
		})

		It("passes", func() {
			fixed.expectExit(0)
			Expect(fixed.outcomes()).To(And(HaveKey("scale-up"), HaveKey("node-reboot"), HaveEach(result.Pass)))
			Expect(fixed.read("environment")).To(And(
				ContainSubstring("RELEASE_VERSION=4.21.1"), Not(ContainSubstring("users-own")),
				Not(ContainSubstring("KUBERNETES_"))))
			Expect(fixed.read("at-home")).To(MatchRegexp(`(?s)^apiVersion.*server: https://127\.0\.0\.1:.*the user's own$`))
			Expect(fixed.read("out/" + logFile)).To(MatchRegexp(`(?s)agent:4\.21\.0.*agent:4\.21\.1`))
			Expect(fixed.read("out/" + report.JUnitFile)).To(ContainSubstring(`<testsuite name="upgrade-conformance"`))
		})
	})

	It("fails the operator with the bug, for that alone", func() {
		buggy.expectExit(1)
		Expect(buggy.outcomes()).To(Equal(map[string]result.Outcome{
			"verdict": result.Fail, "scale-up": result.Fail, "node-reboot": result.Fail,
			"available": result.Pass, "degraded": result.Pass, "time-limit": result.Pass, "coverage": result.Pass,
		}))
		Expect(buggy.read("out/" + report.PageFile)).To(ContainSubstring("--policy=" + policyFile))
		buggy.expectSameOnReplay("--require=scale-up", "--require=node-reboot")
	})
})
