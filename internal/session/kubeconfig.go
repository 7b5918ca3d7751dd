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
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Connection says how to reach a cluster. It follows kubectl's rules but for
// one: the pod's own cluster never stands in for a kubeconfig that was named. In
// CI that file comes late, and the pod runs in a cluster that is not under test.
type Connection struct {
	// Kubeconfig is a path. The default is $KUBECONFIG, and then ~/.kube/config.
	Kubeconfig string
	Overrides  clientcmd.ConfigOverrides
	// InCluster loads the pod's service account. The default is rest.InClusterConfig.
	InCluster func() (*rest.Config, error)
}

// Kubeconfig is the Loader of a Connection that overrides only the context.
func Kubeconfig(path, context string) func() (*rest.Config, error) {
	return Connection{Kubeconfig: path, Overrides: clientcmd.ConfigOverrides{CurrentContext: context}}.Loader()
}

// Loader returns a function that reads the files afresh each time. Should the
// current context be switched to another cluster in the meantime, it keeps to the
// context that it found first.
func (c Connection) Loader() func() (*rest.Config, error) {
	pinned, firstHost := c, ""
	return func() (*rest.Config, error) {
		config, context, err := c.load()
		switch {
		case err == nil && firstHost == "":
			pinned.Overrides.CurrentContext, firstHost = context, config.Host
		case firstHost != "" && (err != nil || config.Host != firstHost):
			if first, _, err := pinned.load(); err == nil {
				return first, nil
			}
		}
		return config, err
	}
}

// load also returns the name of the context that it used.
func (c Connection) load() (*rest.Config, string, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = c.Kubeconfig, nil, false
	where := strings.Join(rules.GetLoadingPrecedence(), string(os.PathListSeparator))
	files, err := rules.Load()
	if err != nil {
		return nil, "", explainKubeconfig(where, err)
	}
	config, err := c.override(files, rules)
	named := cmp.Or(c.Kubeconfig, os.Getenv(clientcmd.RecommendedConfigPathEnvVar)) != ""
	if clientcmd.IsEmptyConfig(err) && !named {
		if account, inPod := c.serviceAccount(); inPod {
			config, err = c.override(account, nil)
		}
	}
	if err != nil {
		return nil, "", explainKubeconfig(where, err)
	}
	return config, cmp.Or(c.Overrides.CurrentContext, files.CurrentContext), nil
}

func (c Connection) override(base *clientcmdapi.Config, access clientcmd.ConfigAccess) (*rest.Config, error) {
	overrides := &c.Overrides
	loader := clientcmd.NewNonInteractiveClientConfig(*base, overrides.CurrentContext, overrides, access)
	config, err := loader.ClientConfig()
	if err == nil && overrides.AuthInfo.Token != "" {
		config.BearerTokenFile = "" // The transport would prefer it to --token.
	}
	return config, err
}

// serviceAccount gives the pod's credentials the form of a kubeconfig, so that
// every override applies to them. client-go's own fallback drops --as.
func (c Connection) serviceAccount() (account *clientcmdapi.Config, inPod bool) {
	load := c.InCluster
	if load == nil {
		load = rest.InClusterConfig
	}
	pod, err := load()
	if err != nil {
		return nil, false
	}
	const name = "in-cluster"
	account = clientcmdapi.NewConfig()
	account.Clusters[name] = &clientcmdapi.Cluster{Server: pod.Host, CertificateAuthority: pod.CAFile}
	account.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: pod.BearerToken, TokenFile: pod.BearerTokenFile}
	account.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	account.CurrentContext = name
	return account, true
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
