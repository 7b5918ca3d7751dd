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

	It("has no entry that another covers", func() {
		// Nothing has expired at the zero time: the date alone must never fail a test.
		Expect(entries.Warnings(time.Time{})).To(BeEmpty())
	})

	It("never excuses an operator that stays broken", func() {
		Expect(entries).To(HaveEach(HaveField("Persistent", BeFalse())))
	})

	It("has every row of the table that it came from", func() {
		const path = "../../shared/data/known-bugs.tsv"
		table, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			Skip(path + " is absent")
		}
		Expect(err).NotTo(HaveOccurred())
		var rows []string
		for _, e := range entries.Document().Exceptions {
			rows = append(rows, asRow(e))
		}
		wanted := strings.Split(strings.TrimSuffix(string(table), "\n"), "\n")[1:]
		Expect(wanted).NotTo(BeEmpty())
		Expect(slices.DeleteFunc(wanted, func(row string) bool { return slices.Contains(rows, row) })).To(BeEmpty())
	})
})
