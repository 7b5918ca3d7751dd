package yamlfile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// Text returns a single value as it was typed, whether quoted or not.
func (v Value) Text() (string, bool) {
	switch {
	case v.tagged():
		v.Faultf("%s reads as a YAML tag: put quotes around a value that starts with !", Quote(v.node.Tag))
	case v.node.Kind != yaml.ScalarNode:
		v.Faultf("found %s: write one value here, in quotes if it contains punctuation", v.describe())
	case v.Blank():
		v.Faultf("has no value: give one, or remove it")
	default:
		return v.node.Value, true
	}
	return "", false
}

// As reads a single value with parse, whose error becomes the fault and so must
// give the bad value and the fix.
func As[T any](v Value, parse func(string) (T, error)) (parsed T, ok bool) {
	s, ok := v.Text()
	if !ok {
		return parsed, false
	}
	value, err := parse(s)
	if err != nil {
		v.Faultf("%v", err)
		return parsed, false
	}
	return value, true
}

// Into returns a reader that stores in target what parse makes of a single value.
func Into[T any](target *T, parse func(string) (T, error)) func(Value) {
	return func(v Value) {
		if value, ok := As(v, parse); ok {
			*target = value
		}
	}
}

// Each reads every item of a list with parse, and leaves out the faulty ones.
func Each[T any](v Value, parse func(string) (T, error)) []T {
	values := []T{}
	for _, item := range v.List() {
		if value, ok := As(item, parse); ok {
			values = append(values, value)
		}
	}
	return values
}

// Bool parses true and false, and YAML 1.1's words for them.
func Bool(s string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(s)) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%s is neither true nor false: write one of those", Quote(s))
}

// AtLeast returns a parser of whole numbers from least up.
func AtLeast(least int) func(string) (int, error) {
	return func(s string) (int, error) {
		n, err := strconv.Atoi(strings.TrimSpace(s))
		if err != nil || n < least {
			return 0, fmt.Errorf("%s is not allowed: write a whole number, %d or more, in digits only", Quote(s), least)
		}
		return n, nil
	}
}

// Duration parses a duration of zero or more, such as 90s or "1h 30m".
func Duration(s string) (time.Duration, error) {
	d, err := time.ParseDuration(unitGap.ReplaceAllString(strings.TrimSpace(s), "$1"))
	switch {
	case err != nil:
		return 0, fmt.Errorf("%s is not a duration: write a number and the unit s, m or h, as in 90s, 10m or 1h30m", Quote(s))
	case d < 0:
		return 0, fmt.Errorf("%s is negative: remove the minus sign", Quote(s))
	}
	return d, nil
}

// unitGap is the space on either side of a unit, but never that between digits.
var unitGap = regexp.MustCompile(` *([hms]) *`)

// PositiveDuration is Duration for a limit, where zero could also mean "none".
func PositiveDuration(s string) (time.Duration, error) {
	d, err := Duration(s)
	if err == nil && d == 0 {
		return 0, fmt.Errorf("%s allows no time at all: write a longer duration, such as 10m", Quote(s))
	}
	return d, err
}

// Date parses a day, year first, as its midnight in UTC. That midnight may be
// spelt out, which is how YAML tools write a date back.
func Date(s string) (time.Time, error) {
	for _, layout := range []string{"2006-1-2", "2006/1/2", "2006-01-02T00:00:00Z"} {
		if day, err := time.Parse(layout, strings.TrimSpace(s)); err == nil && !day.IsZero() {
			return day, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is not a date: write year-month-day, as in 2027-03-01", Quote(s))
}
