package files_test

import (
	"archive/zip"
	"encoding/hex"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/zstd"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/ulikunitz/xz"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

type compressor func(io.Writer) (io.WriteCloser, error)

func asXz(w io.Writer) (io.WriteCloser, error)    { return xz.NewWriter(w) }
func asZstd(w io.Writer) (io.WriteCloser, error)  { return zstd.NewWriter(w) }
func asBzip2(w io.Writer) (io.WriteCloser, error) { return bzip2.NewWriter(w, nil) }

func compress(with compressor, s string) string {
	var b strings.Builder
	w := must(with(&b))
	must(io.WriteString(w, s))
	Expect(w.Close()).To(Succeed())
	return b.String()
}

func (f fileSet) zipAs(header zip.FileHeader) string {
	var b strings.Builder
	w := zip.NewWriter(&b)
	w.RegisterCompressor(12, asBzip2)
	w.RegisterCompressor(zstd.ZipMethodWinZip, asZstd)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		entry := header
		entry.Name = name
		must(io.WriteString(must(w.CreateHeader(&entry)), f[name]))
	}
	Expect(w.Close()).To(Succeed())
	return b.String()
}

func (f fileSet) zip() string { return f.zipAs(zip.FileHeader{Method: zip.Deflate}) }

var _ = DescribeTableSubtree("A compressed file", func(name, ending string, with compressor) {
	It("reads as it does uncompressed, whatever it is called", func() {
		Expect(load(save("saved.txt", compress(with, sample("operators.yaml"))))).To(
			Equal(must(pipe(sample("operators.yaml")))))
		Expect(story(pipe(compress(with, jobFiles(nil).tar())))).To(Equal(sampleJob))
	})

	It("is read through several joined parts", func() {
		events := sample("e2e-events-current.json")
		Expect(story(pipe(compress(with, events[:500]) + compress(with, events[500:])))).To(Equal(story(pipe(events))))
	})

	It("is refused if it is cut off, even in a folder", func() {
		packed := compress(with, jobFiles(nil).tar())
		Expect(pipe(packed[:len(packed)-3])).Error().To(MatchError(ContainSubstring("the " + name + " data is damaged")))
		gather := fileSet{"must-gather.tar" + ending: packed[:20], "co.yaml": sample("operators.yaml")}
		Expect(load(gather.folder())).Error().To(MatchError(ContainSubstring("the " + name + " data is damaged")))
	})

	It("is refused in a folder if it is cut off after a file that counts, whatever it is called", func() {
		packed := compress(with, jobFiles(nil).tar())
		folder := fileSet{"saved" + ending: packed[:len(packed)-3]}.folder()
		Expect(load(folder)).Error().To(MatchError(ContainSubstring("the " + name + " data is damaged")))
	})

	It("is refused in a folder if it is a log that is cut off before its first line", func() {
		cut := compress(with, eventLog("0s dns"+down))[:20]
		folder := jobFiles(fileSet{"later/build-log.txt" + ending: cut}).folder()
		Expect(load(folder)).Error().To(MatchError(ContainSubstring("the " + name + " data is damaged")))
	})

	It("is passed over in a folder if it is cut off and nothing suggests that it counts", func() {
		packed := compress(with, fileSet{"readme": "hello"}.tar())
		folder := jobFiles(fileSet{"other.tar" + ending: packed[:len(packed)-3]}).folder()
		Expect(notes(load(folder))).To(MatchRegexp("Passed over as broken: .*other.tar"))
	})

	It("is refused if it is a bomb", func() {
		bomb := strings.Repeat(compress(with, strings.Repeat(" ", 1<<20)+"\n"), 100)
		Expect(pipe(bomb)).Error().To(MatchError(ContainSubstring("limit of 500 times its size")))
	})
},
	Entry("xz", "xz", ".xz", asXz),
	Entry("zstd", "zstd", ".zst", asZstd),
	Entry("bzip2", "bzip2", ".bz2", asBzip2),
)

var _ = It("A tar that is cut off between two files is refused", func() {
	const block = 512
	first := fileSet{"a.yaml": sample("operators.yaml")}.tar()
	Expect(pipe(first)).Error().NotTo(HaveOccurred())
	for _, end := range []int{len(first) - 2*block, block + len(sample("operators.yaml"))} {
		for _, cut := range []string{first[:end], gzipped(first[:end])} {
			Expect(pipe(cut)).Error().To(MatchError(ContainSubstring("the tar data is damaged")))
			Expect(load(fileSet{"saved": cut}.folder())).Error().To(MatchError(ContainSubstring("the tar data is damaged")))
		}
	}
})

var _ = It("A log in a cut xz is judged as far as it is whole, as in a cut gzip", func() {
	log := eventLog("0s dns" + down)
	xz, gzip := compress(asXz, log), gzipped(log)
	Expect(story(pipe(xz[:len(xz)-3]))).To(Equal(story(pipe(gzip[:len(gzip)-3]))))
})

var _ = It("zstd data may not ask for memory without bound", func() {
	const twoGBWindow = "\x28\xb5\x2f\xfd\x00\xa8\x09\x00\x00x"
	Expect(pipe(twoGBWindow)).Error().To(MatchError(ContainSubstring("zstd window is over the limit of 128 MB")))
})

var _ = It("xz data may not ask for memory without bound", func() {
	const wideWindow = "fd377a585a000000ff12d941020021011e0000009b0751660100007800000000000111" +
		"01ada6580406729e7a010000000000595a"
	Expect(pipe(string(must(hex.DecodeString(wideWindow))))).Error().To(
		MatchError(ContainSubstring("xz window is over the limit of 64 MB")))
})

