package report

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// WriteRecording keeps what check judged in an artifact folder, under the scope that it was
// given, if any. Where that could do harm it writes nothing, and returns a sentence on why.
func WriteRecording(
	dir string, rec recording.Recording, scope recording.Scope, inputs []string,
) (withheld string, err error) {
	path := filepath.Join(dir, recording.FileName)
	isInput := func(path string) bool {
		return slices.ContainsFunc(inputs, func(input string) bool { return sameFile(input, path) })
	}
	wasRecording := rec.Header.Copy || rec.Header.Tool != ""
	foundHere := wasRecording && (exists(path) || exists(path+".gz")) && slices.ContainsFunc(upFrom(dir), isInput)
	if isInput(path) || isInput(path+".gz") || foundHere {
		return "", nil
	}
	withhold := func(why any) (string, error) { return fmt.Sprintf("%s was not written: %v.", path, why), nil }
	release, err := recording.Reserve(path)
	if err != nil {
		return withhold(err)
	}
	defer release()
	if scope != "" {
		rec.Header.Scope = scope
	}
	return "", WriteAll(dir, []Artifact{{recording.FileName, rec.WriteCopy}})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func sameFile(input, path string) bool {
	a, errA := os.Stat(input)
	if input == "-" {
		a, errA = os.Stdin.Stat()
	}
	b, errB := os.Stat(path)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// upFrom returns a folder and those that it is in.
func upFrom(dir string) []string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	folders := []string{dir}
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}
