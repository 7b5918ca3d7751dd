package sight_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// evidence names the fields and methods that tell what kind of input there is, where its
// watches broke and where its files end.
var evidence = []string{"Fidelity", "Gap", "Gaps", "Breaks", "Closure", "FileEnds", "LastEvent", "Incomplete"}

// readersOfEvidence returns each place under a folder that selects one of those.
func readersOfEvidence(folder string) []string {
	var places []string
	files := token.NewFileSet()
	Expect(filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok && slices.Contains(evidence, selector.Sel.Name) {
				places = append(places, filepath.Base(path)+": "+selector.Sel.Name)
			}
		}
		return nil
	})).To(Succeed())
	return places
}

var _ = Describe("gaps, fidelity and the ends of files", func() {
	It("are read here", func() { Expect(readersOfEvidence(".")).To(ContainElement("map.go: Fidelity")) })

	DescribeTable("are read by no other package that judges",
		func(folder string, allowed ...string) {
			Expect(readersOfEvidence(filepath.Join("../..", folder))).To(ConsistOf(allowed))
		},
		Entry(nil, "internal/timeline"),
		Entry(nil, "internal/obstacle"),
		Entry(nil, "internal/exceptionlist"),
		Entry(nil, "internal/status"),
		Entry("pkg/rules, whose kit for tests writes one", "pkg/rules", "rulestest.go: Gap"),
		Entry(nil, "pkg/result"),
		Entry(nil, "exceptions"),
		Entry("internal/judge, which only copies the gaps to the result", "internal/judge", "judge.go: Breaks"),
	)
})
