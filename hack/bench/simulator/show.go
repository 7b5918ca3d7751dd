package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator/trial"
)

// show writes a run in every format, and its damaged saves, each to a folder with its result beside it.
// It prints the truth and every fault, and keeps that in truth.txt.
func show(run *simulator.Run, damage simulator.Damage, dir string, check trial.Checker) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty, and its files would be judged too; remove it or name another folder", dir)
	}
	saves := map[string]*simulator.Save{"damaged": run.Saves()[1]}
	for _, format := range simulator.Formats {
		saves[string(format)] = run.Save(format)
		if slices.Contains(format.Losses(), damage) {
			saves[string(format)+"-"+string(damage)] = run.Save(format, damage)
		}
	}
	var account strings.Builder
	account.WriteString(run.Story())
	for _, name := range slices.Sorted(maps.Keys(saves)) {
		save, folder := saves[name], filepath.Join(dir, name)
		t, err := trial.Try(save, folder, keepingResult(check))
		if err != nil {
			return err
		}
		fmt.Fprintf(&account, "\n%s: %s\n    %s\n", folder, strings.Join(save.Details, "; "), t)
		for _, fault := range t.Faults[min(1, len(t.Faults)):] {
			fmt.Fprintf(&account, "    %s\n", fault)
		}
	}
	fmt.Print(account.String())
	return os.WriteFile(filepath.Join(dir, "truth.txt"), []byte(account.String()), 0o644)
}

// keepingResult returns a checker that also writes each result beside its folder.
func keepingResult(check trial.Checker) trial.Checker {
	return func(dir string) (trial.Answer, error) {
		answer, err := check(dir)
		if err != nil || answer.Result == nil {
			return answer, err
		}
		text, err := json.MarshalIndent(answer.Result, "", "  ")
		if err != nil {
			return answer, err
		}
		return answer, os.WriteFile(dir+".result.json", text, 0o644)
	}
}
