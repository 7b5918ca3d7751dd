package vocabulary_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
)

type lookUp = func(string) (string, error)

var _ = DescribeTable("a known spelling",
	func(find lookUp, typed, want string) { Expect(find(typed)).To(Equal(want)) },
	EntryDescription("%[2]q is %[3]s"),
	Entry(nil, vocabulary.Topology, "DualReplica", "DualReplica"),
	Entry(nil, vocabulary.Topology, " highly-available ", "HighlyAvailable"),
	Entry(nil, vocabulary.Topology, "HA", "HighlyAvailable"),
	Entry(nil, vocabulary.Topology, "single", "SingleReplica"),
	Entry(nil, vocabulary.Topology, "dual", "DualReplica"),
	Entry(nil, vocabulary.Topology, "external", "External"),
	Entry(nil, vocabulary.Platform, "vsphere", "VSphere"),
	Entry(nil, vocabulary.Platform, "metal", "BareMetal"),
	Entry(nil, vocabulary.Platform, "OVIRT", "oVirt"),
	Entry(nil, vocabulary.Architecture, "x86_64", "amd64"),
	Entry(nil, vocabulary.Architecture, "aarch64", "arm64"),
	Entry(nil, vocabulary.Operator, "Kube-APIServer", "kube-apiserver"),
)

var _ = DescribeTable("an unknown spelling",
	func(find lookUp, typed, want string) {
		Expect(find(typed)).Error().To(MatchError(ContainSubstring(want)))
	},
	Entry("offers the nearest name", vocabulary.Platform, "vshpere",
		`unknown platform "vshpere": did you mean "VSphere"?`),
	Entry("completes one cut short", vocabulary.Architecture, "ppc", `did you mean "ppc64le"?`),
	Entry("lists all when none is near", vocabulary.Architecture, "sparc", "use one of amd64, arm64, ppc64le, s390x"),
	Entry("may be empty", vocabulary.Topology, "", `unknown topology "": use one of`),
	Entry("is made printable", vocabulary.Topology, "\x1b[2J", `"\x1b[2J"`),
	Entry("is cut", vocabulary.Topology, strings.Repeat("x", 1<<20), "more bytes]"),
	Entry("is no pattern of operators", vocabulary.Operator, "kube-*", `"kube-*" is not an operator's name`),
)

var _ = It("Nearest knows a short name with two letters swapped, and takes no other short name for it", func() {
	Expect(vocabulary.Nearest("dsn", []string{"olm", "dns"})).To(Equal("dns"))
	Expect(vocabulary.Nearest("csi", []string{"olm", "dns"})).To(BeEmpty())
})
