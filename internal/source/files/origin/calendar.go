package origin

import (
	"cmp"
	"regexp"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

// provisionalYear stands in until the year is known. It has a 29 February.
const provisionalYear = 2000

var printedDate = regexp.MustCompile(`^(?:time="|\[|[A-Z]{4}\[)?(\d{4}-\d\d-\d\d)[T ]\d\d:`)

// calendar works out the year, which event lines lack.
type calendar struct {
	// pivot is the first event's time. Every other is placed in the year that
	// brings it nearest, which carries a log across New Year.
	pivot   time.Time
	leapDay bool

	// The clues to the year, best first. Only stopped says how long the monitor watched.
	stopped, printed, saved time.Time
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

// years returns how far the provisional year is off, and whether only the time of the
// file's saving says so. Beside is a date from another file of the job, or zero.
func (c *calendar) years(beside time.Time) (years int, assumed bool) {
	if near := cmp.Or(c.stopped, c.printed, beside); !near.IsZero() {
		return yearsToNearest(c.pivot, near), false
	}
	// A day's slack allows for time zones.
	const halfYear = 181 * 24 * time.Hour
	years = yearsToNearest(c.pivot, c.saved.Add(-halfYear))
	for c.leapDay && time.Date(provisionalYear+years, time.February, 29, 0, 0, 0, 0, time.UTC).Day() != 29 {
		years--
	}
	return years, true
}

// date moves the log from the provisional year to its own.
func (l *Log) date(beside time.Time) {
	c := l.calendar
	if c == nil {
		return
	}
	l.calendar = nil
	years, assumed := c.years(beside)
	move := func(t *time.Time) { *t = t.AddDate(years, 0, 0) }
	move(&l.first)
	move(&l.last)
	for i := range l.changes {
		move(&l.changes[i].at)
	}
	l.last, l.ended = source.Later(l.last, c.stopped), !c.stopped.IsZero()
	if assumed {
		l.note(false, "The events in %s have no year; %d is assumed, from when it was saved.", l.Name, l.first.Year())
	}
}
