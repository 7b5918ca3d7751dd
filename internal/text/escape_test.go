package text_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

var _ = DescribeTable("Printable", func(in, want string) { Expect(text.Printable(in)).To(Equal(want)) },
	Entry(nil, "a\n  ::error file=x::b", "a\n  :\\u003aerror file=x::b"),
	Entry(nil, "a ##[error]b ###vso[task.complete]", `a #\u0023[error]b ##\u0023vso[task.complete]`),
	Entry(nil, "##teamcity[buildProblem]", `#\u0023teamcity[buildProblem]`),
	Entry(nil, "## [::1]:53 fd00::a arn:aws:s3:::b", "## [::1]:53 fd00::a arn:aws:s3:::b"),
)

var acts = regexp.MustCompile(`(?m)^[\s\pZ]*::[A-Za-z]|##[a-z]{0,8}\[|[\x7f-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

func FuzzPrintable(f *testing.F) {
	f.Add("a\n\u00a0::error::b ##vso[c] \\##[d]\u009b\u202e\x7f", 3)
	f.Fuzz(func(t *testing.T, s string, split int) {
		if out := text.Printable(s) + "\n" + text.Line(s, 64); acts.MatchString(out) {
			t.Errorf("%q gave %q", s, out)
		}
		s = strings.ToValidUTF8(s, "")
		encoded, err := json.Marshal(s)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		w := &text.JSONWriter{To: &out}
		split = min(max(split, 0), len(encoded))
		_, _ = w.Write(encoded[:split])
		_, _ = w.Write(append(encoded[split:], '\n'))
		var decoded string
		err = json.Unmarshal([]byte(out.String()), &decoded)
		if err != nil || decoded != s || acts.MatchString(out.String()) {
			t.Errorf("%q gave the JSON %s (%v)", s, &out, err)
		}
	})
}
