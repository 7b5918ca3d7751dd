package cluster

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// Tool is a program, other than the servers, that some specs or a release need.
type Tool struct {
	// Name is the program's.
	Name   string
	prefix condaPrefix
}

// The tools. Each has a prefix to itself, so that only what is used gets installed.
var (
	OC         = Tool{"oc", condaPrefix{"oc", []string{"openshift-cli=4"}}}
	Actionlint = Tool{"actionlint", condaPrefix{"actionlint", []string{"actionlint=1"}}}
	ShellCheck = Tool{"shellcheck", condaPrefix{"shellcheck", []string{"shellcheck"}}}
	GoReleaser = Tool{"goreleaser", condaPrefix{"goreleaser", []string{"goreleaser=2"}}}
)

// Find returns the tool's path: on PATH, or else in the cache, which it fills
// from conda-forge.
func (t Tool) Find(ctx context.Context, logf func(format string, args ...any)) (string, error) {
	path, notOnPath := exec.LookPath(t.Name)
	if notOnPath == nil {
		return filepath.Abs(path)
	}
	bin, err := t.prefix.provide(ctx, logf, t.Name)
	if err != nil {
		return "", fmt.Errorf("finding %s: %w\n"+
			"put it on PATH, or install micromamba or conda to have it fetched from conda-forge (%s)",
			t.Name, errors.Join(notOnPath, err), strings.Join(t.prefix.packages, ", "))
	}
	return exec.LookPath(filepath.Join(bin, t.Name))
}