var _ = Describe("A zip", func() {
	It("reads the same as a file, on standard input, and within other archives, and leaves no copy", func() {
		packed := jobFiles(nil).zip()
		saved, temporary := save("job", packed), GinkgoT().TempDir()
		GinkgoT().Setenv("TMPDIR", temporary)
		Expect(story(load(saved))).To(Equal(sampleJob))
		Expect(story(pipe(packed))).To(Equal(sampleJob))
		Expect(story(pipe(gzipped(fileSet{"job.zip": packed}.tar())))).To(Equal(sampleJob))
		Expect(story(pipe(fileSet{"job.zip": packed}.zip()))).To(Equal(sampleJob))
		Expect(os.ReadDir(temporary)).To(BeEmpty())
	})

	DescribeTable("may be compressed", func(method int) {
		Expect(story(pipe(jobFiles(nil).zipAs(zip.FileHeader{Method: uint16(method)})))).To(Equal(sampleJob))
	}, Entry("with bzip2", 12), Entry("with zstd", zstd.ZipMethodWinZip))

	It("reads the same from Windows and macOS", func() {
		windows, mac := fileSet{`artifacts\`: ""}, jobFiles(fileSet{"__MACOSX/._build-log.txt": "\x00\x05"})
		for name, content := range jobFiles(nil) {
			windows[strings.ReplaceAll(name, "/", `\`)] = content
		}
		Expect(notes(pipe(windows.zip()))).To(Equal(notes(pipe(jobFiles(nil).tar()))))
		Expect(notes(pipe(mac.zip()))).To(Equal(notes(pipe(jobFiles(nil).tar()))))
	})

	DescribeTable("is refused", func(packed func() string, message string) {
		Expect(load(save("in.zip", packed()))).Error().To(MatchError(MatchRegexp(`in\.zip.*` + message)))
	},
		Entry("if it is cut off", func() string { return jobFiles(nil).zip()[:2000] }, "the zip data is damaged"),
		Entry("if damage hides what a file was", func() string {
			stored := fileSet{"a": sample("operators.yaml"), "b": "kind: Other"}.zipAs(zip.FileHeader{})
			return strings.Replace(stored, "kind: Other", "xxxxxxxxxxx", 1)
		}, "the zip data is damaged"),
		Entry("if it is encrypted", func() string { return jobFiles(nil).zipAs(zip.FileHeader{Flags: 1}) }, "is encrypted"),
		Entry("if its files are a bomb together", func() string {
			bomb := fileSet{"co.yaml": sample("operators.yaml")}
			for _, name := range []string{"a", "b", "c", "d", "e"} {
				bomb[name] = strings.Repeat("\x00", 8<<20)
			}
			return bomb.zip()
		}, "limit of 500 times its size"),
		Entry("if it is nested too deep", func() string {
			packed := sample("operators.yaml")
			for range 9 {
				packed = fileSet{"inner.zip": packed}.zip()
			}
			return packed
		}, "limit of 8 layers"),
	)
})

var _ = Describe("An Insights archive", func() {
	var archive fileSet
	BeforeEach(func() {
		root := os.DirFS(filepath.Join("..", "..", "..", "testdata", "field-cases", "insights-archive"))
		archive = fileSet{}
		for _, name := range append(must(fs.Glob(root, "config/*.json")), must(fs.Glob(root, "config/*/*.json"))...) {
			archive[name] = string(must(fs.ReadFile(root, name)))
		}
	})

	It("gives its version, infrastructure and nodes, which name no kind", func() {
		archive["config/proxy.json"] = `{"metadata":{"name":"cluster"},"spec":{},"status":{"noProxy":"x"}}`
		r := judged(pipe(gzipped(archive.tar())))
		Expect(failures(r)).To(ConsistOf("degraded console"))
		Expect(r.Cluster).To(And(HaveField("Platform", "AWS"), HaveField("Nodes", 6)))
		Expect(judged(load(filepath.Join(archive.folder(), "config"))).Cases).To(Equal(r.Cases))
	})

	It("gives its pods", func() {
		archive["config/pod/openshift-console/console-1.json"] = `{"metadata":{"name":"console-1",` +
			`"namespace":"openshift-console"},
			"spec":{"containers":[{"name":"console"}]},"status":{"phase":"Running"}}`
		Expect(must(pipe(archive.tar())).Events).To(ContainElement(
			HaveField("Source", Equal(&recording.Source{Kind: recording.KindPod, Present: true}))))
	})

	DescribeTable("has logs that are neither judged nor called broken", func(name string) {
		want := story(pipe(archive.tar()))
		for _, log := range []string{`{"kind":"Event","apiVersion":"v1"} and more`, eventLog("0s dns" + down)} {
			archive[name] = log
			GinkgoT().Chdir(archive.folder())
			Expect(story(load("."))).To(Equal(want))
			Expect(notes(load("."))).NotTo(ContainSubstring("broken"))
		}
	},
		Entry(nil, "config/pod/openshift-sdn/logs/sdn-1/errors.log"),
		Entry(nil, "config/node/logs/node-0.log"),
		Entry(nil, "conditional/namespaces/x/pods/y/containers/z/logs/last-100-lines.log"),
		Entry(nil, "aggregated/virt-launcher/logs/vm.log"),
	)

	It("is refused if an operator's file is empty", func() {
		archive["config/clusteroperator/console.json"] = ""
		Expect(pipe(archive.tar())).Error().To(MatchError(ContainSubstring("console.json: the input is empty")))
	})

	It("is refused if an object with no kind is cut off", func() {
		archive["config/version.json"] = archive["config/version.json"][:200]
		Expect(pipe(archive.tar())).Error().To(MatchError(ContainSubstring("config/version.json:1: the file is cut off")))
	})
})
