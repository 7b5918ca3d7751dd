package cli

import (
	"errors"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

// parseDeadline returns what gives the deadline from the moment at which the recording began,
// so that a run which is resumed with the same flag keeps the same deadline.
func parseDeadline(s string, zone *time.Location) (func(began time.Time) time.Time, error) {
	if length, err := yamlfile.PositiveDuration(s); err == nil {
		return func(began time.Time) time.Time { return began.Add(length) }, nil
	}
	for _, clock := range []string{"15:04:05Z07:00", "15:04Z07:00", "15:04:05", "15:04"} {
		for _, date := range []string{"2006-01-02T", "2006-01-02 "} {
			if at, err := time.ParseInLocation(date+clock, s, zone); err == nil {
				return func(time.Time) time.Time { return at }, nil
			}
		}
		if at, err := time.ParseInLocation(clock, s, zone); err == nil {
			return func(began time.Time) time.Time { return nextTimeOfDay(at, began) }, nil
		}
	}
	return nil, errors.New("write a duration such as 3h, a time of day such as 06:00, or a time such as 2027-03-01T06:00Z")
}

func nextTimeOfDay(clock, after time.Time) time.Time {
	year, month, day := after.In(clock.Location()).Date()
	next := time.Date(year, month, day, clock.Hour(), clock.Minute(), clock.Second(), 0, clock.Location())
	if next.Before(after) {
		return next.AddDate(0, 0, 1)
	}
	return next
}
