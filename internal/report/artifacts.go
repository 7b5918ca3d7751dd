// Package report writes a judgement for its readers.
package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/page"
	"github.com/upgrade-conformance/upgrade-monitor/junit"
)

// The reports in an artifact folder.
const (
	JUnitFile  = "junit_upgrade-conformance.xml"
	ResultFile = "result.json"
	PageFile   = "upgrade-conformance-summary.html"
)

// Paths lists where the reports of an artifact folder go.
func Paths(dir string) []string {
	return []string{filepath.Join(dir, JUnitFile), filepath.Join(dir, ResultFile), filepath.Join(dir, PageFile)}
}

// PrepareDir makes the artifact folder and proves it writable, so that a run
// does not find out at its end.
func PrepareDir(dir string) error {
	err := os.MkdirAll(dir, 0o755) // Artifacts are for CI to publish.
	var probe *os.File
	if err == nil {
		probe, err = os.CreateTemp(dir, ".probe")
	}
	if err != nil {
		return fmt.Errorf("cannot write to the artifact folder %s: %w; choose another --artifact-dir", dir, pathCause(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func pathCause(err error) error {
	if path, ok := errors.AsType[*os.PathError](err); ok {
		return path.Err
	}
	return err
}

// WriteArtifacts writes every report that it can, and returns the first failure.
func WriteArtifacts(dir string, j *judge.Judgement, opts junit.Options) error {
	return WriteAll(dir, []Artifact{
		{JUnitFile, func(w io.Writer) error { return junit.Write(w, j.Result, opts) }},
		{ResultFile, func(w io.Writer) error { return JSON(w, j.Result) }},
		{PageFile, func(w io.Writer) error { return page.Write(w, j) }},
	})
}

// Artifact is a file of an artifact folder.
type Artifact struct {
	Name  string
	Write func(io.Writer) error
}

// WriteAll writes every artifact that it can, and returns the first failure.
func WriteAll(dir string, artifacts []Artifact) error {
	var first error
	for _, artifact := range artifacts {
		path := filepath.Join(dir, artifact.Name)
		if err := writeWhole(path, artifact.Write); err != nil && first == nil {
			first = fmt.Errorf("cannot write %s: %w; make room, or choose another --artifact-dir", path, pathCause(err))
		}
	}
	return first
}

// writeWhole never leaves half a file, which a CI system would drop in silence.
func writeWhole(path string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // Gone already, unless something failed.
	buffered := bufio.NewWriter(file)
	for _, err := range []error{write(buffered), buffered.Flush(), file.Chmod(0o644), file.Close()} {
		if err != nil {
			return err
		}
	}
	return os.Rename(file.Name(), path)
}
