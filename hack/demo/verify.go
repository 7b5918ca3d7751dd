package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

type outcome struct {
	rule, operator string
	outcome        result.Outcome
}

// verify holds the monitor's result against actedOut.
func verify(exitCode int, resultFile string) error {
	if exitCode != 1 {
		return fmt.Errorf("the monitor exited %d; violations should give 1", exitCode)
	}
	data, err := os.ReadFile(resultFile)
	if err != nil {
		return err
	}
	var judged result.Result
	if err := json.Unmarshal(data, &judged); err != nil {
		return fmt.Errorf("%s: %w", resultFile, err)
	}
	var found []outcome
	for _, c := range judged.Cases {
		if c.Outcome != result.Pass && c.Outcome != result.Skip {
			found = append(found, outcome{c.Rule, c.Operator, c.Outcome})
		}
	}
	slices.SortStableFunc(found, func(a, b outcome) int { return strings.Compare(a.rule, b.rule) })
	if !slices.Equal(found, actedOut) {
		return fmt.Errorf("the monitor found %v, but the script acted out %v", found, actedOut)
	}
	return nil
}
