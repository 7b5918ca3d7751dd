package files_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
)

func TestImporter(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Importer")
}

const recorded = `{"format":"upgrade-monitor-recording","formatVersion":1,"fidelity":"full","scope":"all"}
{"time":"2026-03-02T10:00:00Z","type":"initial","revision":7,"operator":{"name":"etcd"}}
{"time":"2026-03-02T10:00:01Z","type":"hear`

func tracePath(name string) string {
	return filepath.Join("..", "..", "..", "testdata", "traces", name, "watch.jsonl.gz")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func trace(name string) string {
	packed := must(os.ReadFile(tracePath(name)))
	return string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed))))))
}

func gzipped(s string) string {
	var b strings.Builder
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, s) // A Builder never fails.
	_ = w.Close()
	return b.String()
}

func save(name, content string) string {
	path := filepath.Join(GinkgoT().TempDir(), name)
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

func load(inputs ...string) (*recording.Recording, error) { return files.Load(inputs, nil) }

func pipe(content string) (*recording.Recording, error) {
	return files.Load([]string{"-"}, strings.NewReader(content))
}

var _ = Describe("A recording", func() {
	It("comes back untouched from a file, its folder, gzip and standard input", func() {
		want := must(recording.Read(strings.NewReader(recorded), ""))
		path := save("recording.jsonl", recorded)
		Expect(load(path)).To(Equal(want))
		Expect(load(filepath.Dir(path))).To(Equal(want))
		Expect(load(filepath.Dir(path), path)).To(Equal(want))
		Expect(load(filepath.Dir(save("recording.jsonl.gz", gzipped(recorded))))).To(Equal(want))
		Expect(pipe(recorded)).To(Equal(want))
	})
})

var _ = Describe("A captured trace", func() {
	DescribeTable("has its first lists and its creations", func(name string, created ...string) {
		rec := must(load(tracePath(name)))
		Expect(rec.Header.Fidelity).To(Equal(recording.Full))
		Expect(rec.Events[0].Revision).NotTo(BeZero())

		listed, seen, fresh := map[recording.Kind]int{}, map[string]bool{}, []string{}
		for _, e := range rec.Events {
			kind, meta := e.Object()
			if e.Type == recording.Initial {
				listed[kind]++
			} else if e.Type == recording.Changed && !seen[meta.UID] {
				fresh = append(fresh, meta.Name)
			}
			seen[meta.UID] = true
		}
		Expect(listed).To(Equal(map[recording.Kind]int{
			recording.KindOperator: 31, recording.KindClusterVersion: 1, recording.KindInfrastructure: 1,
			recording.KindNode: 6, recording.KindPool: 2,
		}))
		Expect(fresh).To(ConsistOf(created))
	}, Entry(nil, "clean"), Entry(nil, "retarget"), Entry(nil, "violations", "worker-3"))

	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string { return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)) }
	}
	DescribeTable("reads the same however it was saved", func(resave func(string) string) {
		Expect(pipe(resave(trace("violations")))).To(Equal(must(load(tracePath("violations")))))
	},
		Entry("with a BOM", func(s string) string { return "\uFEFF" + s }),
		Entry("with CRLF and blank lines", func(s string) string {
			return "\r\n" + strings.ReplaceAll(s, "\n", "\r\n \r\n")
		}),
		Entry("with no last newline", strings.TrimSpace),
		Entry("as UTF-16LE", utf16(unicode.LittleEndian)),
		Entry("as UTF-16BE, gzipped", func(s string) string { return gzipped(utf16(unicode.BigEndian)(s)) }),
		Entry("as joined gzip files", func(s string) string { return gzipped(s[:1000]) + gzipped(s[1000:]) }),
	)

	It("reads the same from a file for each kind", func() {
		byKind := map[string]string{}
		for line := range strings.Lines(trace("violations")) {
			var event struct{ Object struct{ Kind string } }
			Expect(json.Unmarshal([]byte(line), &event, json.MatchCaseInsensitiveNames(true))).To(Succeed())
			byKind[event.Object.Kind] += line
		}
		var saved []string
		for kind, lines := range byKind {
			saved = append(saved, save(kind, lines))
		}
		split := must(load(saved...))
		for _, e := range split.Events {
			if e.Source != nil {
				e.Source.FileEnds = time.Time{} // One file has no other that goes on after it.
			}
		}
		Expect(split).To(Equal(must(load(tracePath("violations")))))
	})

	It("is judged as far as it goes if its gzip was cut off", func() {
		packed := gzipped(trace("clean"))
		Expect(must(pipe(packed[:len(packed)/2])).Events).To(
			ContainElement(HaveField("Note", HavePrefix("standard input is cut off at line"))))
	})
})

var _ = Describe("Unusable input", func() {
	DescribeTable("gets one clear message", func(content func() string, message string) {
		Expect(pipe(content())).Error().To(MatchError(MatchRegexp(message)))
	},
		Entry("nothing", func() string { return "\n" },
			`(?s)^standard input: the input is empty.*recording.jsonl.*watch events`),
		Entry("prose", func() string { return "hello" }, `(?s)^standard input: the format is not recognised.*watch events`),
		Entry("a broken first line", func() string { return trace("clean")[20:] },
			`^standard input:1: not a JSON watch event`),
		Entry("a broken gzip header", func() string { return "\x1f\x8bnonsense, at length" },
			`^standard input: the gzip data is damaged`),
		Entry("a wrong checksum", func() string {
			packed := []byte(gzipped(trace("clean")))
			packed[len(packed)-5]++
			return string(packed)
		}, `^standard input:\d+: the gzip data is damaged`),
		Entry("a gzip bomb", func() string {
			return gzipped(trace("clean")) + strings.Repeat(gzipped(strings.Repeat(" ", 1<<20)+"\n"), 100)
		}, `limit of 500 times its size`),
	)

	It("names a missing file and a folder with nothing usable", func() {
		dir := GinkgoT().TempDir()
		Expect(load(filepath.Join(dir, "absent"))).Error().To(MatchError(os.ErrNotExist))
		Expect(load(dir)).Error().To(MatchError(HavePrefix(dir + ": nothing in it is about a ClusterOperator")))
	})
})
