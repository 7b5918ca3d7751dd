package exceptionlist_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/glob"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const frozen = "testdata/format-v1-exceptions.yaml"

func parse(content string) (exceptionlist.List, error) {
	return exceptionlist.LoadFS(fstest.MapFS{"f.yaml": {Data: []byte(content)}}, "")
}

// file writes one entry a line, from line 2. Each is about etcd being
// unavailable, for any reason, except where its own keys say otherwise.
func file(entries ...string) string {
	content := "exceptions:\n"
	for _, keys := range entries {
		content += `- {<<: {id: e, rule: available, operator: etcd, reasons: "*", byDesign: true, note: Why.}, ` +
			keys + "}\n"
	}
	return content
}

func mustParse(entries ...string) exceptionlist.List {
	GinkgoHelper()
	list, err := parse(file(entries...))
	Expect(err).NotTo(HaveOccurred())
	return list
}

var _ = Describe("an exception file", func() {
	It("may be in version 1 of the format", func() {
		list, err := exceptionlist.Load(frozen)
		Expect(err).NotTo(HaveOccurred())
		Expect(list).To(HaveLen(2))
		Expect(list[0].Releases.String()).To(Equal(">=4.21 <5.0"))
		Expect(list[1].Releases.String()).To(Equal("4.20 or >=4.22"))
		list[0].Releases, list[1].Releases = nil, nil
		Expect(list).To(Equal(exceptionlist.List{{
			Position: yamlfile.Position{File: frozen, Line: 4},
			ID:       "ingress-unavailable", Rule: "available", Operator: "ingress",
			Reasons: []glob.Glob{"IngressUnavailable", "*_Deploying", ""},
			Bug:     "https://issues.redhat.com/browse/OCPBUGS-25739", Note: "The router is briefly unreachable.",
			Message: regexp.MustCompile(`router-\w+ is not ready`), MaxDuration: 10 * time.Minute, Persistent: true,
			Topologies: []string{"DualReplica", "HighlyAvailable"},
			Platforms:  []string{"VSphere"}, Architectures: []string{"s390x"},
			Expires: time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC),
		}, {
			Position: yamlfile.Position{File: frozen, Line: 18},
			ID:       "slow-network", Rule: "time-limit", Operator: "network",
			ByDesign: true, Note: "It updates one node at a time.",
		}}))
	})

	It("reads the same as people type it", func() {
		typed := mustParse("operator: Etcd, reasons: A, platforms: vsphere, topologies: dual, architectures: x86_64, " +
			"releases: 4.20, expires: '2027-03-01', message: \"x\\n\"")
		canonical := mustParse("reasons: [A], platforms: [VSphere], topologies: [DualReplica], architectures: [amd64], " +
			"releases: '4.20', expires: 2027-03-01, message: x")
		Expect(typed).To(Equal(canonical))
	})

	It("may have no entries", func() {
		Expect(parse("exceptions:\n---\nexceptions: []\n")).To(BeEmpty())
	})

	DescribeTable("with one slip gets one fault",
		func(keys, want string) {
			Expect(parse(file(keys))).Error().To(
				HaveExactElements(HaveField("String()", And(HavePrefix("f.yaml:2: "), ContainSubstring(want)))))
		},
		EntryDescription("%[1]s"),
		Entry(nil, "maxduration: 1m", `unknown key "maxduration": did you mean "maxDuration"?`),
		Entry(nil, "id: two words", `id: "two words" is not an id`),
		Entry(nil, "rule: avaylable", `did you mean "available"?`),
		Entry(nil, "rule: coverage", "cannot be excused"),
		Entry(nil, "rule: time-limit, reasons: Slow", "findings of time-limit have none"),
		Entry(nil, "operator: '*'", "is not an operator's name"),
		Entry(nil, "reasons: []", "reasons: is empty"),
		Entry(nil, "reasons: 'A[b'", "not a valid glob"),
		Entry(nil, "reasons: 'A::B'", "write A::B as [A, B]"),
		Entry(nil, "reasons: 'A, B'", "looks like several reasons"),
		Entry(nil, "reasons: 'tnf-.*'", "looks like a regular expression"),
		Entry(nil, "reasons: “*”", "typographic quotes"),
		Entry(nil, "byDesign: false", "has neither bug nor byDesign"),
		Entry(nil, "bug: 'https://example.com/1'", "has both bug and byDesign"),
		Entry(nil, "byDesign: false, bug: OCPBUGS-1", `"OCPBUGS-1" is not a URL`),
		Entry(nil, "byDesign: false, bug: 'javascript://x/%0Aalert(1)'", "is not a URL"),
		Entry(nil, "byDesign: false, bug: 'https://me:hunter2@example.com/1'",
			`"https://[redacted]@example.com/1" has a user name`),
		Entry(nil, "note: ' '", "note: is empty"),
		Entry(nil, "message: '*timeout'", "is not a regular expression (missing argument"),
		Entry(nil, "message: ''", "message: is empty"),
		Entry(nil, "maxDuration: 0", "allows no time"),
		Entry(nil, "releases: 4.21.3", "write major.minor"),
		Entry(nil, "releases: '>=5'", "write major.minor"),
		Entry(nil, "releases: '=>4.21'", "write major.minor"),
		Entry(nil, "releases: ''", "write major.minor"),
		Entry(nil, "releases: '4.20, 4.21'", "fits no release"),
		Entry(nil, "releases: '>4.20 <4.21'", "fits no release"),
		Entry(nil, "topologies: []", "topologies: is empty"),
		Entry(nil, "platforms: [AWS, vshpere]", `did you mean "VSphere"?`),
		Entry(nil, "architectures: s390", `did you mean "s390x"?`),
		Entry(nil, "expires: soon", "is not a date"),
	)

	It("names every missing key, but not one that is misspelt", func() {
		_, err := parse("exceptions:\n- rule: degraded\n  operater: etcd\n-\n- etcd\n")
		Expect(err).To(HaveExactElements(
			HaveField("String()", HavePrefix("f.yaml:2: the entry has no id")),
			HaveField("String()", HavePrefix("f.yaml:2: the entry has no note")),
			HaveField("String()", HavePrefix("f.yaml:2: the entry has neither bug nor byDesign")),
			HaveField("String()", HavePrefix("f.yaml:2: the entry has no reasons")),
			HaveField("String()", HavePrefix(`f.yaml:3: unknown key "operater"`)),
			HaveField("String()", HavePrefix("f.yaml:4: the entry is empty")),
			HaveField("String()", HavePrefix(`f.yaml:5: found "etcd"`)),
		))
	})

	It("is told when it lacks its first line", func() {
		Expect(parse("- id: a\n  rule: degraded\n")).Error().To(
			MatchError(`f.yaml:1: found a list: put the line "exceptions:" above the entries`))
	})

	It("blames the entry that merges in an id", func() {
		content := "exceptions:\n- &a {id: a, rule: time-limit, operator: dns, byDesign: true, note: x}\n- <<: *a\n"
		Expect(parse(content)).Error().To(
			MatchError(HavePrefix(`f.yaml:3: duplicate id "a", merged in from f.yaml:2`)))
	})
})

