package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/internal/status"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const eventsFile = "events.jsonl"

func (m *monitor) events() (all []result.Event) {
	GinkgoHelper()
	content := readFile(m.artifact(eventsFile))
	for line := range strings.Lines(content[:strings.LastIndexByte(content, '\n')+1]) {
		var e result.Event
		Expect(json.Unmarshal([]byte(line), &e)).To(Succeed())
		all = append(all, e)
	}
	return all
}

// eventsAbout lists the types of the events whose subjects begin so.
func (m *monitor) eventsAbout(subject string) (types []result.EventType) {
	GinkgoHelper()
	for _, e := range m.events() {
		if strings.HasPrefix(e.Subject, subject) {
			types = append(types, e.Type)
		}
	}
	return types
}

func program(names ...string) string {
	GinkgoHelper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	skipOutsideCI(fmt.Errorf("%s is not on PATH; .ci/run installs it", names[0]))
	return ""
}

// manualHook writes one of the manual's scripts to the monitor's folder, and returns the command that runs it.
func (m *monitor) manualHook(name string) string {
	GinkgoHelper()
	program("jq")
	program("curl")
	script := regexp.MustCompile("(?s)#!/bin/sh\n# " + name + "\n[^`]*").FindString(readFile("../../docs/unattended.md"))
	Expect(script).NotTo(BeEmpty())
	return "sh " + writeFile(m.dir, name, script)
}

var _ = Describe("Events", func() {
	BeforeEach(func() { act.Install(testcluster.Installation{}) })

	It("go to the file and to a hook that fails, once each across a kill, and change no verdict", func() {
		m := newMonitor()
		hooked := filepath.Join(m.dir, "hooked")
		hook := []string{"--on-event", "env >>" + hooked + ".env; cat >>" + hooked + "; exit 7"}
		m.watch(hook...)
		act.StartUpgrade(next)
		act.Flip("dns", testcluster.Available, "Unplugged", "")
		m.awaitOutput("the hook failed for the violation event: exit status 7")
		m.stop(syscall.SIGKILL)

		again := m.resume(hook...)
		act.Recover("dns", testcluster.Available)
		again.awaitOutput("ended dns")
		act.FinishUpgrade()
		Expect(again.exitCode()).To(Equal(exitFailed))
		Expect(m.eventsAbout("")).To(HaveExactElements(result.EventUpgradeStarted, result.EventViolation,
			result.EventCleared, result.EventControlPlaneDone, result.EventFinished))
		Expect(m.events()[1]).To(And(HaveField("Rule", "available"), HaveField("Operator", "dns")))
		Expect(m.events()[4].Verdict).To(Equal(result.Fail))
		Expect(readFile(hooked)).To(Equal(readFile(m.artifact(eventsFile))))
		Expect(readFile(hooked + ".env")).NotTo(Or(ContainSubstring(next), ContainSubstring("Unplugged")))
		Expect(newMonitor().check(m.artifacts).exitCode()).To(Equal(exitFailed), "the folder is still one run")
	})

	It("end with finished after SIGTERM, though the hook hangs on the others", func() {
		m := newMonitor()
		m.watch("--on-event", "grep finished >last || sleep 600")
		act.StartUpgrade(next)
		act.Blip("dns", testcluster.Available, "Down", "")
		m.awaitOutput("violation dns")
		Expect(m.stop(syscall.SIGTERM)).To(Equal(exitFailed))
		Expect(readFile(filepath.Join(m.dir, "last"))).To(ContainSubstring(`"verdict":"fail"`))
	})

	It("are late once the estimate passes the deadline, and status has that estimate", func() {
		m := watch("--deadline", "3m")
		act.StartUpgrade(next)
		m.awaitOutput("late the upgrade should finish about")
		late := m.events()[1]
		Expect(late.Estimate.Finish).To(BeTemporally(">", late.Deadline))

		look := func() (s status.Status) {
			once := newMonitor()
			once.status("--output", "json")
			Expect(json.Unmarshal(once.output.Contents(), &s)).To(Succeed())
			return s
		}
		s := look()
		Expect(s.Estimate.Earliest).To(BeTemporally(">", s.Time))
		Expect(s.Estimate.Finish).To(And(BeTemporally(">", s.Estimate.Earliest), BeTemporally("<", s.Estimate.Latest)))
		act.Flip("config-operator", testcluster.Available, "Down", "")
		act.WaitOn("config-operator")
		Expect(look().Estimate).To(BeNil())
	})

	It("reach a chat webhook by the manual's script", func() {
		posts := make(chan []byte, 9)
		chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			posts <- body
		}))
		defer chat.Close()
		m := newMonitor()
		m.env = []string{"WEBHOOK=" + chat.URL}
		m.watch("--on-event", m.manualHook("chat.sh"))
		act.Upgrade(next)
		m.expectPass()
		Expect(posts).To(HaveLen(3))
		Expect(string(<-posts)).To(ContainSubstring(`"text": "upgrade-started: ` + installed + " to " + next))
	})

	It("raise and resolve an alert in Alertmanager by the manual's script", func(ctx context.Context) {
		m := newMonitor()
		url := startAlertmanager(ctx, m.dir)
		firing := func() (string, error) {
			alerts, err := exec.CommandContext(ctx, program("curl"), "-fsS", url+"/api/v2/alerts").Output()
			return strings.TrimSpace(string(alerts)), err
		}
		Eventually(firing).Should(Equal("[]"))
		m.env = []string{"ALERTMANAGER=" + url}
		m.watch("--on-event", m.manualHook("alert.sh"))
		act.StartUpgrade(next)
		act.Flip("dns", testcluster.Available, "Down", "")
		Eventually(firing).Should(ContainSubstring(`"subject":"dns [available]"`))
		act.Recover("dns", testcluster.Available)
		Eventually(firing).Should(Equal("[]"))
		Expect(m.printed()).NotTo(ContainSubstring("hook"))
	})
})

// startAlertmanager returns the URL of one that listens on loopback alone, and tells nobody.
func startAlertmanager(ctx context.Context, dir string) string {
	GinkgoHelper()
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	Expect(free.Close()).To(Succeed())
	config := writeFile(dir, "alertmanager.yaml", "route: {receiver: nobody}\nreceivers: [{name: nobody}]\n")
	cmd := exec.CommandContext(ctx, program("prometheus-alertmanager", "alertmanager"), "--config.file="+config,
		"--storage.path="+dir, "--web.listen-address="+free.Addr().String(), "--cluster.listen-address=")
	cmd.Stderr = GinkgoWriter
	exited, err := testcluster.StartChild(cmd)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() {
		Expect(cmd.Process.Kill()).To(Or(Succeed(), MatchError(os.ErrProcessDone)))
		Eventually(exited).Should(Receive())
	})
	return "http://" + free.Addr().String()
}
