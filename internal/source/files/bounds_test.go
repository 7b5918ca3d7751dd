package files_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
)

var _ = Describe("A small input that stands for a huge one", func() {
	const (
		header   = `{"format":"upgrade-monitor-recording","formatVersion":1,"fidelity":"full"}` + "\n"
		operator = "apiVersion: config.openshift.io/v1\nkind: ClusterOperator\nmetadata: {name: etcd}\n"
	)
	loadText := func(content string) (*recording.Recording, error) {
		return files.Load([]string{"-"}, strings.NewReader(content))
	}
	// packed gives each line its own time, so that the file shrinks less than a gzip bomb does.
	packed := func(first, line string, count int) string {
		var b bytes.Buffer
		w := must(gzip.NewWriterLevel(&b, gzip.BestSpeed))
		fmt.Fprint(w, first)
		for i := range count {
			fmt.Fprintf(w, line+"\n", epoch.Add(time.Duration(i)*time.Second).Format(time.RFC3339))
		}
		Expect(w.Close()).To(Succeed())
		return b.String()
	}
	aliased := func(size, aliases int) string {
		return operator + "a: &a " + strings.Repeat("x", size) + "\nb: [" + strings.Repeat("*a,", aliases) + "]\n"
	}

	It("keeps only the ends of a run of heartbeats", func() {
		rec, err := loadText(packed(header, `{"time":%q,"type":"heartbeat"}`, 1000))
		Expect(err).NotTo(HaveOccurred())
		Expect(rec.Events).To(HaveExactElements(HaveField("Time", epoch), HaveField("Time", epoch.Add(999*time.Second))))
	})

	It("is read if its aliases repeat little", func() {
		Expect(loadText(aliased(100, 100))).NotTo(BeNil())
	})

	DescribeTable("is refused, with the limit", func(content func() string, message string) {
		Expect(loadText(content())).Error().To(MatchError(ContainSubstring(message)))
	},
		Entry("aliases", func() string { return aliased(100_000, 20_000) }, ":5: aliases expand to more than the limit"),
		Entry("aliases, a few to a document", func() string { return strings.Repeat(aliased(1000, 500)+"---\n", 9) },
			"aliases expand to more than the limit"),
		Entry("an anchor within itself", func() string { return operator + "a: &a [*a]\n" }, "aliases expand"),
		Entry("YAML values", func() string { return operator + "a: [" + strings.Repeat("a,", 1e6) + "]\n" },
			"limit of 750000 keys and values"),
		Entry("JSON objects", func() string {
			return `{"kind":"Node","status":{"images":[` + strings.Repeat("{},", 1e6) + "{}]}}"
		}, "limit of 250000 objects"),
		Entry("notes", func() string { return packed(header, `{"time":%q,"type":"note","note":"a"}`, 300_000) },
			"limit for a packed file"),
		Entry("bookmarks", func() string {
			return packed("", `{"time":%q,"type":"BOOKMARK","object":{"kind":"Node"}}`, 300_000)
		}, "limit for a packed file"),
	)
})

var _ = Describe("A stream that is parsed in several batches", func() {
	const count = 20_000
	lines := func() []string {
		lines := make([]string, count)
		for i := range lines {
			lines[i] = fmt.Sprintf(`{"time":"2026-03-02T10:00:00Z","type":"MODIFIED","object":{"kind":"ClusterOperator",`+
				`"metadata":{"name":"etcd"},"status":{"versions":[{"name":"operator","version":"%d"}]}}}`, i)
		}
		return lines
	}

	It("keeps its order", func() {
		rec := must(files.Load([]string{"-"}, strings.NewReader(strings.Join(lines(), "\n"))))
		for i, e := range rec.Events[:count] {
			Expect(e.Operator.Version("operator")).To(Equal(fmt.Sprint(i)))
		}
	})

	It("is refused at its first broken line", func() {
		broken := lines()
		broken[9000], broken[14_000] = "{", "{"
		_, err := files.Load([]string{"-"}, strings.NewReader(strings.Join(broken, "\n")))
		Expect(err).To(MatchError(HavePrefix("standard input:9001: ")))
	})
})
