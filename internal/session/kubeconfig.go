package session

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Kubeconfig returns a loader that follows kubectl's rules, in-cluster too, and
// reads the files afresh each time. Should the current context be switched to
// another cluster in the meantime, it keeps to the context that it found first.
func Kubeconfig(path, context string) func() (*rest.Config, error) {
	var firstContext, firstHost string
	return func() (*rest.Config, error) {
		config, name, err := loadKubeconfig(path, context)
		switch {
		case err == nil && firstHost == "":
			firstContext, firstHost = name, config.Host
		case firstHost != "" && (err != nil || config.Host != firstHost):
			if first, _, err := loadKubeconfig(path, firstContext); err == nil {
				return first, nil
			}
		}
		return config, err
	}
}

// loadKubeconfig also returns the name of the context that it used.
func loadKubeconfig(path, context string) (*rest.Config, string, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = path, nil, false
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: context})
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, "", explainKubeconfig(strings.Join(rules.GetLoadingPrecedence(), string(os.PathListSeparator)), err)
	}
	raw, err := loader.RawConfig()
	return config, cmp.Or(context, raw.CurrentContext), err
}

func explainKubeconfig(where string, err error) error {
	const fix = "pass --kubeconfig or set KUBECONFIG; if the file comes later, pass --wait-for-cluster"
	switch {
	case errors.Is(err, fs.ErrNotExist) && !clientcmd.IsConfigurationInvalid(err):
		return fmt.Errorf("the kubeconfig %s does not exist; %s", where, fix)
	case clientcmd.IsEmptyConfig(err):
		return fmt.Errorf("no kubeconfig: %s is missing or names no cluster; %s", where, fix)
	}
	// The loader quotes whole entries, credentials included.
	cause := err.Error()
	if dump := strings.IndexAny(cause, "{`"); dump >= 0 {
		cause = strings.TrimRight(cause[:dump], " :[&")
	}
	return fmt.Errorf("the kubeconfig %s cannot be used: %s", where, cause)
}
