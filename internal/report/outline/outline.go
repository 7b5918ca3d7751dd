// Package outline is what a summary says, apart from how it is marked up. A run and
// a trend each make one, and a terminal, Markdown and a page show the same of it.
//
// Every string in an outline is one line of plain, printable text. Only a headline,
// a title and a table's header are written unescaped, so they hold no outside text.
package outline

import "github.com/upgrade-conformance/upgrade-monitor/pkg/result"

// Outline is a summary, with what matters most first.
type Outline struct {
	// Verdict colours the headline. It is empty if there is none.
	Verdict  result.Outcome
	Headline string
	Facts    []string
	// JobURL is from describe.Link, or empty.
	JobURL   string
	Sections []Section
	// Counts sums up the cases, or is empty.
	Counts string
	// File is the one that has whatever a summary leaves out.
	File string
}

// Section is a titled table, or a list of entries.
type Section struct {
	Title string
	// Outcome colours the title.
	Outcome result.Outcome
	Header  []string
	Rows    [][]string
	Entries []Entry
	// More counts the rows or entries that were left out.
	More int
}

// Entry is one thing in a list.
type Entry struct {
	// Subject is what it is about, such as a case, or empty.
	Subject, Text string
	Details       []string
	Runs          []Run
	// MoreRuns counts the runs that were left out.
	MoreRuns int
}

// Run is what one of many runs showed.
type Run struct {
	Name, Text string
	// URL is the job's, from describe.Link. Page is the path of the run's own page, and
	// Fragment the place on it. Any may be empty.
	URL, Page, Fragment string
}

// Add appends the sections that have anything to show.
func (o *Outline) Add(sections ...Section) {
	for _, s := range sections {
		if len(s.Rows)+len(s.Entries) > 0 {
			o.Sections = append(o.Sections, s)
		}
	}
}

// First keeps so many of the rows or entries, and counts the rest.
func (s Section) First(n int) Section {
	s.More += max(len(s.Rows)-n, 0) + max(len(s.Entries)-n, 0)
	s.Rows, s.Entries = s.Rows[:min(len(s.Rows), n)], s.Entries[:min(len(s.Entries), n)]
	return s
}
