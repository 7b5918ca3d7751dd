package junit

import (
	"cmp"
	"slices"
)

// Sizes in the file, in bytes.
const (
	// maxCases leaves room under 1,000,000 for the overview, the properties and the outer elements.
	maxCases    = 955_000
	maxOverview = 24_000
	// maxBare bounds the tests less their text, so that some is left for failures.
	maxBare = 800_000
	// maxText is as much of one test as anyone reads.
	maxText = 64_000
)

// rank is the order in which tests are given room.
type rank int

const (
	failing rank = iota
	remarkable
	uneventful
)

func (t *test) rank() rank {
	switch {
	case t.fails():
		return failing
	case t.violated() || len(t.Findings) > 0:
		return remarkable
	}
	return uneventful
}

// fit gives the tests their text and returns those that there is room for: all
// of them, short of several hundred operators.
func fit(tests []*test) ([]*test, error) {
	byRank := slices.Clone(tests)
	slices.SortStableFunc(byRank, func(a, b *test) int { return cmp.Compare(a.rank(), b.rank()) })

	var ranks [uneventful + 1][]*test
	kept := map[*test]bool{}
	used := 0
	for _, t := range byRank {
		size, err := t.bareSize()
		if err != nil {
			return nil, err
		}
		if used+size > maxBare {
			break
		}
		used += size
		kept[t] = true
		ranks[t.rank()] = append(ranks[t.rank()], t)
	}
	room := maxCases - used
	for _, peers := range ranks {
		room = share(peers, room)
	}
	return slices.DeleteFunc(slices.Clone(tests), func(t *test) bool { return !kept[t] }), nil
}

// bareSize is the size of the test with its text all cut.
func (t *test) bareSize() (int, error) {
	bare := *t
	bare.body = t.text(0)
	encoded, err := encode(bare.elements(), caseDepth)
	return len(encoded) + len("\n") + noticeSlack, err
}

// noticeSlack is how much longer one notice of a cut can be than another.
const noticeSlack = 8

// share divides room evenly, passing on what short texts leave over, and
// returns the rest.
func share(tests []*test, room int) int {
	for _, t := range tests {
		t.body = t.text(min(maxText, room))
	}
	slices.SortStableFunc(tests, func(a, b *test) int { return cmp.Compare(len(a.body), len(b.body)) })
	for i, t := range tests {
		allowed := room / (len(tests) - i)
		if len(t.body) > allowed {
			t.body = t.text(allowed)
		}
		// Anything beyond is the notice, which bareSize has counted.
		room -= min(len(t.body), allowed)
	}
	return room
}

// page takes whole lines until one does not fit.
type page struct {
	text escaped
	room int
	full bool
}

func (p *page) add(indent string, lines ...string) {
	for _, line := range lines {
		next := escapeLine(indent + line)
		p.full = p.full || len(p.text)+len(next) > p.room
		if p.full {
			return
		}
		p.text = append(p.text, next...)
	}
}
