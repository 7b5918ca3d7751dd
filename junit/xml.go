package junit

import (
	"encoding/xml"
	"strings"
)

type suites struct {
	XMLName  xml.Name `xml:"testsuites"`
	Tests    int      `xml:"tests,attr"`
	Failures int      `xml:"failures,attr"`
	Errors   int      `xml:"errors,attr"`
	Suite    suite    `xml:"testsuite"`
}

type suite struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	// Errors is always 0: the schema requires it, and Sippy reads an error as a pass.
	Errors     int         `xml:"errors,attr"`
	Skipped    int         `xml:"skipped,attr"`
	Seconds    int64       `xml:"time,attr"`
	Timestamp  string      `xml:"timestamp,attr,omitempty"`
	Properties *properties `xml:"properties"`
	Cases      []testCase  `xml:"testcase"`
	Output     *content    `xml:"system-out"`
}

func (s *suite) add(cases ...testCase) {
	for _, c := range cases {
		s.Cases = append(s.Cases, c)
		s.Tests++
		if c.Failure != nil {
			s.Failures++
		}
		if c.Skipped != nil {
			s.Skipped++
		}
	}
}

type testCase struct {
	XMLName xml.Name `xml:"testcase"`
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	// Lifecycle is Sippy's attribute.
	Lifecycle string `xml:"lifecycle,attr,omitempty"`
	// Seconds is always 0: readers add these up, and all cases share one run.
	Seconds int      `xml:"time,attr"`
	Failure *content `xml:"failure"`
	Skipped *content `xml:"skipped"`
	Output  *content `xml:"system-out"`
}

type content struct {
	Type    string  `xml:"type,attr,omitempty"`
	Message string  `xml:"message,attr,omitempty"`
	XML     escaped `xml:",innerxml"`
}

// escaped is text as it stands in the file, so its length is its cost.
type escaped = []byte

// escapeLine ends s with a real newline, where the encoder would write "&#xA;"
// and leave the file unreadable in a pager.
func escapeLine(s string) escaped {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s)) // A Builder never fails.
	return escaped(b.String() + "\n")
}

// caseDepth is how deep a testCase lies in the document.
const caseDepth = 2

func encode[T suites | []testCase](element T, depth int) ([]byte, error) {
	const indent = "  "
	return xml.MarshalIndent(element, strings.Repeat(indent, depth), indent)
}
