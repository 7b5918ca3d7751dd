package exceptionlist_test

import (
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

// overlaps leaves out the warning that the entries' default of any reason earns.
func overlaps(entries ...string) []yamlfile.Fault {
	GinkgoHelper()
	return slices.DeleteFunc(mustParse(entries...).Warnings(noon), func(f yamlfile.Fault) bool {
		return strings.Contains(f.Message, "any reason")
	})
}

var _ = Describe("Warnings", func() {
	DescribeTable("name an entry that could hide a new bug",
		func(keys, want string) {
			Expect(mustParse(keys).Warnings(noon)).To(HaveExactElements(HaveField("Message", ContainSubstring(want))))
		},
		EntryDescription("{%s} %s"),
		Entry(nil, "", "add maxDuration"),
		Entry(nil, "rule: degraded, reasons: [A, '**']", "add maxDuration"),
		Entry(nil, "during: upgrade, message: x", "add maxDuration"),
		Entry(nil, "reasons: '?*'", "any reason for any length"),
		Entry(nil, "reasons: ['[A-K]*', '[L-Z]*'], maxDuration: 6m", "any reason for 6m"),
		Entry(nil, "reasons: '*_*', maxTotal: 1h", "any reason for 1h"),
		Entry(nil, "maxDuration: 5m, maxTotal: 16m", "any reason for a total of 16m"),
		Entry(nil, "maxDuration: 1m, persistent: true", "is persistent"),
		Entry(nil, "reasons: UploadFailed, maxDuration: 3h, persistent: true", "stays broken"),
		Entry(nil, "rule: scale-up, persistent: true", "is persistent"),
		Entry(nil, "reasons: '*e*', maxDuration: 1m", `write "*"`),
		Entry(nil, "rule: time-limit", "any length of time"),
		Entry(nil, "rule: time-limit, maxDuration: 999h", "any length of time"),
		Entry(nil, "reasons: A, operator: ingres", `did you mean "ingress"?`),
	)

	DescribeTable("leave an entry that is bounded, or not for outages",
		func(keys string) { Expect(mustParse(keys).Warnings(noon)).To(BeEmpty()) },
		Entry(nil, "maxDuration: 5m"), Entry(nil, "maxTotal: 5m"), Entry(nil, "reasons: 'A*'"),
		Entry(nil, "reasons: ['*_Deploying', '*Failed'], maxDuration: 30m, persistent: true"),
		Entry(nil, "rule: scale-up"), Entry(nil, "rule: time-limit, maxDuration: 2h, persistent: true"),
		Entry(nil, "reasons: A, operator: aro"),
	)

	DescribeTable("name an entry that another covers, in either order",
		func(wide, narrow string) {
			const warning = `warning: entry "narrow" is fully covered by "wide" at f.yaml:`
			Expect(overlaps("id: wide, "+wide, "id: narrow, "+narrow)).To(
				HaveExactElements(HaveField("String()", HavePrefix("f.yaml:3: "+warning+"2"))))
			Expect(overlaps("id: narrow, "+narrow, "id: wide, "+wide)).To(
				HaveExactElements(HaveField("String()", HavePrefix("f.yaml:2: "+warning+"3"))))
		},
		EntryDescription("{%s} over {%s}"),
		Entry(nil, "", "reasons: A"),
		Entry(nil, "reasons: [A, B]", "reasons: B"),
		Entry(nil, "reasons: '*_Deploying'", "reasons: 'X*_Deploying'"),
		Entry(nil, "reasons: 'A*'", "reasons: 'A[bc]?'"),
		Entry(nil, "reasons: 'A?'", `reasons: 'A\*'`),
		Entry(nil, "", "message: x"),
		Entry(nil, "message: x", "message: x, reasons: A"),
		Entry(nil, "maxDuration: 2m", "maxDuration: 1m"),
		Entry(nil, "", "maxDuration: 1m"),
		Entry(nil, "maxDuration: 1m, maxTotal: 4m", "maxDuration: 1m"),
		Entry(nil, "persistent: true", ""),
		Entry(nil, "", "during: upgrade"),
		Entry(nil, "releases: '>=4.20'", "releases: '>4.20 <5.0'"),
		Entry(nil, "releases: ['>=4.21', '4.20', '4.19']", "releases: '>=4.20'"),
		Entry(nil, "topologies: [dual, ha]", "topologies: ha"),
		Entry(nil, "", "platforms: AWS"),
		Entry(nil, "", "architectures: s390x"),
		Entry(nil, "expires: 2030-01-02", "expires: 2030-01-01"),
	)

	DescribeTable("leave entries that each add something",
		func(a, b string) { Expect(overlaps("id: a, "+a, "id: b, "+b)).To(BeEmpty()) },
		EntryDescription("{%s} and {%s}"),
		Entry(nil, "", "operator: dns"),
		Entry(nil, "", "rule: degraded"),
		Entry(nil, "reasons: 'A?'", "reasons: 'A*', maxDuration: 1m"),
		Entry(nil, `reasons: 'A\*'`, "reasons: 'A*', maxDuration: 1m"),
		Entry(nil, "reasons: 'A[^b]'", "reasons: 'A[bc]'"),
		Entry(nil, "reasons: [A, B]", "reasons: [B, C]"),
		Entry(nil, "message: x", "message: y"),
		Entry(nil, "maxDuration: 2m", "maxDuration: 1m, maxTotal: 1h"),
		Entry(nil, "during: upgrade", "reasons: A"),
		Entry(nil, "", "reasons: A, maxDuration: 1m, persistent: true"),
		Entry(nil, "releases: ['4.20', '4.22']", "releases: '>=4.20 <=4.22', reasons: A"),
		Entry(nil, "platforms: AWS", "topologies: ha"),
		Entry(nil, "expires: 2030-01-01", "reasons: A"),
	)

	It("name only the later of two twins", func() {
		Expect(overlaps("id: a", "id: b")).To(
			HaveExactElements(HaveField("Message", ContainSubstring(`"b" is fully covered by "a"`))))
	})

	It("name an entry from the day after its last", func() {
		list := mustParse("expires: 2020-03-01, reasons: A")
		Expect(list.Warnings(noon)).To(BeEmpty())
		Expect(list.Warnings(noon.Add(12 * time.Hour))).To(
			HaveExactElements(HaveField("Message", ContainSubstring("expired after 2020-03-01"))))
	})
})
