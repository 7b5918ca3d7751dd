package files_test

import (
	"archive/tar"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// epoch is when the samples' upgrade begins.
var epoch = time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)

func sample(name string) string { return string(must(os.ReadFile(filepath.Join("testdata", name)))) }

func upTo(end, s string) string {
	s, _, _ = strings.Cut(s, end)
	return s
}

// fileSet has each file's content by its path.
type fileSet map[string]string

func (f fileSet) folder() string {
	dir := GinkgoT().TempDir()
	for name, content := range f {
		path := filepath.Join(dir, name)
		Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	}
	return dir
}

func (f fileSet) tar() string {
	var b strings.Builder
	w := tar.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		_ = w.WriteHeader(&tar.Header{Name: name, Size: int64(len(f[name]))}) // A Builder never fails.
		_, _ = w.Write([]byte(f[name]))
	}
	_ = w.Close()
	return b.String()
}

// story is each object event and heartbeat as a line like "1m0s changed etcd Degraded=True".
func story(rec *recording.Recording, err error) []string {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	var lines []string
	for _, e := range rec.Events {
		kind, meta := e.Object()
		if kind == "" && e.Type != recording.Heartbeat && e.Gap == nil {
			continue
		}
		words := []string{e.Time.Sub(epoch).Truncate(time.Second).String(), string(e.Type), meta.Name}
		condition := func(name string, c recording.Condition) {
			if c.Status != "" {
				words = append(words, name+"="+string(c.Status))
			}
		}
		switch {
		case e.Operator != nil:
			condition("Available", e.Operator.Available)
			condition("Degraded", e.Operator.Degraded)
			words = append(words, e.Operator.Version("operator"))
		case e.Node != nil:
			condition("Ready", e.Node.Ready)
		case e.ClusterVersion != nil:
			for _, entry := range e.ClusterVersion.History {
				state := map[bool]string{true: "Completed", false: "Partial"}[entry.Completed]
				words = append(words, fmt.Sprintf("%s(%s)", state, entry.Version))
			}
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return lines
}

// partial matches the event which says that the input has only some of a kind.
func partial(kind recording.Kind) OmegaMatcher {
	return HaveField("Source", Equal(&recording.Source{Kind: kind, Present: true, Partial: true}))
}

func notes(rec *recording.Recording, err error) string {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	var all []string
	for _, e := range rec.Events {
		if e.Type == recording.NoteEvent {
			all = append(all, e.Note)
		}
	}
	return strings.Join(all, "\n")
}

func judged(rec *recording.Recording, err error) *result.Result {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return (&judge.Judge{Policy: rules.DefaultPolicy()}).Evaluate(rec).Result
}

// failures names the blocking cases that failed, like "degraded etcd".
func failures(r *result.Result) []string {
	var failed []string
	for _, c := range r.Cases {
		if c.Blocking && c.Outcome == result.Fail {
			failed = append(failed, c.Rule+" "+c.Operator)
		}
	}
	return failed
}
