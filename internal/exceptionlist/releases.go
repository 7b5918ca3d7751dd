package exceptionlist

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

// Releases is the union of some ranges of releases.
type Releases []Range

// Range is a run of releases, such as ">=4.21 <5.0" or just "4.20".
//
// Semantic-version libraries are not used: they leave a 4.21 nightly out of
// ">=4.21" and accept patch levels, which a finding does not have.
type Range struct {
	typed       string
	first, last release
}

// release numbers major.minor so that neighbours differ by one.
type release int

const minorsPerMajor = 10_000

var (
	majorMinor = regexp.MustCompile(`^v?(\d{1,4})\.(\d{1,4})$`)
	comparison = regexp.MustCompile(`^(>=|<=|>|<|==|=|)\s*([^\s,<>=]+)[\s,]*`)
)

// Contains reports whether a release, written as major.minor, is in any range.
func (rs Releases) Contains(name string) bool {
	n, ok := parseRelease(name)
	return ok && slices.ContainsFunc(rs, func(r Range) bool { return r.has(n) })
}

func (rs Releases) String() string { return strings.Join(rs.typed(), " or ") }

func (rs Releases) typed() []string {
	var typed []string
	for _, r := range rs {
		typed = append(typed, r.typed)
	}
	return typed
}

func parseRelease(s string) (release, bool) {
	parts := majorMinor.FindStringSubmatch(s)
	if parts == nil {
		return 0, false
	}
	major, _ := strconv.Atoi(parts[1]) // Four digits always parse.
	minor, _ := strconv.Atoi(parts[2])
	return release(major*minorsPerMajor + minor), true
}

func parseRange(s string) (Range, error) {
	r := Range{typed: strings.Join(strings.Fields(s), " "), last: math.MaxInt}
	for rest, more := r.typed, true; more; more = rest != "" {
		parts := comparison.FindStringSubmatch(rest)
		if parts == nil {
			return Range{}, notARange(s)
		}
		n, ok := parseRelease(parts[2])
		if !ok {
			return Range{}, notARange(s)
		}
		r.narrow(parts[1], n)
		rest = rest[len(parts[0]):]
	}
	if r.first > r.last {
		return Range{}, fmt.Errorf(`%s fits no release, as all its parts must hold: `+
			`write a range as ">=4.20 <=4.22", or alternatives as [4.20, 4.22]`,
			yamlfile.Quote(s))
	}
	return r, nil
}

func (e *Entry) readReleases(v yamlfile.Value) {
	someOf(&e.Releases, parseRange)(v)
	if len(e.Releases) > 1 && e.Releases.includes(Range{last: math.MaxInt}) {
		v.Faultf("a list means alternatives, and these take in every release: for one range, write %s",
			yamlfile.Quote(strings.Join(e.Releases.typed(), " ")))
	}
}

func notARange(s string) error {
	return fmt.Errorf(`%s is not a range of releases: write major.minor, in quotes, as in "4.20", `+
		`"<=4.22" or ">=4.21 <5.0"`, yamlfile.Quote(s))
}

func (r *Range) narrow(operator string, n release) {
	switch operator {
	case ">=":
		r.first = max(r.first, n)
	case ">":
		r.first = max(r.first, n+1)
	case "<=":
		r.last = min(r.last, n)
	case "<":
		r.last = min(r.last, n-1)
	default:
		r.first, r.last = max(r.first, n), min(r.last, n)
	}
}

// includes reports whether the ranges, together, leave no hole in other.
func (rs Releases) includes(other Range) bool {
	for next := other.first; ; {
		i := slices.IndexFunc(rs, func(r Range) bool { return r.has(next) })
		if i < 0 {
			return false
		}
		if rs[i].last >= other.last {
			return true
		}
		next = rs[i].last + 1
	}
}

func (r Range) has(n release) bool { return r.first <= n && n <= r.last }
