package timeline

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
)

var _ = ginkgo.Describe("Index", func() {
	second := func(n int) time.Time { return time.Unix(int64(n), 0) }

	ginkgo.It("agrees with looking at every span", func() {
		random := rand.New(rand.NewPCG(uint64(ginkgo.GinkgoRandomSeed()), 0))
		anySpan := func() Span {
			from := 2 * random.IntN(40)
			return Span{second(from), second(from + 2*random.IntN(12))}
		}
		for range 500 {
			s, spans := anySpan(), make([]Span, random.IntN(20))
			var want []int
			for i := range spans {
				spans[i] = anySpan()
				if spans[i].Overlaps(s) {
					want = append(want, i)
				}
			}
			slices.SortStableFunc(want, func(a, b int) int {
				return cmp.Compare(spans[b].Intersect(s).Duration(), spans[a].Intersect(s).Duration())
			})
			index := NewIndex(spans)
			gomega.Expect(slices.Collect(index.byOverlap(s))).To(gomega.Equal(want))
			gomega.Expect(index.Overlaps(s)).To(gomega.Equal(len(want) > 0))
			rest := index.Outside(s)
			for odd := 1; odd < 110; odd += 2 { // No span has an edge there.
				at := second(odd)
				gomega.Expect(AnyContains(rest, at)).To(gomega.Equal(s.Contains(at) && !AnyContains(spans, at)))
			}
		}
	})
})
