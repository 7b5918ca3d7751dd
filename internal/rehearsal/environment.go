package rehearsal

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
)

// surroundings are COMMAND's home and temporary folder. They are removed with the cluster.
//
// Many programs read ~/.kube/config whatever KUBECONFIG says, so COMMAND's home has the
// rehearsal's kubeconfig there. All else in it is a link into the user's.
type surroundings struct{ home, temp, usersHome string }

func makeSurroundings(dir string) (surroundings, error) {
	s := surroundings{home: filepath.Join(dir, "home"), temp: filepath.Join(dir, "tmp"), usersHome: os.Getenv("HOME")}
	err := errors.Join(os.MkdirAll(filepath.Dir(s.kubeconfig()), 0o700), os.Mkdir(s.temp, 0o700))
	entries, _ := os.ReadDir(s.usersHome) // A CI job may have no home.
	for _, entry := range entries {
		if name := entry.Name(); err == nil && !strings.EqualFold(name, clientcmd.RecommendedHomeDir) {
			err = os.Symlink(filepath.Join(s.usersHome, name), filepath.Join(s.home, name))
		}
	}
	if err != nil {
		return surroundings{}, fmt.Errorf("making COMMAND's home: %w", err)
	}
	return s, nil
}

func (s surroundings) kubeconfig() string {
	return filepath.Join(s.home, clientcmd.RecommendedHomeDir, clientcmd.RecommendedFileName)
}

// environment leads COMMAND to the rehearsal's cluster, and leaves out the variables by which
// a client finds another: in a CI job's pod, that would be the cluster that runs the job.
// Where it has a variable twice, the later counts.
func (s surroundings) environment(release string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "KUBERNETES_") || strings.Contains(name, "KUBECONFIG")
	})
	if s.usersHome != "" { // With its modules at another path, `go run` would compile them all again.
		env = append(env, "GOPATH="+cmp.Or(os.Getenv("GOPATH"), filepath.Join(s.usersHome, "go")))
	}
	return append(env, "HOME="+s.home, "TMPDIR="+s.temp, "KUBECONFIG="+s.kubeconfig(), "RELEASE_VERSION="+release,
		// Operators that are built on library-go read these instead.
		"OPERATOR_IMAGE_VERSION="+release, "OPERAND_IMAGE_VERSION="+release)
}
