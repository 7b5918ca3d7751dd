package exceptionlist

import (
	"maps"
	"slices"
)

// subject is what an entry and a case are about.
type subject struct{ rule, operator string }

func (l List) bySubject() map[subject][]*Entry {
	entries := map[subject][]*Entry{}
	for i := range l {
		key := subject{l[i].Rule, l[i].Operator}
		entries[key] = append(entries[key], &l[i])
	}
	return entries
}

// peers are the entries of one subject, indexed so that nothing is held against them all.
type peers struct {
	// entries has those that name their reasons first. A known outage then leaves
	// alone the total of an entry for any reason, whatever the order of the files.
	entries             []*Entry
	byReason, byMessage index
}

func newPeers(entries []*Entry) *peers {
	var named, others []*Entry
	for _, e := range entries {
		if e.takesAnyReason() {
			others = append(others, e)
		} else {
			named = append(named, e)
		}
	}
	p := &peers{entries: append(named, others...)}
	p.file()
	return p
}

// file puts each entry under the texts that the fewest others share: one for each of its reasons, or its message's.
func (p *peers) file() {
	withText, withMessage := map[string]int{}, map[string]int{}
	for _, e := range p.entries {
		withMessage[e.messageCore()]++
		for _, reason := range e.globs() {
			for _, text := range reason.Texts() {
				withText[text]++
			}
		}
	}
	for i, e := range p.entries {
		var texts []string
		for _, reason := range e.globs() {
			texts = append(texts, slices.MinFunc(reason.Texts(), func(a, b string) int { return withText[a] - withText[b] }))
		}
		message := e.messageCore()
		crowded := func(text string) bool { return withText[text] > withMessage[message] }
		if message != "" && slices.ContainsFunc(texts, crowded) {
			p.byMessage.add(message, i)
			continue
		}
		for _, text := range texts {
			p.byReason.add(text, i)
		}
	}
}

// messageCore is a text that is in every message that the entry covers.
func (e *Entry) messageCore() string {
	if e.Message == nil {
		return ""
	}
	prefix, _ := e.Message.LiteralPrefix()
	return prefix
}

// candidates has the places of the entries that may cover a reason with a message, in lists that may overlap.
func (p *peers) candidates(reason, message string) [][]int {
	return append(p.byReason.within(reason), p.byMessage.within(message)...)
}

// claims returns, in order, one for each entry that covers a symptom. The first few
// entries get one in any case, since they may be near misses.
func (p *peers) claims(symptoms []symptom) []*claim {
	covers := map[int][]int{}
	for i := range min(len(p.entries), maxExplained) {
		covers[i] = nil
	}
	for at, s := range symptoms {
		for _, places := range p.candidates(s.reason, s.message) {
			for _, i := range places {
				counted := len(covers[i]) > 0 && covers[i][len(covers[i])-1] == at
				if !counted && p.entries[i].covers(s) {
					covers[i] = append(covers[i], at)
				}
			}
		}
	}
	claims := make([]*claim, 0, len(covers))
	for _, i := range slices.Sorted(maps.Keys(covers)) {
		claims = append(claims, &claim{entry: p.entries[i], covers: covers[i]})
	}
	return claims
}

// index files places under texts, and finds those whose text is a part of another.
type index struct {
	places  map[string][]int
	lengths []int
}

func (x *index) add(text string, place int) {
	if x.places == nil {
		x.places = map[string][]int{}
	}
	x.places[text] = append(x.places[text], place)
	if !slices.Contains(x.lengths, len(text)) {
		x.lengths = append(x.lengths, len(text))
	}
}

func (x *index) within(text string) (found [][]int) {
	seen := map[string]bool{}
	for _, n := range x.lengths {
		for i := 0; i+n <= len(text); i++ {
			if part := text[i : i+n]; x.places[part] != nil && !seen[part] {
				found, seen[part] = append(found, x.places[part]), true
			}
		}
	}
	return found
}
