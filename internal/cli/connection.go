package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/upgrade-conformance/upgrade-monitor/internal/session"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster"
)

// connectionFlags are kubectl's, for every command that reads a cluster.
type connectionFlags struct {
	connection     session.Connection
	requestTimeout time.Duration
}

func (f *connectionFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.connection.Kubeconfig, clientcmd.RecommendedConfigPathFlag, "",
		"the kubeconfig `FILE` (default: $KUBECONFIG, else ~/.kube/config, else the pod's service account)")

	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	// A flag with no name is left out. The cluster says which namespaces to read,
	// and kubectl's timeout would cut every watch short.
	names.ContextOverrideFlags.Namespace, names.Timeout = clientcmd.FlagInfo{}, clientcmd.FlagInfo{}
	clientcmd.BindOverrideFlags(&f.connection.Overrides, flags, names)

	flags.Func(clientcmd.FlagTimeout,
		"the `DURATION` that a list's page, or the opening of a watch, may take (default 30s)",
		func(value string) (err error) {
			f.requestTimeout, err = clientcmd.ParseTimeout(value)
			if f.requestTimeout < 0 {
				return errors.New("it cannot be negative")
			}
			return err
		})
}

// options reach the cluster that the flags name.
func (f *connectionFlags) options() cluster.Options {
	return cluster.Options{Config: f.connection.Loader(), Timing: cluster.Timing{Request: f.requestTimeout}}
}

// hideCredentials takes the values of --token and --password out of an error's
// message. After a slip such as `--as --token X`, a usage error quotes X as a
// stray argument, with nothing beside it that marks it as a secret.
func hideCredentials(message string, args []string) string {
	for i := 1; i < len(args); i++ {
		flag := strings.TrimSuffix(strings.TrimLeft(args[i-1], "-"), "=")
		if strings.HasPrefix(args[i-1], "-") && (flag == clientcmd.FlagBearerToken || flag == clientcmd.FlagPassword) {
			message = strings.ReplaceAll(message, strconv.Quote(args[i]), "(the value of --"+flag+")")
		}
	}
	return message
}
