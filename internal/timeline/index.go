package timeline

import (
	"cmp"
	"container/heap"
	"iter"
	"slices"
	"time"
)

// Index finds the spans of a list that overlap another, without going through
// the list. It is a binary tree over the spans in the order of their starts, in
// which each branch knows how far its spans reach.
type Index struct {
	spans []Span
	root  *branch
}

// branch sums up the spans below it. A leaf has no children, and stands for spans[first].
type branch struct {
	reach   Span
	longest time.Duration
	// first is the lowest position in the list.
	first       int
	left, right *branch
}

// NewIndex indexes the spans, which must not change afterwards.
func NewIndex(spans []Span) Index {
	leaves := make([]branch, len(spans))
	for i, span := range spans {
		leaves[i] = branch{reach: span, longest: span.Duration(), first: i}
	}
	slices.SortStableFunc(leaves, func(a, b branch) int { return a.reach.From.Compare(b.reach.From) })
	return Index{spans, joinBranches(leaves)}
}

func joinBranches(leaves []branch) *branch {
	if len(leaves) == 0 {
		return nil
	}
	if len(leaves) == 1 {
		return &leaves[0]
	}
	left, right := joinBranches(leaves[:len(leaves)/2]), joinBranches(leaves[len(leaves)/2:])
	return &branch{
		reach:   Span{left.reach.From, later(left.reach.To, right.reach.To)},
		longest: max(left.longest, right.longest),
		first:   min(left.first, right.first),
		left:    left,
		right:   right,
	}
}

// visit yields the position of each span that overlaps s, until told to stop.
func (b *branch) visit(s Span, yield func(int) bool) bool {
	if b == nil || !b.reach.Overlaps(s) {
		return true
	}
	if b.left == nil {
		return yield(b.first)
	}
	return b.left.visit(s, yield) && b.right.visit(s, yield)
}

// Overlaps reports whether any of the spans shares a moment with s.
func (x Index) Overlaps(s Span) bool { return !x.root.visit(s, func(int) bool { return false }) }

// overlapping yields the positions of the spans that overlap s, in the order of their starts.
func (x Index) overlapping(s Span) iter.Seq[int] {
	return func(yield func(int) bool) { x.root.visit(s, yield) }
}

// Outside returns the parts of s that lie outside all of the spans.
func (x Index) Outside(s Span) []Span {
	var cuts []Span
	for i := range x.overlapping(s) {
		cuts = append(cuts, x.spans[i])
	}
	return s.Minus(cuts)
}

// byOverlap yields the positions of the spans that overlap s: the longest overlap
// first, and among equals the lowest position. It opens the most promising branch
// each time, so the first few cost little however many there are.
func (x Index) byOverlap(s Span) iter.Seq[int] {
	return func(yield func(int) bool) {
		var queue prospects
		consider := func(b *branch) {
			if b != nil && b.reach.Overlaps(s) {
				heap.Push(&queue, prospect{b, min(b.longest, b.reach.Intersect(s).Duration())})
			}
		}
		consider(x.root)
		for len(queue) > 0 {
			best := queue[0]
			heap.Pop(&queue)
			if best.left == nil && !yield(best.first) {
				return
			}
			consider(best.left)
			consider(best.right)
		}
	}
}

// prospect is a branch, and the most that one of its spans can overlap.
type prospect struct {
	*branch
	overlap time.Duration
}

// prospects is a heap.
type prospects []prospect

func (p *prospects) Len() int      { return len(*p) }
func (p *prospects) Swap(i, j int) { (*p)[i], (*p)[j] = (*p)[j], (*p)[i] }
func (p *prospects) Push(x any)    { *p = append(*p, x.(prospect)) } //nolint:forcetypeassert // Nothing else is pushed.

func (p *prospects) Less(i, j int) bool {
	a, b := (*p)[i], (*p)[j]
	return cmp.Or(cmp.Compare(b.overlap, a.overlap), a.first-b.first) < 0
}

func (p *prospects) Pop() any {
	*p = (*p)[:len(*p)-1]
	return nil
}
