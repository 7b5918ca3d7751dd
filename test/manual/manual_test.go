// Package manual_test runs the examples in the manual, and holds their output to
// the page. docs/architecture.md says how to write one.
package manual_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
)

const root, program = "../..", "upgrade-monitor"

// tools are the only other programs on an example's PATH, so that none can reach a cluster.
var tools = []string{"cat", "cp", "cut", "grep", "head", "ls", "mkdir", "mv", "rm", "sed", "sort", "tail", "tee", "wc"}

// TestMain lets this binary stand in for the program, which saves building it.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == program {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

func TestManual(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Manual")
}

// example is a command, and the output that the page shows for it.
type example struct {
	line    int
	command string
	output  []string
}

func examplesIn(page string) []*example {
	var examples []*example
	var current *example
	var inBlock bool
	var indent string
	for i, line := range strings.Split(page, "\n") {
		line = strings.TrimPrefix(line, indent)
		switch {
		case !inBlock:
			if before, opens := strings.CutSuffix(line, "```console"); opens && strings.TrimSpace(before) == "" {
				inBlock, indent = true, before
			}
		case line == "```":
			inBlock, indent, current = false, "", nil
		case strings.HasPrefix(line, "$ "):
			current = &example{line: i + 1, command: line[2:]}
			examples = append(examples, current)
		case current == nil:
			Fail(fmt.Sprintf("line %d: a console block must begin with `$ `", i+1))
		case strings.HasSuffix(current.command, `\`) || strings.HasSuffix(current.command, "|"):
			current.command += "\n" + line
		default:
			current.output = append(current.output, line)
		}
	}
	return examples
}

// shows reports whether the page has what was printed, but for what it leaves out with "...".
func (e *example) shows(printed string) bool {
	var pattern strings.Builder
	for _, line := range e.output {
		if strings.TrimSpace(line) == "..." {
			pattern.WriteString(`(?:.*\n)*`)
			continue
		}
		pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, `.*`) + ` *\n`)
	}
	if printed != "" && !strings.HasSuffix(printed, "\n") {
		printed += "\n"
	}
	return regexp.MustCompile(`^\n*` + pattern.String() + `\n*$`).MatchString(printed)
}

var showsFile = regexp.MustCompile(`^cat ([\w.-]+)$`)

// script runs the examples in one shell, and prints a NUL after each.
func script(examples []*example) string {
	var b strings.Builder
	for _, e := range examples {
		if file := showsFile.FindStringSubmatch(e.command); file != nil {
			fmt.Fprintf(&b, "[ -e %[1]s ] || cat >%[1]s <<'END_OF_FILE'\n%s\nEND_OF_FILE\n",
				file[1], strings.Join(e.output, "\n"))
		}
		b.WriteString(e.command + "\nlast_status=$?; printf '\\0'; (exit $last_status)\n")
	}
	return b.String() + "exit 0\n"
}

// checkout returns a folder that has what examples use of a clone, and an environment
// with no cluster and no network.
func checkout() (dir string, env []string) {
	GinkgoHelper()
	dir, home := GinkgoT().TempDir(), GinkgoT().TempDir()
	for _, folder := range []string{"deploy", "examples", "exceptions", "testdata"} {
		Expect(os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(root, folder)))).To(Succeed())
	}
	self, err := os.Executable()
	Expect(err).NotTo(HaveOccurred())
	Expect(os.Symlink(self, filepath.Join(home, program))).To(Succeed())
	for _, tool := range tools {
		path, err := exec.LookPath(tool)
		Expect(err).NotTo(HaveOccurred())
		Expect(os.Symlink(path, filepath.Join(home, tool))).To(Succeed())
	}
	proxy := httptest.NewServer(http.NotFoundHandler())
	DeferCleanup(proxy.Close)
	return dir, []string{"PATH=" + home, "HOME=" + home, "HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL}
}

var _ = Describe("The examples print what the page shows:", func() {
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	Expect(err).NotTo(HaveOccurred())
	for _, path := range append(pages, filepath.Join(root, "README.md")) {
		page, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		if !strings.Contains(string(page), "```console\n") {
			continue
		}
		name := strings.TrimPrefix(path, root+"/")
		It(name, func(ctx SpecContext) {
			examples := examplesIn(string(page))
			shell := exec.CommandContext(ctx, "bash", "-c", script(examples))
			shell.Dir, shell.Env = checkout()
			output, err := shell.CombinedOutput()
			Expect(err).NotTo(HaveOccurred(), "%s", output)
			printed := strings.Split(string(output), "\x00")
			Expect(printed).To(HaveLen(len(examples)+1), "%s", output)
			var wrong []string
			for i, e := range examples {
				if !e.shows(printed[i]) {
					wrong = append(wrong, fmt.Sprintf("%s:%d: `%s` printed:\n%s", name, e.line, e.command, printed[i]))
				}
			}
			if len(wrong) > 0 {
				Fail(strings.Join(wrong, "\n") + "\nMend the page. If the example needs a cluster, make it a text block.")
			}
		})
	}
})

var _ = DescribeTable("An example", func(shown, printed string, agrees bool) {
	Expect(examplesIn("```console\n$ x\n" + shown + "```\n")[0].shows(printed)).To(Equal(agrees))
},
	Entry("may leave out lines", "a\n...\nd\n", "a\nb\nc\nd\n", true),
	Entry("may leave out a part of a line", "a ... c\n", "a b c\n", true),
	Entry("must mark the lines that it leaves out", "a\n", "a\nb\n", false),
	Entry("must mark even all of them", "", "a\n", false),
	Entry("must keep their order", "...\nb\n...\na\n...\n", "a\nb\n", false),
)
