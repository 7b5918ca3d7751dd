package exceptions

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
)

// listWith has one valid entry, but for the given lines. A key alone is removed.
func listWith(lines ...string) string {
	keys := map[string]string{
		"id": "e", "rule": "available", "operator": "etcd", "reasons": "A", "bug": "https://example.com/1", "note": "Why.",
	}
	for _, line := range lines {
		key, value, set := strings.Cut(line, ": ")
		keys[key] = value
		if !set {
			delete(keys, key)
		}
	}
	content := "exceptions:\n-\n"
	for key, value := range keys {
		content += fmt.Sprintf("  %s: %s\n", key, value)
	}
	return content
}

func loaderSays(content string) error {
	_, err := exceptionlist.LoadFS(fstest.MapFS{"f.yaml": {Data: []byte(content)}}, "")
	return err
}

func schemaAt(pointer string) *jsonschema.Schema {
	GinkgoHelper()
	schema, err := jsonschema.NewCompiler().Compile("schema.json#" + pointer)
	Expect(err).NotTo(HaveOccurred())
	return schema
}

func schemaSays(content string) error {
	GinkgoHelper()
	asJSON, err := yaml.YAMLToJSON([]byte(content))
	Expect(err).NotTo(HaveOccurred())
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
	Expect(err).NotTo(HaveOccurred())
	return schemaAt("").Validate(document)
}

var _ = Describe("the schema for editors", func() {
	agree := func(valid bool, content string) {
		GinkgoHelper()
		byLoader, bySchema := loaderSays(content), schemaSays(content)
		Expect([]bool{byLoader == nil, bySchema == nil}).To(HaveEach(valid),
			"%s\nloader: %v\nschema: %v", content, byLoader, bySchema)
	}

	It("has the loader's keys and no others", func() {
		keys := slices.Sorted(maps.Keys(schemaAt("/definitions/entry").Properties))
		Expect(loaderSays(listWith("zzzzzzzz: 1"))).To(MatchError(HaveSuffix("use one of " + strings.Join(keys, ", "))))
	})

	It("has the loader's names and no others", func() {
		Expect(schemaAt("/definitions/topology").Enum.Values).To(ConsistOf(vocabulary.Topologies))
		Expect(schemaAt("/definitions/platform").Enum.Values).To(ConsistOf(vocabulary.Platforms))
		Expect(schemaAt("/definitions/architecture").Enum.Values).To(ConsistOf(vocabulary.Architectures))
		var excusable []string
		for _, rule := range vocabulary.Rules {
			if !rule.WholeRun {
				excusable = append(excusable, rule.Name)
			}
		}
		Expect(schemaAt("/definitions/entry/properties/rule").Enum.Values).To(ConsistOf(excusable))
	})

	It("knows which rules have reasons", func() {
		for _, rule := range vocabulary.Rules {
			agree(rule.HasReasons, listWith("rule: "+rule.Name))
			agree(!rule.HasReasons && !rule.WholeRun, listWith("rule: "+rule.Name, "reasons"))
			agree(!rule.WholeRun, listWith("rule: "+rule.Name, `reasons: ["*"]`))
		}
	})

	DescribeTable("agrees with the loader on each key",
		func(key string, good, bad []string) {
			for _, value := range good {
				agree(true, listWith(key+": "+value))
			}
			for _, value := range append(bad, "", "[]", "{a: b}") {
				agree(false, listWith(key+": "+value))
			}
		},
		EntryDescription("%[1]s"),
		Entry(nil, "id", []string{"dns-scale-up-4.21"}, []string{"two words", "-a", strings.Repeat("a", 201)}),
		Entry(nil, "operator", []string{"kube-apiserver"}, []string{"'*'", "a b", "[etcd]"}),
		Entry(nil, "reasons", []string{"'*'", `[A, "", "*_B", 'a\ b']`}, []string{"A::B", "A, B", "A|B", `'A\'`}),
		Entry(nil, "bug", []string{"http://example.com", "https://example.com/a?b=c@d"},
			[]string{"OCPBUGS-1", "ftp://example.com", "https://me@example.com"}),
		Entry(nil, "byDesign", []string{"false"}, []string{"true", "perhaps"}),
		Entry(nil, "note", []string{"Some words."}, []string{"' '"}),
		Entry(nil, "message", []string{`'\d+ pods'`}, []string{"''"}),
		Entry(nil, "maxDuration", []string{"90s", "1h30m", "1.5h", "500ms"}, []string{"10", "0s", "-1m", "2d", "10 minutes"}),
		Entry(nil, "maxTotal", []string{"1h30m"}, []string{"10", "0s"}),
		Entry(nil, "during", []string{"upgrade"}, []string{"install", "true", "[upgrade]"}),
		Entry(nil, "persistent", []string{"true", "false"}, []string{"1"}),
		Entry(nil, "releases", []string{"'4.20'", "'>=4.21 <5.0'", "'>= 4.21, <5.0'", "['4.20', '>=4.22']"},
			[]string{"4.21.3", "'>=5'", "'=>4.21'", "5"}),
		Entry(nil, "topologies", []string{"DualReplica", "[External, DualReplica]"}, []string{"Triple"}),
		Entry(nil, "platforms", []string{"None", "[AWS, VSphere]"}, []string{"[AWS, Moon]"}),
		Entry(nil, "architectures", []string{"s390x", "[arm64]"}, []string{"mips"}),
		Entry(nil, "expires", []string{"2027-03-01", "'2027-12-31'"}, []string{"soon", "01/03/2027", "2027-13-01"}),
	)

	It("agrees with the loader on what is required", func() {
		for _, key := range []string{"id", "rule", "operator", "reasons", "bug", "note"} {
			agree(false, listWith(key))
		}
		agree(true, listWith("bug", "byDesign: true"))
		agree(false, listWith("bug", "byDesign: false"))
	})

	It("agrees with the loader on the shape of a file", func() {
		for _, content := range []string{"", "exceptions:", "exceptions: []", strings.Replace(listWith(), "-\n", "", 1)} {
			agree(true, content)
		}
		malformed := []string{
			"[a]", "exception: []", "exceptions: a", "exceptions: [a]", "exceptions: {id: e}", listWith("reason: A"),
		}
		for _, content := range malformed {
			agree(false, content)
		}
	})

	// The files themselves may be spelt in any way that the loader takes.
	It("accepts every built-in entry", func() {
		entries, err := exceptionlist.LoadFS(builtin, "")
		Expect(err).NotTo(HaveOccurred())
		content, err := yaml.Marshal(entries.Document())
		Expect(err).NotTo(HaveOccurred())
		agree(true, string(content))
	})
})
