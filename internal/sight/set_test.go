package sight_test

import (
	"math/rand/v2"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func TestSight(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Sight")
}

const seconds = 140

func second(n int) time.Time { return time.Unix(1e9+int64(n), 0).UTC() }

// truth says of each second whether its middle is in a set.
type truth [seconds]bool

// blurred returns a set whose edges are known to within some seconds, and what it stands for.
func blurred(random *rand.Rand) (set sight.Set, actual truth) {
	around := func(n int) sight.Moment {
		return sight.Moment{Earliest: second(n - random.IntN(4)), Latest: second(n + random.IntN(4))}
	}
	for range random.IntN(4) {
		from := 5 + random.IntN(100)
		to := from + 1 + random.IntN(25)
		set = set.Or(sight.Between(around(from), around(to), sight.Because(result.CauseGap, "blurred")))
		for n := from; n < to; n++ {
			actual[n] = true
		}
	}
	return set, actual
}

func agrees(answer sight.Answer, actual bool) bool {
	return answer == sight.Maybe || (answer == sight.Yes) == actual
}

var _ = Describe("a Set", func() {
	DescribeTable("never contradicts the truth, and has a cause for each doubt",
		func(combine func(a, b sight.Set) sight.Set, logic func(a, b bool) bool) {
			random := rand.New(rand.NewPCG(1, 2))
			for range 300 {
				a, inA := blurred(random)
				b, inB := blurred(random)
				set := combine(a, b)
				for n := range seconds {
					middle := second(n).Add(time.Second / 2)
					answer := set.Holds(sight.Exactly(middle))
					Expect(agrees(answer, logic(inA[n], inB[n]))).To(BeTrue(), "second %d of %v and %v", n, a, b)
					_, explained := set.Explain(sight.At(middle))
					Expect(explained).To(Equal(answer == sight.Maybe))
				}
			}
		},
		Entry("And", sight.Set.And, func(a, b bool) bool { return a && b }),
		Entry("Or", func(a, b sight.Set) sight.Set { return a.Or(b) }, func(a, b bool) bool { return a || b }),
		Entry("Minus", sight.Set.Minus, func(a, b bool) bool { return a && !b }),
	)

	It("is longer than a limit only if the truth is", func() {
		random := rand.New(rand.NewPCG(3, 4))
		for range 1000 {
			set, actual := blurred(random)
			longest, length := 0, 0
			for _, inside := range actual {
				if length++; !inside {
					length = 0
				}
				longest = max(longest, length)
			}
			limit := random.IntN(30)
			Expect(agrees(set.LongerThan(time.Duration(limit)*time.Second), longest > limit)).To(BeTrue())
		}
	})

	It("may go on for good if it was not seen to end", func() {
		open := sight.Surely(sight.Span{From: second(0), To: second(10)}).Onward()
		Expect(open.LongerThan(9 * time.Second)).To(Equal(sight.Yes))
		Expect(open.LongerThan(24 * time.Hour)).To(Equal(sight.Maybe))
	})
})
