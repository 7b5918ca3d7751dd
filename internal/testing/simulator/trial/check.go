package trial

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// exitBadInput is check's exit code for files that it refuses.
const exitBadInput = 2

// Answer is what check says of a folder: a result, or why it refuses the files.
type Answer struct {
	Result  *result.Result
	Refusal string
}

// Checker judges a folder by the default policy, with no exceptions.
type Checker func(dir string) (Answer, error)

// InProcess checks with this build's importers and judge.
func InProcess(dir string) (Answer, error) {
	rec, err := files.Load([]string{dir}, nil)
	if err != nil {
		return Answer{Refusal: err.Error()}, nil //nolint:nilerr // A refusal is an answer, and is graded.
	}
	j := judge.Judge{Policy: rules.DefaultPolicy()}
	return Answer{Result: j.Evaluate(rec).Result}, nil
}

// Binary checks with an upgrade-monitor binary, which may be of another release.
func Binary(ctx context.Context, path string) Checker {
	return func(dir string) (Answer, error) {
		var stdout, stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, path, "check", dir, "--no-builtin-exceptions", "--output", "json")
		cmd.Env = append(cmd.Environ(), "ARTIFACT_DIR=")
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		// Every verdict but a pass is an exit code, so the output says whether it ran.
		runErr := cmd.Run()
		// A panic exits with the same code as a refusal.
		if cmd.ProcessState.ExitCode() == exitBadInput && !strings.Contains(stderr.String(), "goroutine ") {
			return Answer{Refusal: strings.TrimSpace(stderr.String())}, nil
		}
		var r result.Result
		if err := json.Unmarshal(stdout.Bytes(), &r); err != nil {
			return Answer{}, fmt.Errorf("%s gave no result: %w: %w: %s", path, runErr, err, stderr.String())
		}
		return Answer{Result: &r}, nil
	}
}
