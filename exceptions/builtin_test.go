package exceptions

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// asRow writes an entry in the columns of known-bugs.tsv.
func asRow(e exceptionlist.Written) string {
	var reasons []string
	for _, reason := range e.Reasons {
		reasons = append(reasons, cmp.Or(string(reason), `""`))
	}
	list := func(items []string) string { return strings.Join(items, " ") }
	return strings.Join([]string{
		e.Rule, e.Operator, cmp.Or(list(reasons), "*"), list(e.Releases), e.Message,
		list(e.Topologies), list(e.Platforms), list(e.Architectures), e.MaxDuration, e.Bug,
	}, "\t")
}

var _ = Describe("the built-in list", func() {
	var entries exceptionlist.List
	BeforeEach(func() {
		list, err := Load(Options{})
		Expect(err).NotTo(HaveOccurred())
		entries = list.entries
	})

	It("lints clean", func() {
		// Nothing has expired at the zero time: the date alone must never fail a test.
		Expect(entries.Warnings(time.Time{})).To(BeEmpty())
	})

	It("never excuses an operator that stays broken", func() {
		Expect(entries).To(HaveEach(HaveField("Persistent", BeFalse())))
	})

	It("limits every outage to 30 minutes at most, in an upgrade", func() {
		outages := slices.DeleteFunc(entries, func(e exceptionlist.Entry) bool {
			return !exceptionlist.AboutOutages(e.Rule)
		})
		Expect(outages).To(HaveEach(And(
			HaveField("During", exceptionlist.DuringUpgrade),
			HaveField("MaxDuration", And(BeNumerically(">", 0), BeNumerically("<=", 30*time.Minute))))))
	})

	DescribeTable("judges etcd being Degraded for a reason that nobody has seen",
		func(lasting time.Duration, f result.Finding, want result.Outcome) {
			f.To, f.Reasons, f.Releases = f.From.Add(lasting), []string{"Novel"}, []string{"4.21"}
			r := &result.Result{Cases: []result.Case{
				{Rule: "degraded", Operator: "etcd", Blocking: true, Findings: []result.Finding{f}},
			}}
			entries.Apply(r)
			Expect(r.Cases[0].Outcome).To(Equal(want))
		},
		Entry("for 30m", 30*time.Minute, result.Finding{}, result.Excused),
		Entry("for 80m", 80*time.Minute, result.Finding{}, result.Fail),
		Entry("for 80m, and still", 80*time.Minute, result.Finding{Open: true}, result.Fail),
		Entry("for 80m, from before the upgrade", 80*time.Minute, result.Finding{PreExisting: true}, result.Fail),
		Entry("for 15s, and still", 15*time.Second, result.Finding{Open: true}, result.Inconclusive),
		Entry("for 15s, at rest", 15*time.Second, result.Finding{OutsideUpgrade: true}, result.Fail),
		Entry("for 15s at rest, and still", 15*time.Second,
			result.Finding{OutsideUpgrade: true, Open: true}, result.Fail),
	)

	It("has every row of the table that it came from", func() {
		const path = "../../shared/data/known-bugs.tsv"
		table, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			Skip(path + " is absent")
		}
		Expect(err).NotTo(HaveOccurred())
		var rows []string
		for _, e := range entries.Document().Exceptions {
			if e.MaxDuration == "30m" {
				e.MaxDuration = "" // The limit is ours: origin has none.
			}
			rows = append(rows, asRow(e))
		}
		wanted := strings.Split(strings.TrimSuffix(string(table), "\n"), "\n")[1:]
		Expect(wanted).NotTo(BeEmpty())
		Expect(slices.DeleteFunc(wanted, func(row string) bool { return slices.Contains(rows, row) })).To(BeEmpty())
	})
})
