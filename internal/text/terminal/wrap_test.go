package terminal_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/terminal"
)

func TestTerminal(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Terminal")
}

var _ = It("wraps between words, and by columns within a long one", func() {
	Expect(terminal.Wrap("  one two three four", 9, 2)).To(Equal([]string{"  one two", "  three", "  four"}))
	Expect(terminal.Wrap("a 0123456789", 6, 0)).To(Equal([]string{"a", "012345", "6789"}))
	Expect(terminal.Wrap("節点節点", 5, 0)).To(Equal([]string{"節点", "節点"}))
})

func FuzzWrap(f *testing.F) {
	f.Add("budget shop/ledger refuses the eviction of 節点", uint8(10), uint8(4))
	f.Fuzz(func(t *testing.T, line string, width, indent uint8) {
		g := NewWithT(t)
		line, columns := text.Line(line, 1000), int(width)+3
		parts := terminal.Wrap(line, columns, int(indent))
		for _, part := range parts {
			g.Expect(terminal.Fit(part, columns)).To(Equal(part))
		}
		g.Expect(strings.ReplaceAll(strings.Join(parts, ""), " ", "")).To(Equal(strings.ReplaceAll(line, " ", "")))
	})
}
