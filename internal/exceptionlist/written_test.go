package exceptionlist_test

import (
	"math"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"gopkg.in/yaml.v3"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/glob"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

var _ = It("reads back every key of a list that it wrote", func() {
	list, err := exceptionlist.Load(frozen)
	Expect(err).NotTo(HaveOccurred())
	list[1].MaxDuration = 10*time.Minute + time.Millisecond
	list[1].MaxTotal = time.Hour
	list[0].During = exceptionlist.DuringUpgrade
	content, err := yaml.Marshal(list.Document())
	Expect(err).NotTo(HaveOccurred())
	again, err := parse(string(content))
	Expect(err).NotTo(HaveOccurred())
	for i := range list {
		list[i].Position, again[i].Position = yamlfile.Position{}, yamlfile.Position{}
	}
	Expect(again).To(Equal(list))
})

var _ = DescribeTable("a literal glob matches no other reason",
	func(reason, other string) { Expect(glob.Literal(reason).Matches(other)).To(BeFalse()) },
	Entry(nil, "*", "A"), Entry(nil, "A?", "AB"), Entry(nil, "[AB]", "A"), Entry(nil, `\A`, "A"), Entry(nil, "", "A"),
)

var _ = DescribeTable("Headroom",
	func(longest, want time.Duration) { Expect(exceptionlist.Headroom(longest)).To(Equal(want)) },
	Entry(nil, time.Duration(0), time.Minute),
	Entry(nil, 41*time.Second, 2*time.Minute),
	Entry(nil, 10*time.Minute, 15*time.Minute),
	Entry(nil, time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)),
)

func FuzzLiteral(f *testing.F) {
	for _, seed := range []string{
		"", "A", "null", "no", "4.20", "<<", "~", "a, b; c", "^a.*|b.+$", `[\`, "“a”",
		"a\nb\x00\x1b[2J\u202e\xff", "a/b", "- #: {'\"", "é😀",
		strings.Repeat(".", 300), strings.Repeat("é", 5000),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reason string) {
		part, _, _ := strings.Cut(reason, "::")
		content, err := yaml.Marshal(exceptionlist.Document{Exceptions: []exceptionlist.Written{{
			ID: "e", Rule: "degraded", Operator: "etcd", ByDesign: true, Note: "Why.",
			Reasons: []glob.Glob{glob.Literal(part)},
		}}})
		if err != nil || text.Printable(string(content)) != string(content) {
			t.Fatalf("wrote %q: %v", content, err)
		}
		if list, err := parse(string(content)); err != nil || !list[0].Reasons[0].Matches(part) {
			t.Errorf("%s does not excuse %q: %v", content, part, err)
		}
	})
}
