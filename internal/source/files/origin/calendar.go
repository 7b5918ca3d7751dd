package origin

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// provisionalYear stands in until the year is known. It has a 29 February.
const provisionalYear = 2000

var (
	printedDate = regexp.MustCompile(`^(?:time="|\[|[A-Z]{4}\[)?(\d{4}-\d\d-\d\d)[T ]\d\d:`)
	// buildDate is in the names of nightly and CI releases.
	buildDate = regexp.MustCompile(`-(\d{4}-\d\d-\d\d)-\d{6}\b`)
)

// calendar works out the year, which event lines lack.
type calendar struct {
	// pivot is the first event's time. Every other is placed in the year that
	// brings it nearest, which carries a log across New Year.
	pivot   time.Time
	leapDay bool

	// The clues to the year, best first. Only stopped says how long the monitor watched.
	stopped, printed, built, saved time.Time
}

// place gives a stamp its provisional year.
func (c *calendar) place(stamp string) (time.Time, bool) {
	at, err := time.Parse(time.Stamp, stamp)
	if err != nil {
		return at, false
	}
	c.leapDay = c.leapDay || at.Month() == time.February && at.Day() == 29
	at = at.AddDate(provisionalYear, 0, 0)
	if c.pivot.IsZero() {
		c.pivot = at
	}
	return at.AddDate(yearsToNearest(at, c.pivot), 0, 0), true
}

func yearsToNearest(t, goal time.Time) int {
	const year = 8766 * time.Hour
	years := goal.Year() - t.Year()
	return years + int(goal.Sub(t.AddDate(years, 0, 0)).Round(year)/year)
}

// notePrinted takes the date that a logger or a CI system began a line with.
func (c *calendar) notePrinted(line []byte) {
	if match := printedDate.FindSubmatch(line[:min(len(line), 32)]); match != nil {
		if at, err := time.Parse(time.DateOnly, string(match[1])); err == nil {
			c.printed = at
		}
	}
}

// noteMentioned takes the date of the newest build that a message names.
func (c *calendar) noteMentioned(message string) {
	if !strings.Contains(message, "-20") {
		return
	}
	for _, match := range buildDate.FindAllStringSubmatch(message, -1) {
		if at, err := time.Parse(time.DateOnly, match[1]); err == nil && at.After(c.built) {
			c.built = at
		}
	}
}

// known returns a date that is near the log's events for certain, or zero.
func (c *calendar) known() time.Time {
	if c.stopped.IsZero() {
		return c.printed
	}
	return c.stopped
}

// years returns how far the provisional year is off, and on what guess, if any.
// Beside is a date from another file of the job, or zero.
func (c *calendar) years(beside time.Time) (years int, guess string) {
	// A day's slack on either side allows for time zones.
	const halfYear = 181 * 24 * time.Hour
	step := -1
	switch {
	case !c.known().IsZero():
		return yearsToNearest(c.pivot, c.known()), ""
	case !beside.IsZero():
		return yearsToNearest(c.pivot, beside), ""
	case !c.built.IsZero():
		years, guess, step = yearsToNearest(c.pivot, c.built.Add(halfYear)), "the date in a release's name", 1
	default:
		years, guess = yearsToNearest(c.pivot, c.saved.Add(-halfYear)), "when it was saved"
	}
	for c.leapDay && time.Date(provisionalYear+years, time.February, 29, 0, 0, 0, 0, time.UTC).Day() != 29 {
		years += step
	}
	return years, guess
}

// date moves the log from the provisional year to its own.
func (l *Log) date(beside time.Time) {
	c := l.calendar
	if c == nil {
		return
	}
	l.calendar = nil
	years, guess := c.years(beside)
	move := func(t *time.Time) { *t = t.AddDate(years, 0, 0) }
	move(&l.first)
	move(&l.last)
	for i := range l.changes {
		move(&l.changes[i].at)
	}
	for key, s := range l.spans {
		move(&s.onset.at)
		l.spans[key] = s
	}
	l.watchedUntil(c.stopped)
	l.ended = !c.stopped.IsZero()
	if guess != "" {
		l.notes = append(l.notes,
			fmt.Sprintf("The events in %s have no year; %d is assumed, from %s.", l.Name, l.first.Year(), guess))
	}
}
