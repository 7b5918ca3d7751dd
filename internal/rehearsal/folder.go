package rehearsal

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
)

// What a rehearsal adds to the usual artifacts.
const policyFile, logFile = "rehearsal-policy.yaml", "operator.log"

// folder is the artifact folder.
type folder struct {
	path string
	// named is set if the user chose it. Otherwise it was made for this rehearsal alone.
	named bool
}

func claimFolder(path string) (folder, error) {
	path = cmp.Or(path, os.Getenv("ARTIFACT_DIR"))
	if path == "" {
		made, err := os.MkdirTemp(".", time.Now().UTC().Format("upgrade-rehearsal-20060102-150405-"))
		if err != nil {
			return folder{}, fmt.Errorf("cannot make an artifact folder: %w; choose one with --artifact-dir", err)
		}
		return folder{path: filepath.Clean(made)}, os.Chmod(made, 0o755) // Artifacts are for CI to publish.
	}
	f := folder{path: path, named: true}
	for _, name := range []string{recording.FileName, policyFile, logFile} {
		if _, err := os.Lstat(f.file(name)); err == nil {
			return folder{}, fmt.Errorf("%s exists and is never overwritten; choose another --artifact-dir", f.file(name))
		}
	}
	return f, report.PrepareDir(path)
}

func (f folder) file(name string) string { return filepath.Join(f.path, name) }

// discard removes what a rehearsal with no reports wrote, but from a named folder not the log
// of a COMMAND that ran. It is tidying, so a failure is no error.
func (f folder) discard(ran bool) {
	if !f.named {
		_ = os.RemoveAll(f.path)
		return
	}
	_ = os.Remove(f.file(policyFile))
	if !ran {
		_ = os.Remove(f.file(logFile))
	}
}
