package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// kubernetesVersion is the minor version that gets installed: the one on which
// the recorder's behaviour was measured.
const kubernetesVersion = "1.34"

// setupEnvtest is run from source where it is not installed, so that Go alone is enough.
const setupEnvtest = "sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.24.1"

var serversPrefix = condaPrefix{"servers", []string{"kubernetes-server=" + kubernetesVersion, "etcd"}}

const installAdvice = `do one of these:
  - install micromamba or conda, and they are fetched from conda-forge (kubernetes-server, etcd)
  - put them on PATH, or set KUBEBUILDER_ASSETS to a folder that holds them`

const controllerManager, scheduler = "kube-controller-manager", "kube-scheduler"

type binaries struct{ apiServer, etcd string }

// companion finds another of Kubernetes' programs: beside kube-apiserver, or else on PATH.
func (b binaries) companion(name string) (string, error) {
	for _, candidate := range []string{filepath.Join(filepath.Dir(b.apiServer), name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is neither beside %s nor on PATH", name, b.apiServer)
}

type logFunc = func(format string, args ...any)

// Prepare finds etcd and kube-apiserver, installing them if it must, and returns
// their paths. Start does so too: this gets a download out of a test's timeout.
func Prepare(ctx context.Context, logf func(format string, args ...any)) (apiServer, etcd string, err error) {
	found, err := findBinaries(ctx, logf, OpenShift)
	return found.apiServer, found.etcd, err
}

func findBinaries(ctx context.Context, logf logFunc, flavor Flavor) (binaries, error) {
	sources := []struct {
		name string
		find func(context.Context, logFunc) (binaries, error)
	}{
		{"KUBEBUILDER_ASSETS", fromAssets},
		{"PATH", fromPath},
		{"conda-forge", fromConda},
		{"setup-envtest", fromEnvtest},
	}
	wanted, companions := "kube-apiserver and etcd", []string(nil)
	if flavor == Rehearsal {
		wanted = "etcd, kube-apiserver, " + controllerManager + " and " + scheduler
		companions = []string{controllerManager, scheduler}
		sources = sources[:len(sources)-1] // setup-envtest has neither.
	}
	var tried []error
	for _, source := range sources {
		found, err := source.find(ctx, logf)
		for _, name := range companions {
			if err == nil {
				_, err = found.companion(name)
			}
		}
		if err == nil {
			return found, nil
		}
		tried = append(tried, fmt.Errorf("  %s: %w", source.name, err))
	}
	return binaries{}, fmt.Errorf("finding %s:\n%w\n%s", wanted, errors.Join(tried...), installAdvice)
}

func fromAssets(context.Context, logFunc) (binaries, error) {
	dir := os.Getenv("KUBEBUILDER_ASSETS")
	if dir == "" {
		return binaries{}, errors.New("not set")
	}
	return inFolder(dir)
}

func fromPath(context.Context, logFunc) (binaries, error) {
	return lookUp("kube-apiserver", "etcd")
}

func inFolder(dir string) (binaries, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return binaries{}, err
	}
	return lookUp(filepath.Join(dir, "kube-apiserver"), filepath.Join(dir, "etcd"))
}

func lookUp(apiServer, etcd string) (found binaries, err error) {
	found.apiServer, err = exec.LookPath(apiServer)
	if err != nil {
		return binaries{}, err
	}
	found.etcd, err = exec.LookPath(etcd)
	if err != nil {
		return binaries{}, err
	}
	return found, nil
}

func fromConda(ctx context.Context, logf logFunc) (binaries, error) {
	bin, err := serversPrefix.provide(ctx, logf, "kube-apiserver", "etcd")
	if err != nil {
		return binaries{}, err
	}
	return inFolder(bin)
}

func fromEnvtest(ctx context.Context, logf logFunc) (binaries, error) {
	tool, args := "setup-envtest", []string{"use", kubernetesVersion + ".x", "--print", "path"}
	if _, err := exec.LookPath(tool); err != nil {
		tool, args = "go", append([]string{"run", setupEnvtest}, args...)
	}
	logf("Asking setup-envtest for kube-apiserver and etcd, which it downloads once")
	dir, err := output(ctx, tool, args...)
	if err != nil {
		return binaries{}, err
	}
	return inFolder(dir)
}

// output runs a tool to its end and returns its trimmed standard output.
func output(ctx context.Context, tool string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, tool, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = time.Second
	exited, err := StartChild(cmd)
	if err == nil {
		err = <-exited
	}
	if err != nil {
		if said := stdout.String() + stderr.String(); said != "" {
			err = fmt.Errorf("%w\n%s", err, tail(said))
		}
		return "", fmt.Errorf("%s %s: %w", filepath.Base(tool), args[0], err)
	}
	return strings.TrimSpace(stdout.String()), nil
}
