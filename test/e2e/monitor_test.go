package e2e_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

// The binary's exit codes.
const (
	exitConforms      = 0
	exitFailed        = 1
	exitBadInput      = 2
	exitInconclusive  = 3
	exitCommandFailed = 4
)

// quickPolicy closes a window a second after its upgrade finishes, or its node is Ready.
const quickPolicy = "upgrade: {settle: 1s, rolloutQuiet: 1s}\nscaleUp: {settle: 1s}\n"

// monitor is one invocation of the binary, in a folder of its own. Its paths
// become flags: change them before starting it, or empty one to leave its flag out.
type monitor struct {
	// dir is its working and home folder.
	dir                                      string
	artifacts, kubeconfig, policy, readyFile string
	// env is added to an environment that names no cluster and no artifact folder.
	env []string
	// program is the binary, or something that runs it.
	program string
	// builtin keeps the built-in exceptions, which would tie most specs to today's list.
	builtin bool

	cmd *exec.Cmd
	// output has both streams.
	output, stderr *gbytes.Buffer
	exited         chan struct{}
}

// newMonitor prepares to watch the spec's cluster as watcher, under quickPolicy.
func newMonitor() *monitor {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	m := &monitor{
		dir:        dir,
		program:    binary,
		artifacts:  filepath.Join(dir, "artifacts"),
		kubeconfig: filepath.Join(dir, "kubeconfig"),
		readyFile:  filepath.Join(dir, "ready"),
	}
	return m.as(watcher).withPolicy("")
}

// watch starts `run` and returns once it is recording.
func watch(args ...string) *monitor {
	GinkgoHelper()
	return newMonitor().watch(args...)
}

func (m *monitor) as(user testcluster.User) *monitor {
	GinkgoHelper()
	Expect(cluster.WriteKubeconfig(m.kubeconfig, cluster.API.URL, user)).To(Succeed())
	return m
}

// onPath makes a program known by that name to what the monitor runs.
func (m *monitor) onPath(name, program string) *monitor {
	GinkgoHelper()
	Expect(os.MkdirAll(filepath.Join(m.dir, "bin"), 0o700)).To(Succeed())
	Expect(os.Symlink(program, filepath.Join(m.dir, "bin", name))).To(Or(Succeed(), MatchError(os.ErrExist)))
	return m
}

// withPolicy adds top-level keys to quickPolicy.
func (m *monitor) withPolicy(keys string) *monitor {
	GinkgoHelper()
	m.policy = writeFile(m.dir, "policy.yaml", quickPolicy+keys+"\n")
	return m
}

func (m *monitor) watch(args ...string) *monitor {
	GinkgoHelper()
	return m.run(args...).awaitReady()
}

// run starts `run` and returns at once.
func (m *monitor) run(args ...string) *monitor {
	GinkgoHelper()
	return m.start(slices.Concat([]string{"run"}, m.judgeFlags(),
		flag("--kubeconfig", m.kubeconfig), flag("--ready-file", m.readyFile), args)...)
}

// check starts `check` and returns at once.
func (m *monitor) check(args ...string) *monitor {
	GinkgoHelper()
	return m.start(slices.Concat([]string{"check"}, m.judgeFlags(), args)...)
}

// replay starts a `check` of this monitor's recording, under the same policy.
func (m *monitor) replay(args ...string) *monitor {
	GinkgoHelper()
	again := newMonitor()
	again.policy, again.builtin = m.policy, m.builtin
	return again.check(append([]string{m.artifact(recordingFile)}, args...)...)
}

func (m *monitor) judgeFlags() []string {
	flags := slices.Concat(flag("--artifact-dir", m.artifacts), flag("--policy", m.policy))
	if !m.builtin {
		flags = append(flags, "--no-builtin-exceptions")
	}
	return flags
}

func flag(name, value string) []string {
	if value == "" {
		return nil
	}
	return []string{name, value}
}

