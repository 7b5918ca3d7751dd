package files_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func eachLine(before, after string) func(string) string {
	return func(s string) string {
		var b strings.Builder
		for line := range strings.Lines(s) {
			b.WriteString(before + strings.TrimSuffix(line, "\n") + after + "\n")
		}
		return b.String()
	}
}

func pretty(line string) string {
	var b bytes.Buffer
	Expect(json.Indent(&b, []byte(line), "", "    ")).To(Succeed())
	return b.String()
}

// ocWatch is a trace as oc prints it: with no times, and each event as respell makes it.
func ocWatch(name string, respell func(line string) string) string {
	var b strings.Builder
	arrival := regexp.MustCompile(`^\{"time":"[^"]*",`)
	for line := range strings.Lines(trace(name)) {
		b.WriteString(respell(arrival.ReplaceAllString(line, "{")))
	}
	return b.String()
}

var _ = Describe("A file as people save it", func() {
	originals := map[string]func() string{
		"a build log":  func() string { return sample("build-log.txt") },
		"intervals":    func() string { return pretty(sample("e2e-events-current.json")) },
		"YAML":         func() string { return sample("operators.yaml") + "---\n" + sample("clusterversion.yaml") },
		"JSON":         func() string { return pretty(asJSON(sample("operators.yaml"))) },
		"watch events": func() string { return ocWatch("clean", pretty) },
		"a recording":  func() string { return recorded[:strings.LastIndex(recorded, "\n")+1] },
	}
	DescribeTable("reads the same", func(resave func(string) string) {
		for what, original := range originals {
			Expect(pipe(resave(original()))).To(Equal(must(pipe(original()))), what)
		}
	},
		Entry("from a PowerShell redirect", func(s string) string {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(eachLine("", "\r")(s)))
		}),
		Entry("with a BOM, gzipped twice", func(s string) string { return gzipped(gzipped("\uFEFF" + s)) }),
		Entry("in colour", eachLine("\x1b[1;32m", "\x1b[0m\x1b[K")),
		Entry("with GitHub's timestamps", eachLine("2026-03-02T11:00:00.1234567Z ", "")),
		Entry("with Jenkins' timestamps", eachLine("11:00:00  ", "")),
		Entry("with coloured timestamps in brackets", eachLine("\x1b[36m[2026-03-02 11:00:00]\x1b[0m ", "\r")),
		Entry("below a prompt and warnings", func(s string) string {
			return "Last login: Monday\nPS C:\\> oc get co -o json | jq '{\"a\": {}}'\n" +
				"Warning: deprecated\nW0302 11:00:00.1 1 loader.go:2] no config\n" + s
		}),
	)
})

var _ = DescribeTable("A file that is named twice, as by overlapping globs, gives the same cases",
	func(content func() string) {
		path := save("input", content())
		Expect(judged(load(path, path)).Cases).To(Equal(judged(load(path)).Cases))
	},
	Entry("a build log", func() string { return sample("build-log.txt") }),
	Entry("intervals", func() string { return sample("e2e-events-current.json") }),
	Entry("a snapshot", func() string { return sample("operators.yaml") }),
	Entry("a stream", func() string { return trace("violations") }),
	Entry("a stream with no times", func() string { return ocWatch("violations", pretty) }),
	Entry("a recording", func() string { return recorded }),
)

var _ = It("Standard input that is named twice is read once", func() {
	Expect(files.Load([]string{"-", "-"}, strings.NewReader(recorded))).To(Equal(must(pipe(recorded))))
})

var _ = It("A stream that a crash left NUL bytes in is broken, and no bystander", func() {
	whole := trace("clean")
	line := regexp.MustCompile(`.*"kind":"ClusterOperator".*\n`).FindString(whole)
	folder := fileSet{"a.jsonl": whole, "b.jsonl": line + strings.Repeat("\x00", 512) + "\n"}.folder()
	Expect(load(folder)).Error().To(MatchError(ContainSubstring("b.jsonl:2")))
})

