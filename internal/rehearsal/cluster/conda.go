package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// unfinishedSuffix names a file beside a prefix that exists while it is being
// filled. A conda prefix holds its own path, so it cannot be renamed into place.
const unfinishedSuffix = ".unfinished"

// condaPrefix is a folder of the user's cache that holds packages of conda-forge.
type condaPrefix struct {
	folder   string
	packages []string
}

func cacheFolder(name string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, "upgrade-monitor")
	return filepath.Join(cache, name), os.MkdirAll(cache, 0o750)
}

// provide returns the folder of the prefix's programs, after installing the
// packages if one of the named programs is not there.
func (p condaPrefix) provide(ctx context.Context, logf logFunc, programs ...string) (string, error) {
	prefix, err := cacheFolder(p.folder)
	if err != nil {
		return "", err
	}
	// go test runs packages in parallel, and each of them gets here.
	lock := flock.New(prefix + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return "", fmt.Errorf("waiting for another install: %w", err)
	}
	defer lock.Close()

	bin := filepath.Join(prefix, "bin")
	missing := func(program string) bool {
		_, err := exec.LookPath(filepath.Join(bin, program))
		return err != nil
	}
	_, err = os.Stat(prefix + unfinishedSuffix)
	if errors.Is(err, os.ErrNotExist) && !slices.ContainsFunc(programs, missing) {
		return bin, nil
	}
	return bin, p.install(ctx, prefix, logf)
}

func (p condaPrefix) install(ctx context.Context, prefix string, logf logFunc) error {
	tool, err := exec.LookPath("micromamba")
	if err != nil {
		tool, err = exec.LookPath("conda")
	}
	if err != nil {
		return errors.New("neither micromamba nor conda is on PATH")
	}
	logf("Installing %s from conda-forge into %s (once)", strings.Join(p.packages, " and "), prefix)
	if err := os.WriteFile(prefix+unfinishedSuffix, nil, 0o600); err != nil {
		return err
	}
	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	if _, err := output(ctx, tool, append(args, p.packages...)...); err != nil {
		return err
	}
	return os.Remove(prefix + unfinishedSuffix)
}
