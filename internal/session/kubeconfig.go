package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Kubeconfig returns a loader that follows kubectl's rules, in-cluster too, and
// reads the files afresh each time. It keeps to the context that it found first,
// so that switching context in another terminal does not move a running monitor.
func Kubeconfig(path, context string) func() (*rest.Config, error) {
	return func() (*rest.Config, error) {
		rules := clientcmd.NewDefaultClientConfigLoadingRules()
		rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = path, nil, false
		loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: context})
		config, err := loader.ClientConfig()
		if err != nil {
			return nil, explainKubeconfig(strings.Join(rules.GetLoadingPrecedence(), string(os.PathListSeparator)), err)
		}
		if raw, err := loader.RawConfig(); err == nil && context == "" {
			context = raw.CurrentContext
		}
		return config, nil
	}
}

func explainKubeconfig(where string, err error) error {
	const fix = "pass --kubeconfig or set KUBECONFIG; if the file comes later, pass --wait-for-cluster"
	switch {
	case errors.Is(err, fs.ErrNotExist) && !clientcmd.IsConfigurationInvalid(err):
		return fmt.Errorf("the kubeconfig %s does not exist; %s", where, fix)
	case clientcmd.IsEmptyConfig(err):
		return fmt.Errorf("no kubeconfig: %s is missing or names no cluster; %s", where, fix)
	}
	return fmt.Errorf("the kubeconfig %s cannot be used: %w", where, err)
}
