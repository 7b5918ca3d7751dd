package origin

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// moments drops the repeats of a log that prints its events several times.
// A condition can flip and flip back within one timestamp, and any one printing
// may be cut off, so for each timestamp the longest unbroken account is kept.
type moments struct {
	accounts map[momentKey]*account
	// run numbers the stretches of changes that share a timestamp.
	run int
	at  time.Time
}

type momentKey struct {
	at int64
	subject
	topic topic
}

type account struct {
	// longest and current are runs. distinct has each change of any run once.
	longest, current, distinct []change
	run, order                 int
}

func (m *moments) add(c change) {
	if m.accounts == nil {
		m.accounts = map[momentKey]*account{}
	}
	if !c.at.Equal(m.at) {
		m.run, m.at = m.run+1, c.at
	}
	key := momentKey{c.at.UnixMilli(), c.subject, c.topic}
	a := m.accounts[key]
	if a == nil {
		a = &account{order: len(m.accounts)}
		m.accounts[key] = a
	}
	if a.run != m.run {
		a.run, a.current = m.run, nil
	}
	if n := len(a.current); n > 0 && c.repeats(a.current[n-1]) {
		return
	}
	if len(a.distinct) < maxDistinct && !slices.ContainsFunc(a.distinct, c.repeats) {
		a.distinct = append(a.distinct, c)
	}
	a.current = append(a.current, c)
	if len(a.current) > len(a.longest) {
		a.longest = a.current
	}
}

// maxDistinct bounds the search for repeats within one timestamp.
const maxDistinct = 16

// repeats ignores a condition's text, to which JUnit output adds.
func (c change) repeats(earlier change) bool {
	return c.status == earlier.status && (c.topic != versions || c.text == earlier.text)
}

func (m *moments) changes() []change {
	accounts := slices.SortedFunc(maps.Values(m.accounts), func(a, b *account) int {
		return cmp.Or(a.longest[0].at.Compare(b.longest[0].at), a.order-b.order)
	})
	changes := make([]change, 0, len(accounts))
	for _, a := range accounts {
		changes = append(changes, a.longest...)
		for _, c := range a.distinct {
			if !slices.ContainsFunc(a.longest, c.repeats) {
				changes = append(changes, c)
			}
		}
	}
	return changes
}
