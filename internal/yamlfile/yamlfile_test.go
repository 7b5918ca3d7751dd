package yamlfile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

type item struct {
	Name  string
	Tags  []string
	Every time.Duration
	Until time.Time
	Kept  bool
	Count int
}

func verbatim(s string) (string, error) { return s, nil }

func read(content string) ([]item, yamlfile.Faults) {
	var items []item
	file := yamlfile.Parse("f.yaml", strings.NewReader(content))
	for _, document := range file.Documents {
		for _, v := range document.List() {
			var it item
			yamlfile.Fields{
				"name":  yamlfile.Into(&it.Name, verbatim),
				"tags":  func(v yamlfile.Value) { it.Tags = yamlfile.Each(v, verbatim) },
				"every": yamlfile.Into(&it.Every, yamlfile.PositiveDuration),
				"until": yamlfile.Into(&it.Until, yamlfile.Date),
				"kept":  yamlfile.Into(&it.Kept, yamlfile.Bool),
				"count": yamlfile.Into(&it.Count, yamlfile.AtLeast(1)),
			}.Read(v)
			items = append(items, it)
		}
	}
	return items, file.Faults()
}

func utf16(order unicode.Endianness, bom unicode.BOMPolicy, s string) string {
	encoded, err := unicode.UTF16(order, bom).NewEncoder().String(s)
	if err != nil {
		panic(err)
	}
	return encoded
}

func aliasBomb() string {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 20; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return bomb
}

const clean = "name: 4.20\ntags: [é]\nevery: 1h30m\nuntil: 2027-03-01\nkept: true\ncount: 10\n"

func cleanWith(old, replacement string) string { return strings.ReplaceAll(clean, old, replacement) }

var _ = Describe("a file as people type it", func() {
	want := item{"4.20", []string{"é"}, 90 * time.Minute, time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC), true, 10}

	DescribeTable("reads like the clean one",
		func(content string) { Expect(read(content)).To(Equal([]item{want})) },
		Entry("clean", clean),
		Entry("with a BOM", "\ufeff"+clean),
		Entry("with CRLF", cleanWith("\n", "\r\n")),
		Entry("in UTF-16 from PowerShell", utf16(unicode.LittleEndian, unicode.UseBOM, cleanWith("\n", "\r\n"))),
		Entry("in big-endian UTF-16", utf16(unicode.BigEndian, unicode.UseBOM, clean)),
		Entry("among empty documents", "---\n# nothing\n---\n"+clean+"---\n"),
		Entry("with one value for a list", cleanWith("[é]", "é")),
		Entry("with a quoted date", cleanWith("2027-03-01", `"2027-03-01"`)),
		Entry("with a date that a tool wrote back", cleanWith("2027-03-01", "2027-03-01T00:00:00Z")),
		Entry("with a short date", cleanWith("2027-03-01", "2027/3/1")),
		Entry("with spaces in a duration", cleanWith("1h30m", "1 h 30 m")),
		Entry("with yes", cleanWith("true", "Yes")),
		Entry("with a leading zero, which is not octal", cleanWith("10", "010")),
		Entry("with tabs after the colons", cleanWith(": ", ":\t")),
	)

	DescribeTable("may hold nothing",
		func(content string) { Expect(read(content)).To(BeEmpty()) },
		Entry("empty", ""), Entry("a BOM", "\ufeff"), Entry("a comment", "# later\n"),
	)

	It("may hold several documents", func() {
		Expect(read("name: a\n---\nname: b\n")).To(Equal([]item{{Name: "a"}, {Name: "b"}}))
	})

	It("lets own keys override merged ones, and earlier merges later ones", func() {
		const aliased = "- &a {name: a, count: 1}\n- &b {count: 2, tags: &t [x]}\n- {<<: [*a, *b], name: c}\n- tags: *t\n"
		Expect(read(aliased)).To(Equal([]item{
			{Name: "a", Count: 1},
			{Count: 2, Tags: []string{"x"}},
			{Name: "c", Count: 1, Tags: []string{"x"}},
			{Tags: []string{"x"}},
		}))
	})
})