var _ = Describe("Load", func() {
	write := func(name, content string) {
		Expect(os.MkdirAll(filepath.Dir(name), 0o700)).To(Succeed())
		Expect(os.WriteFile(name, []byte(content), 0o600)).To(Succeed())
	}
	BeforeEach(func() { GinkgoT().Chdir(GinkgoT().TempDir()) })

	It("reads a folder's YAML files in order, each once", func() {
		write("list/b.yml", file("id: b"))
		write("list/a.YAML", file("id: a"))
		write("list/team/c.yaml", file("id: c"))
		write("list/README.md", "# Not: [YAML")
		write("list/.github/workflow.yaml", "on: push")
		write("extra.txt", file("id: d"))
		Expect(exceptionlist.Load("list", "./list/b.yml", "extra.txt")).To(HaveExactElements(
			HaveField("ID", "a"), HaveField("ID", "b"), HaveField("ID", "c"), HaveField("ID", "d")))
	})

	It("reads a mounted ConfigMap", func() {
		write("mount/..data/a.yaml", file("id: a"))
		Expect(os.Symlink("..data/a.yaml", "mount/a.yaml")).To(Succeed())
		Expect(exceptionlist.Load("mount")).To(HaveExactElements(HaveField("Position.File", "mount/a.yaml")))
	})

	It("reports the faults of every file", func() {
		write("list/a.yaml", file("id: a, expires: soon"))
		write("b.yaml", file("id: a"))
		Expect(os.Symlink("gone", "list/link.yaml")).To(Succeed())
		Expect(exceptionlist.Load("list", "b.yaml", "absent")).Error().To(HaveExactElements(
			HaveField("String()", HavePrefix("list/a.yaml:2: expires:")),
			HaveField("String()", HavePrefix("list/link.yaml: cannot be read")),
			HaveField("String()", HavePrefix(`b.yaml:2: id: duplicate id "a", first used at list/a.yaml:2`)),
			HaveField("String()", HavePrefix("absent: cannot be read")),
		))
	})
})

func FuzzLoadAndApply(f *testing.F) {
	content, err := os.ReadFile(frozen)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(content), "A::B", "4.21")
	f.Add(file(`id: a, reasons: ['[A-C]', 'x\ y'], releases: '> 4.9, <5.0'`, "id: b, message: '^m'"), "A::x y", "4.10")
	f.Fuzz(func(t *testing.T, content, reason, release string) {
		list, err := parse(content)
		if err != nil {
			for line := range strings.SplitSeq(err.Error(), "\n") {
				if !strings.HasPrefix(line, "f.yaml") || text.Printable(line) != line {
					t.Errorf("not a printable fault with its place: %q", line)
				}
			}
			return
		}
		finding := outage(reason)
		finding.Releases = []string{release}
		r := judge(list, result.Cluster{}, finding)
		got := r.Cases[0].Findings[0]
		if excused := r.Verdict == result.Pass; excused != (len(got.ExcusedBy) > 0) || (excused && len(got.NearMisses) > 0) {
			t.Errorf("verdict %s does not fit %+v", r.Verdict, got)
		}
	})
}
