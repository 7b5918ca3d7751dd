package cluster_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/internal/session"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

const (
	available = testcluster.Available
	degraded  = testcluster.Degraded
	target    = "4.22.0"
)

// brisk shortens the waits that would make a spec take minutes.
var brisk = cluster.Timing{MaxBackoff: time.Second, Heartbeat: 200 * time.Millisecond}

// rig is two API servers on one etcd. The recorder reaches the watched one,
// itself or through a proxy, while act writes through the other.
type rig struct {
	cluster *testcluster.Cluster
	watched *testcluster.APIServer
	// link is the watched server's way to etcd.
	link  *testcluster.Link
	proxy *testcluster.Proxy
	act   *testcluster.Actor

	dir, kubeconfig string
	log             *recording.Log
	recorder        *cluster.Recorder
}

// newRig declares the nodes that set a rig up, inside an Ordered container.
func newRig() *rig {
	r := &rig{}
	BeforeAll(func(ctx context.Context) {
		var err error
		r.cluster, err = testcluster.Start(ctx, testcluster.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(r.cluster.Stop)
		r.link, err = testcluster.NewLink(ctx, r.cluster.Etcd.Address)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(r.link.Close)
		r.watched, err = r.cluster.AddAPIServer(ctx, testcluster.ServerOptions{EtcdAddress: r.link.Address})
		Expect(err).NotTo(HaveOccurred())
		r.act = r.cluster.API.Actor(func(err error) { Fail(err.Error(), 3) })
	})
	BeforeEach(func(ctx context.Context) {
		Expect(r.cluster.API.Reset(ctx)).To(Succeed())
		r.act.Install(testcluster.Installation{})
		var err error
		r.proxy, err = r.cluster.NewProxy(r.watched.URL)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(r.proxy.Close)
		r.dir = GinkgoT().TempDir()
		r.kubeconfig = filepath.Join(r.dir, "kubeconfig")
		r.connect(r.proxy.URL, testcluster.Admin)
	})
	return r
}

func (r *rig) connect(url string, user testcluster.User) {
	GinkgoHelper()
	Expect(r.cluster.WriteKubeconfig(r.kubeconfig, url, user)).To(Succeed())
}

func (r *rig) path() string { return filepath.Join(r.dir, recording.FileName) }

// start begins a recording, or resumes the spec's.
func (r *rig) start(ctx context.Context, timing cluster.Timing) {
	GinkgoHelper()
	var err error
	r.log, err = recording.OpenLog(r.path(), "", "test", true)
	Expect(err).NotTo(HaveOccurred())
	r.recorder = cluster.New(r.log, cluster.Options{Config: session.Kubeconfig(r.kubeconfig, ""), Timing: timing})
	Expect(r.recorder.Start(ctx)).To(Succeed())
	DeferCleanup(func() {
		if r.recorder != nil {
			r.stop()
		}
	})
}

// startUpgrade is start, and an upgrade that the recorder has seen begin.
func (r *rig) startUpgrade(ctx context.Context, timing cluster.Timing) {
	GinkgoHelper()
	r.start(ctx, timing)
	r.act.StartUpgrade(target)
	Eventually(r.soFar).Should(HaveField("Upgrades", HaveLen(1)))
}

// awaitNextSecond returns once a write would get another timestamp than those before it.
func awaitNextSecond() {
	GinkgoHelper()
	Eventually(func() int64 { return time.Now().Unix() }).Should(BeNumerically(">", time.Now().Unix()))
}

// stop ends the recording and judges the file.
func (r *rig) stop() *result.Result {
	GinkgoHelper()
	r.recorder.Stop(recording.End{Reason: "test"}, false)
	r.recorder = nil
	rec, err := recording.Read(strings.NewReader(r.written()), r.path())
	Expect(err).NotTo(HaveOccurred())
	Expect(r.log.Close()).To(Succeed())
	Expect(rec).To(Equal(r.log.Recording()), "a run judges what it holds, and a replay what is in the file")
	return judged(rec)
}

// finish completes the upgrade, waits for every gap to close, and stops.
func (r *rig) finish() *result.Result {
	GinkgoHelper()
	r.act.FinishUpgrade()
	Eventually(r.soFar).ShouldNot(haveGap("", recording.Open))
	return r.stop()
}

func (r *rig) soFar() *result.Result { return judged(r.log.Recording()) }

func (r *rig) written() string {
	GinkgoHelper()
	content, err := os.ReadFile(r.path())
	Expect(err).NotTo(HaveOccurred())
	return string(content)
}

// disconnect has the proxy refuse everything, and waits for the recorder to notice.
func (r *rig) disconnect(code int) {
	GinkgoHelper()
	r.proxy.Break(testcluster.Refuse(code))
	Eventually(r.soFar).Should(haveGap(recording.KindOperator, recording.Open))
}

func judged(rec *recording.Recording) *result.Result {
	j := judge.Judge{Policy: rules.DefaultPolicy()}
	return j.Evaluate(rec).Result
}

// haveGap matches a result with such a gap. An empty kind is any.
func haveGap(kind recording.Kind, closures ...recording.Closure) OmegaMatcher {
	return HaveField("Gaps", ContainElement(Satisfy(func(g result.Gap) bool {
		return (kind == "" || g.Kind == string(kind)) && slices.Contains(closures, recording.Closure(g.Closure))
	})))
}

// problems lists the blocking cases that failed, each with its findings' first
// reasons, and those that are inconclusive.
func problems(r *result.Result) (names []string) {
	for _, c := range r.Cases {
		if c.Blocking && (c.Outcome == result.Fail || c.Outcome == result.Inconclusive) {
			name := string(c.Outcome) + " " + c.Rule + "/" + c.Operator
			for _, f := range c.Findings {
				name += " " + slices.Concat(f.Reasons, []string{""})[0]
			}
			names = append(names, name)
		}
	}
	return names
}

func findingsOf(r *result.Result, rule, operator string) []result.Finding {
	isWanted := func(c result.Case) bool { return c.Rule == rule && c.Operator == operator }
	return r.Cases[slices.IndexFunc(r.Cases, isWanted)].Findings
}