var _ = Describe("a faulty file", func() {
	DescribeTable("gets one fault, with its place and its fix",
		func(content, place, fix string) {
			_, faults := read(content)
			Expect(faults).To(HaveLen(1))
			Expect(faults.Error()).To(And(HavePrefix("f.yaml"+place+": "), ContainSubstring(fix)))
		},
		Entry("a bare *", "name: a\ntags: [*]\nkept: true\n", ":2", "starts with * needs quotes"),
		Entry("a bare * on the first line", "tags: *\nname: a\n", ":1", "starts with * needs quotes"),
		Entry("a bare glob", "name: a*\ntags:\n  - x\n  - *_Deploying\nkept: true\n", ":4", "starts with * needs quotes"),
		Entry("a bare range", "kept: true\nname: >=4.21 <5.0\ncount: 1\n", ":2", "starts with > needs quotes"),
		Entry("a bare range in a list", "kept: true\ntags: [>=4.21]\n", ":2", "starts with > needs quotes"),
		Entry("a bare !", "name: !=4.21\n", ":1", "starts with !"),
		Entry("a Markdown fence", "```yaml\nname: a\n```\n", ":1", "remove the Markdown fence"),
		Entry("a tab", "- name: a\n  count: 1\n\tkept: true\n", ":3", "spaces, not tabs"),
		Entry("a slip in the indentation", "- name: a\n- name: b\n  count: 1\n kept: true\n- name: c\n",
			":4", "check the indentation"),
		Entry("a colon in a value", "kept: true\nname: notAfter: Required\n", ":2", `contains ": " needs quotes`),
		Entry("a backslash in double quotes", `name: "\d+"`, ":1", "single quotes"),
		Entry("an open quote", "name: \"a\nkept: true\n", ":1", "close the quotes"),
		Entry("an open bracket", "name: a\ntags: [a, b\nkept: true\n", ":2", "close the bracket"),
		Entry("a merge of nothing", "- name: a\n- <<: *base\n", ":2", "define the anchor"),
		Entry("a merge of a word", "<<: base\n", ":1", `found "base"`),
		Entry("a merge conflict", "name: a\n<<<<<<< HEAD\ncount: 1\n=======\n", ":2", "merge conflict"),
		Entry("Latin-1", "kept: true\nname: caf\xe9\n", ":2", "save the file as UTF-8"),
		Entry("UTF-16 with no BOM", utf16(unicode.LittleEndian, unicode.IgnoreBOM, "name: a\n"),
			":1", "save the file as UTF-8"),
		Entry("a duplicate key", "name: a\nkept: true\nname: b\n", ":3", `"name" is already set on line 1`),
		Entry("a misspelt key", "naem: a\n", ":1", `unknown key "naem": did you mean "name"?`),
		Entry("no space after a colon", "name:a\n", ":1", "a space after the colon"),
		Entry("no value", "kept: true\nname:\n", ":2", "name: has no value"),
		Entry("a list for one value", "name: [a, b]\n", ":1", "found a list"),
		Entry("a duration with no unit", "every: 30\n", ":1", `every: "30" is not a duration`),
		Entry("a duration with a gap in its number", "every: 1 30m\n", ":1", "is not a duration"),
		Entry("a negative duration", "every: -5m\n", ":1", "is negative"),
		Entry("a zero limit", "every: 0s\n", ":1", "allows no time"),
		Entry("an ambiguous date", "until: 01/03/2027\n", ":1", "write year-month-day"),
		Entry("a date that never comes", "until: 2027-02-30\n", ":1", "is not a date"),
		Entry("a fraction", "count: 2.5\n", ":1", "whole number"),
		Entry("a maybe", "kept: maybe\n", ":1", "neither true nor false"),
		Entry("a fault in an anchor that is used twice", "- &a {every: soon}\n- *a\n", ":1", "is not a duration"),
		Entry("terminal escapes", `every: "\e[2J"`, ":1", `"\x1b[2J"`),
		Entry("over 10 MB", strings.Repeat("# padding\n", 1_000_001), "", "larger than 10 MB"),
		Entry("a slip in a large file", strings.Repeat("# padding\n", 50_000)+"name: a: b\n", ":50001", "not valid YAML"),
		Entry("deep nesting", strings.Repeat("[", 100)+strings.Repeat("]", 100), ":1", "nested too deeply"),
		Entry("bottomless nesting", "\n"+strings.Repeat("[", 1<<20), ":2", "nested too deeply"),
		Entry("an anchor within itself", "&a {<<: *a}", ":1", "an anchor contains itself"),
		Entry("exploding aliases", aliasBomb(), ":6", "aliases expand to more than 10 MB"),
		Entry("many aliases of a long value", "tags: [&a "+strings.Repeat("x", 1<<20)+strings.Repeat(", *a", 20)+"]",
			":1", "aliases expand"),
	)

	It("gets all its faults, in the order of their lines", func() {
		_, faults := read("every: soon\nname: a\nname: b\n---\ncount: 0\n")
		Expect(faults).To(HaveExactElements(
			HaveField("Position.Line", 1), HaveField("Position.Line", 3), HaveField("Position.Line", 5)))
	})

	It("does not flood the terminal", func() {
		_, faults := read(strings.Repeat("- count: none\n", 2000))
		Expect(faults).To(HaveLen(501))
		Expect(faults[500].String()).To(Equal("f.yaml: stopped after 500 faults"))
	})

	It("refuses millions of values before the library holds them", func() {
		file := yamlfile.Parse("f.yaml", strings.NewReader("["+strings.Repeat("a,", 2_000_000)+"]"))
		Expect(file.Faults()).To(MatchError(ContainSubstring("over the limit of 1.6 million keys and values")))
	})

	It("is named once if it cannot be read", func() {
		Expect(yamlfile.Read("absent.yaml").Faults()).To(MatchError("absent.yaml: cannot be read: no such file or directory"))
	})
})

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		clean, utf16(unicode.LittleEndian, unicode.UseBOM, clean), "tags: [*]", "name: >=4.21", "&a {<<: *a}",
		"- &a {name: !x y}\n- <<: [*a]\n---\n? [a]\n: b\n", "name: \"\\e\"\n\tkept: \xff",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		_, faults := read(content)
		for _, fault := range faults {
			if line := fault.String(); len(line) > 1000 || strings.Contains(line, "\n") || text.Printable(line) != line {
				t.Errorf("not one short, printable line: %q", line)
			}
		}
	})
}
