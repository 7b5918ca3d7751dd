package remote_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/fsouza/fake-gcs-server/fakestorage"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/remote"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func TestRemote(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "remote")
}

const (
	bucket     = "results"
	job        = "logs/periodic-4.21-upgrade"
	run        = job + "/100"
	testStep   = "artifacts/e2e/openshift-e2e-test/"
	eventsFile = testStep + "artifacts/junit/e2e-events_20260302-100000.json"
	dataFile   = testStep + "artifacts/junit/cluster-data_20260302-100000.json"
	// longAgo is a finished.json of 2020.
	longAgo = `{"timestamp":1600000000,"result":"SUCCESS"}`
	secret  = "hunter2hunter2"
)

var (
	store *fakestorage.Server
	// storage is in front of store, and prow is the host of the pages.
	storage, prow *server
	// home holds the cache.
	home string
	said *strings.Builder
	// transport dials only the servers that the spec started.
	transport *http.Transport
	started   sync.Map
)

var _ = BeforeEach(func() {
	transport = &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		if _, ours := started.Load(address); !ours {
			return nil, fmt.Errorf("%s is no server of this spec", address)
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}}
	DeferCleanup(func(before http.RoundTripper) { http.DefaultTransport = before }, http.DefaultTransport)
	http.DefaultTransport = transport

	store = must(fakestorage.NewServerWithOptions(fakestorage.Options{NoListener: true}))
	storage, prow = serve(store.HTTPHandler().ServeHTTP, false), serve(http.NotFound, false)
	home, said = GinkgoT().TempDir(), new(strings.Builder)
	for _, variable := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		GinkgoT().Setenv(variable, home)
	}
	GinkgoT().Setenv("STORAGE_EMULATOR_HOST", storage.Listener.Addr().String())
	GinkgoT().Setenv("ARTIFACT_DIR", "")
})

var _ = AfterEach(func() { Expect(prow.requests()).To(BeEmpty(), "a page's own host was contacted") })

// server keeps what it was asked, and lets a spec get in the way.
type server struct {
	*httptest.Server
	mu    sync.Mutex
	asked []*http.Request
	fault func(w http.ResponseWriter, r *http.Request) (answered bool)
}

func serve(handler http.HandlerFunc, secure bool) *server {
	s := &server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.asked = append(s.asked, r.Clone(context.Background()))
		fault := s.fault
		s.mu.Unlock()
		if fault == nil || !fault(w, r) {
			handler(w, r)
		}
	}))
	if secure {
		s.StartTLS()
	} else {
		s.Start()
	}
	started.Store(s.Listener.Addr().String(), true)
	DeferCleanup(func() {
		started.Delete(s.Listener.Addr().String())
		s.Close()
	})
	return s
}

// requests returns those since it was last called.
func (s *server) requests() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	asked := s.asked
	s.asked = nil
	return asked
}

func (s *server) setFault(fault func(http.ResponseWriter, *http.Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// fail answers the first few requests whose path ends so.
func (s *server) fail(ending string, times int, answer http.HandlerFunc) {
	left := make(chan struct{}, times)
	s.setFault(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, ending) {
			return false
		}
		select {
		case left <- struct{}{}:
			answer(w, r)
			return true
		default:
			return false
		}
	})
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

// downloaded names the files of the run that were fetched since the last look.
func downloaded() []string {
	var names []string
	for _, r := range storage.requests() {
		_, name, _ := strings.Cut(r.URL.Path, run+"/")
		if r.URL.Query().Get("alt") == "media" && name != "finished.json" {
			names = append(names, name)
		}
	}
	return names
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func sample(name string) string { return string(must(os.ReadFile("../files/testdata/" + name))) }

func gzipped(s string) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	must(io.WriteString(w, s))
	Expect(w.Close()).To(Succeed())
	return b.Bytes()
}

// fileSet has each file's content by its path.
type fileSet map[string]string

func runFiles(build int) fileSet {
	return fileSet{
		"prowjob.json": fmt.Sprintf(`{"spec":{"job":"periodic"},"status":{"build_id":"%d","url":"%s/view/gs/%s/%s/%[1]d"}}`,
			build, prow.URL, bucket, job),
		"started.json":             `{"timestamp":1599990000}`,
		"finished.json":            longAgo,
		"build-log.txt":            "ci-operator's own log\n",
		testStep + "finished.json": longAgo,
		testStep + "build-log.txt": sample("build-log.txt"),
		eventsFile:                 sample("e2e-events-current.json"),
		dataFile:                   sample("cluster-data.json"),

		testStep + "artifacts/junit/e2e-timelines_all.json":           sample("e2e-timelines.json"),
		"artifacts/e2e/ipi-install-install/build-log.txt":             "installing\n",
		"artifacts/e2e/gather-extra/build-log.txt":                    "gathering\n",
		"artifacts/e2e/gather-extra/artifacts/clusteroperators.yaml":  sample("operators.yaml"),
		"artifacts/e2e/gather-extra/artifacts/metrics/prometheus.tar": "gigabytes",
	}
}

func (f fileSet) without(names ...string) fileSet {
	for _, name := range names {
		delete(f, name)
	}
	return f
}

func (f fileSet) with(name, content string) fileSet {
	f[name] = content
	return f
}

// upload stores text gzipped, as Prow does.
func (f fileSet) upload(folder string) {
	for name, content := range f {
		o := fakestorage.Object{Content: []byte(content)}
		o.BucketName, o.Name = bucket, folder+"/"+name
		if slices.Contains([]string{".json", ".txt"}, filepath.Ext(name)) {
			o.Content, o.ContentEncoding = gzipped(content), "gzip"
		}
		store.CreateObject(o)
	}
}

func (f fileSet) folder() string {
	dir := GinkgoT().TempDir()
	for name, content := range f {
		Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)).To(Succeed())
	}
	return dir
}

func filesIn(dir string) []string {
	var paths []string
	Expect(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})).To(Succeed())
	return paths
}

func gs(path string) string       { return "gs://" + bucket + "/" + path }
func spyglass(path string) string { return prow.URL + "/view/gs/" + bucket + "/" + path }

func client() *remote.Client {
	c := remote.New(nil, said)
	c.Hurry()
	return c
}

func load(inputs ...string) (*recording.Recording, error) {
	return client().Load(context.Background(), inputs)
}

func judged(inputs ...string) *result.Result {
	GinkgoHelper()
	return (&judge.Judge{Policy: rules.DefaultPolicy()}).Evaluate(must(load(inputs...))).Result
}

// beJudgedAs compares all but the notes, which count the files that were passed over.
func beJudgedAs(files fileSet) OmegaMatcher {
	want := judged(files.folder())
	Expect(want.Verdict).To(Equal(result.Fail))
	return And(HaveField("Cases", want.Cases), HaveField("Cluster", want.Cluster), HaveField("Run.ID", want.Run.ID))
}