var _ = It("A stream's MachineConfigNode says why a drain is stuck", func() {
	whole := trace("blocked-drain")
	stuck := judged(pipe(whole)).Obstacles
	node := stuck[slices.IndexFunc(stuck, func(o result.Obstacle) bool { return o.Kind == result.ObstacleNode })]
	said := fmt.Sprintf(`{"time":%q,"type":"ADDED","object":{"kind":"MachineConfigNode","metadata":{"name":%q},`+
		`"status":{"conditions":[{"type":"Drained","status":"Unknown","message":"Error: denied by a webhook"}]}}}`,
		node.From.Format(time.RFC3339), node.Name)
	Expect(judged(pipe(whole + said + "\n")).Obstacles).To(ContainElement(And(
		HaveField("Name", node.Name), HaveField("Message", HaveSuffix("denied by a webhook")))))
})

var _ = It("A whole build log reads the same with no final newline", func() {
	log := sample("build-log.txt")
	Expect(pipe(strings.TrimSpace(log))).To(Equal(must(pipe(log))))
})

var _ = Describe("oc's watch events", func() {
	managedFields := regexp.MustCompile(`"managedFields":\[.*?"time":"[^"]*"\}\],`)
	DescribeTable("get the verdict of the timed stream", func(name string, respell func(string) string) {
		timed, untimed := judged(load(tracePath(name))), judged(pipe(ocWatch(name, respell)))
		Expect(failures(untimed)).To(Equal(failures(timed)))
		Expect(untimed.Verdict).To(Equal(timed.Verdict))
		Expect(untimed.Notes).To(ContainElement(ContainSubstring("dated by managedFields, else by lastTransitionTime")))
	},
		Entry("with an escape in each kind", "violations", func(line string) string {
			return strings.Replace(line, `"kind":"ClusterOperator"`, `"kind":"Cluster\u004fperator"`, 1)
		}),
		Entry("on one line each", "violations", strings.Clone),
		Entry("pretty-printed", "violations", pretty),
		Entry("across a new target", "retarget", pretty),
		Entry("as YAML", "clean", func(line string) string { return "---\n" + string(must(yaml.JSONToYAML([]byte(line)))) }),
		Entry("without managedFields", "clean", func(line string) string { return managedFields.ReplaceAllString(line, "") }),
	)
})

var _ = DescribeTable("Watch events as YAML read the same with their keys in any order", func(keys ...string) {
	var stream strings.Builder
	for line := range strings.Lines(trace("clean")) {
		var event map[string]any
		Expect(json.Unmarshal([]byte(line), &event)).To(Succeed())
		for _, key := range keys {
			stream.Write(must(yaml.Marshal(map[string]any{key: event[key]})))
			stream.WriteString("  \n")
		}
		stream.WriteString("---\n")
	}
	Expect(pipe(strings.TrimSuffix(stream.String(), "---\n"))).To(Equal(must(pipe(trace("clean")))))
},
	Entry(nil, "type", "object", "time"),
	Entry(nil, "time", "type", "object"),
	Entry(nil, "object", "time", "type"),
)

var _ = DescribeTable("Input of another kind says what to do", func(content func() string, message string) {
	Expect(pipe(content())).Error().To(MatchError(ContainSubstring(message)))
},
	Entry("oc's table", func() string {
		return "$ oc get co\n" +
			"NAME   VERSION   AVAILABLE   PROGRESSING   DEGRADED   SINCE\n" +
			"etcd   4.21.1    True        False         False      2d\n"
	}, `add "-o yaml"`),
	Entry("a 7-Zip file", func() string { return "7z\xbc\xaf\x27\x1c" }, "unpack this one first"),
	Entry("objects of other kinds", func() string { return sample("pods.yaml") }, "These are accepted"),
	Entry("cluster-data alone", func() string { return sample("cluster-data.json") }, "These are accepted"),
	Entry("a line with no end", func() string { return strings.Repeat("x", 17<<20) },
		"standard input:1: the line is over the limit of 16 MB"),
	Entry("gzip in too many layers", func() string {
		s := sample("events.txt")
		for range 9 {
			s = gzipped(s)
		}
		return s
	}, "limit of 8 layers"),
	Entry("a bomb within an archive", func() string {
		return gzipped(fileSet{"x.txt": strings.Repeat(gzipped(strings.Repeat(" ", 1<<20)+"\n"), 100)}.tar())
	}, "limit of 500 times its size"),
)
