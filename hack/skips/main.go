// Command skips says how many specs skipped and why, which go test keeps to itself.
// Standard input has the paths of Ginkgo's JSON reports, one a line. Each is removed
// once it is read.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

func main() {
	fail := flag.Bool("fail", false, "fail if any spec skipped")
	flag.Parse()
	if err := run(os.Stdin, os.Stdout, *fail); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(paths io.Reader, out io.Writer, fail bool) error {
	var specs types.SpecReports
	lines := bufio.NewScanner(paths)
	for lines.Scan() {
		suites, err := take(lines.Text())
		if err != nil {
			return err
		}
		for i := range suites {
			specs = append(specs, suites[i].SpecReports.WithLeafNodeType(types.NodeTypeIt)...)
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	skipped := specs.WithState(types.SpecStateSkipped | types.SpecStatePending)
	counts := map[string]int{}
	for i := range skipped {
		counts[why(&skipped[i])]++
	}
	fmt.Fprintf(out, "%d of %s skipped\n", len(skipped), text.Count(len(specs), "spec"))
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(out, "%5d  %s\n", counts[reason], reason)
	}
	if fail && len(skipped) > 0 {
		return errors.New("no spec may skip here: give them what they lack")
	}
	return nil
}

// take reads a report and removes it. A package with no specs has none.
func take(path string) ([]types.Report, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var suites []types.Report
	if err := json.Unmarshal(data, &suites); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return suites, os.Remove(path)
}

func why(spec *types.SpecReport) string {
	switch {
	case spec.State == types.SpecStatePending:
		return "marked as pending"
	case spec.Failure.Message == "":
		return "filtered out, or its suite ended or skipped first"
	}
	return text.Line(spec.Failure.Message, 200)
}