// start runs the binary with exactly these arguments, until the spec ends at most.
func (m *monitor) start(args ...string) *monitor {
	GinkgoHelper()
	m.output, m.stderr, m.exited = gbytes.NewBuffer(), gbytes.NewBuffer(), make(chan struct{})
	//nolint:noctx // It outlives the node that starts it; the cleanup below ends it.
	m.cmd = exec.Command(m.program, args...)
	m.cmd.Dir = m.dir
	path := filepath.Join(m.dir, "bin") + string(os.PathListSeparator) + os.Getenv("PATH")
	m.cmd.Env = append([]string{"PATH=" + path, "HOME=" + m.dir, "GORACE=atexit_sleep_ms=0"}, m.env...)
	m.cmd.Stdout = io.MultiWriter(m.output, GinkgoWriter)
	m.cmd.Stderr = io.MultiWriter(m.output, m.stderr, GinkgoWriter)
	m.cmd.WaitDelay = time.Second // A COMMAND that lives on holds the pipes open.
	GinkgoWriter.Println("$ upgrade-monitor", args)

	waited, err := testcluster.StartChild(m.cmd)
	Expect(err).NotTo(HaveOccurred())
	process, exited, stderr := m.cmd.Process, m.exited, m.stderr
	go func() {
		if err := <-waited; err != nil {
			GinkgoWriter.Println("upgrade-monitor ended:", err)
		}
		close(exited)
	}()
	DeferCleanup(func() {
		_ = process.Kill() // It fails only if the monitor has ended.
		<-exited
		Expect(string(stderr.Contents())).NotTo(Or(ContainSubstring("DATA RACE"), ContainSubstring("panic:")))
	})
	return m
}

// await polls until the assertion holds, and fails as soon as it no longer can.
func (m *monitor) await(assert func(Gomega)) {
	GinkgoHelper()
	for deadline := time.Now().Add(waitTimeout); ; time.Sleep(pollInterval) {
		lastTry := !m.running() || time.Now().After(deadline)
		if lastTry {
			assert(Default)
			return
		}
		held := true
		assert(NewGomega(func(string, ...int) { held = false }))
		if held {
			return
		}
	}
}

func (m *monitor) awaitReady() *monitor {
	GinkgoHelper()
	m.await(func(g Gomega) { g.Expect(m.readyFile).To(BeAnExistingFile()) })
	return m
}

// awaitOutput waits for a match that comes after the previous call's.
func (m *monitor) awaitOutput(pattern string) {
	GinkgoHelper()
	m.await(func(g Gomega) { g.Expect(m.output).To(gbytes.Say(pattern)) })
}

// awaitRecorded waits until the recording holds the text, such as a reason.
func (m *monitor) awaitRecorded(text string) {
	GinkgoHelper()
	m.await(func(g Gomega) { g.Expect(readFile(m.artifact(recordingFile))).To(ContainSubstring(text)) })
}

func (m *monitor) running() bool {
	select {
	case <-m.exited:
		return false
	default:
		return true
	}
}

// outlastsWindow asserts that the monitor goes on recording after it has seen the
// upgrade's window close.
func (m *monitor) outlastsWindow() {
	GinkgoHelper()
	m.awaitOutput("upgrade window closed")
	act.SetCondition("console", testcluster.Available, testcluster.True, "PastTheWindow", "")
	m.awaitRecorded("PastTheWindow")
	Expect(m.printed()).NotTo(ContainSubstring("stopping"))
}

// exitCode waits for the monitor to stop by itself.
func (m *monitor) exitCode() int {
	GinkgoHelper()
	Eventually(m.exited).Should(BeClosed(), "the monitor did not stop")
	return m.cmd.ProcessState.ExitCode()
}

// stop signals the monitor alone, not its process group, and returns its exit code.
func (m *monitor) stop(signal syscall.Signal) int {
	GinkgoHelper()
	Expect(m.cmd.Process.Signal(signal)).To(Succeed())
	return m.exitCode()
}

func (m *monitor) printed() string { return string(m.output.Contents()) }
