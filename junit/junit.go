// Package junit writes a result as JUnit XML that Prow, Sippy, Jenkins and
// GitLab all read the same way.
package junit

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const defaultSuiteName = "upgrade-conformance"

// Options adapt the report to its reader. The zero value suits any.
type Options struct {
	// SuiteName names the test suite. The default is "upgrade-conformance".
	SuiteName string
	// ExcusedAsFlake writes a blocking case that is excused as a failing and a
	// passing test of one name. Prow shows that pair as a flake; Jenkins and
	// GitLab do not know it.
	ExcusedAsFlake bool
	// InformingAsFailure lets the tests of informing rules fail as blocking ones
	// do, and marks them lifecycle="informing". Sippy keeps a history of such a
	// failure and does not block on it. Jenkins' schema has no such attribute.
	InformingAsFailure bool
}

// Write writes r as one suite with a test for each case.
//
// A test's name depends only on its rule and operator. A blocking case that
// failed or is inconclusive is a failure of type "fail" or "inconclusive", a
// skipped case is skipped, and any other passes, with its findings as output.
// But an operator's inconclusive case fails only if it is Suspect. Otherwise it
// is skipped, and the coverage test fails for it, even where that rule is off.
//
// The same result gives the same bytes, and always fewer than 1,000,000. Where
// text has to be cut, failures get the room first and the report says so.
func Write(w io.Writer, r *result.Result, opts Options) error {
	if r == nil {
		return errors.New("writing JUnit: no result")
	}
	name := cmp.Or(text.Line(opts.SuiteName, maxName), defaultSuiteName)
	all := newTests(r, name, opts)
	tests, err := fit(all)
	if err != nil {
		return fmt.Errorf("writing JUnit: %w", err)
	}

	s := suite{Name: name, Properties: propertiesOf(r.Run), Output: &content{XML: overview(r, len(all)-len(tests))}}
	if !r.From.IsZero() && !r.To.Before(r.From) {
		s.Timestamp = r.From.UTC().Format("2006-01-02T15:04:05")
		s.Seconds = int64(r.To.Sub(r.From) / time.Second)
	}
	for _, t := range tests {
		s.add(t.elements()...)
	}
	document, err := encode(suites{Tests: s.Tests, Failures: s.Failures, Suite: s}, 0)
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	}
	if err != nil {
		return fmt.Errorf("writing JUnit: %w", err)
	}
	return nil
}
