package yamlfile

import (
	"bytes"
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxSearched is the largest file that is parsed over again to place an error.
const maxSearched = 256 << 10

var libraryError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// hints give the fix for a line that the library refused. The first that fits wins.
var hints = []struct {
	line    *regexp.Regexp
	problem string
	fix     string
}{
	{regexp.MustCompile(`^[ -]*\t`), "", "indent with spaces, not tabs"},
	{regexp.MustCompile(`^(<{7}|={7}|>{7})`), "", "resolve the merge conflict"},
	{regexp.MustCompile("^ *```"), "", "remove the Markdown fence that was pasted with it"},
	{regexp.MustCompile(`\x{a0}`), "", "replace the non-breaking spaces with plain ones"},
	{regexp.MustCompile(`<<: *\[? *\*`), "unknown anchor", "define the anchor, with &, above its first use"},
	{regexp.MustCompile(`\*`), "unknown anchor", quoteStar + ", or define the anchor above"},
	{regexp.MustCompile(`(^|[:,\[-]) *\*`), "alphabetic or numeric", quoteStar},
	{regexp.MustCompile(`[:,\[-] *>=? *v?\d`), "", `a value that starts with > needs quotes, as in ">=4.21"`},
	{regexp.MustCompile(`\\`), "escape", `put a value with backslashes in single quotes, as in '\d+'`},
	{regexp.MustCompile(`: .*:( |$)`), "mapping values", `a value that contains ": " needs quotes`},
	{regexp.MustCompile(`["']`), "end of stream", "close the quotes"},
	{
		regexp.MustCompile(`[\[{]`), "expected ','",
		"close the bracket, and put quotes around values that contain punctuation",
	},
}

const quoteStar = `a value that starts with * needs quotes, as in "*" or "*_Deploying"`

// diagnose turns the library's refusal of data into a line and a message.
func diagnose(data []byte, err error) (line int, message string) {
	parts := libraryError.FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(parts[1]) // Some errors have no line, and 0 says so.
	problem := parts[2]
	if strings.Contains(problem, "exceeded max depth") {
		return line, tooDeep
	}
	lines := bytes.SplitAfter(data, []byte("\n"))
	for i, content := range lines {
		if !utf8.Valid(content) || bytes.ContainsFunc(content, forbidden) {
			return i + 1, Quote(string(content)) + " is not plain text: remove any control characters and save the file as UTF-8"
		}
	}
	if len(data) > maxSearched {
		return line, "not valid YAML, here or below: " + excerpt(problem)
	}
	line = firstBadLine(lines)
	content := strings.TrimRight(string(lines[line-1]), "\r\n")
	fix := "check the indentation, and put quotes around values that contain punctuation"
	for _, hint := range hints {
		if strings.Contains(problem, hint.problem) && hint.line.MatchString(content) {
			fix = hint.fix
			break
		}
	}
	return line, fmt.Sprintf("`%s` is not valid YAML (%s): %s", excerpt(content), excerpt(problem), fix)
}

func forbidden(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n\u0085", r) }

// firstBadLine finds the shortest run of lines that fails as the whole does. The
// library's own line is often that of the enclosing block, one off, or missing.
func firstBadLine(lines [][]byte) int {
	failure := func(n int) string {
		// The library words an error differently if its block starts on line 1.
		_, err := decode(append([]byte("\n"), bytes.Join(lines[:n], nil)...))
		return fmt.Sprint(err)
	}
	whole := failure(len(lines))
	return 1 + sort.Search(len(lines)-1, func(i int) bool { return failure(i+1) == whole })
}
