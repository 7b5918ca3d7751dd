// Package rehearsal takes a real operator through a scale-up, an upgrade and the reboot
// of every node, on a control plane that it starts on loopback, and judges that operator.
//
// It writes to no other cluster, and reads no kubeconfig. A rehearsal that does not reach
// its end never passes, and neither does a replay of its recording.
//
// Time is compressed, so the script avoids what a real cluster would not do. Above all,
// nodes reboot one by one, each once the pods of the last are available again.
package rehearsal

import (
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/internal/version"
)

// The acts, as --only names them.
const actScaleUp, actUpgrade = "scale-up", "upgrade"

// defaultQuiet outlasts the 40 s for which dns holds a flip back after its last one.
const defaultQuiet = 45 * time.Second

// maxRepeat keeps the cluster, which gains a worker in each round, within a laptop's means.
const maxRepeat = 100

type options struct {
	operator           string
	command            []string
	manifests          []string
	only               string
	repeat             int
	quiet, stepTimeout time.Duration
	policy             string
	exceptions         []string
	artifactDir        string
}

func (o *options) plays(act string) bool { return o.only == "" || o.only == act }

// NewCommand returns upgrade-rehearsal's command line.
func NewCommand() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "upgrade-rehearsal --operator NAME [--manifests PATH]... -- COMMAND...",
		Short: "Prove an operator's fix with no cluster",
		Long: `Start a control plane on loopback, run an operator against it, add a worker, upgrade, and
drain and reboot each node. Then judge that operator. No container runs, and your kubeconfig is not read.

COMMAND is the operator. It gets KUBECONFIG and RELEASE_VERSION, and is restarted for the upgrade.

Exit codes, the first that applies:
  2  bad usage, input or environment
  1  a blocking case failed
  4  COMMAND exited
  3  inconclusive: the rehearsal did not reach its end
  0  conforms`,
		Example: `  upgrade-rehearsal --operator dns --manifests manifests -- ./dns-operator
  upgrade-rehearsal --operator dns --only scale-up --repeat 5 -- ./dns-operator`,
		Version:               version.String(),
		SilenceErrors:         true,
		SilenceUsage:          true,
		DisableFlagsInUseLine: true,
		CompletionOptions:     cobra.CompletionOptions{DisableDefaultCmd: true},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || cmd.ArgsLenAtDash() != 0 {
				return errors.New("put COMMAND, which runs the operator, after --; see `upgrade-rehearsal --help`")
			}
			o.command = args
			if err := o.validate(); err != nil {
				return err
			}
			return rehearse(cmd, &o)
		},
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `upgrade-rehearsal --help`", err)
	})
	flags := cmd.Flags()
	flags.StringVar(&o.operator, "operator", "", "the `NAME` of the ClusterOperator that COMMAND writes")
	flags.StringArrayVar(&o.manifests, "manifests", nil, "`PATH` of a file or folder to apply first (repeatable)")
	flags.Func("only", "`scale-up|upgrade`: play only that act", func(value string) (err error) {
		o.only, err = vocabulary.OneOf("act", value, []string{actScaleUp, actUpgrade})
		return err
	})
	flags.IntVar(&o.repeat, "repeat", 1, "play the acts `N` times, to catch a race")
	flags.DurationVar(&o.quiet, "quiet", defaultQuiet,
		"how long the operator's conditions must rest between acts; longer than it damps its flips")
	flags.DurationVar(&o.stepTimeout, "step-timeout", 3*time.Minute,
		"how long the operator may take to come up, update or settle, and a node to drain")
	flags.StringVar(&o.policy, "policy", "default", "a policy `FILE`, or default or strict")
	flags.StringArrayVar(&o.exceptions, "exceptions", nil,
		"`PATH` of a file or folder of exceptions; the built-in list is not used (repeatable)")
	flags.StringVar(&o.artifactDir, "artifact-dir", "",
		"write the artifacts to `DIR` (default: $ARTIFACT_DIR, else a new timestamped folder)")
	return cmd
}

func (o *options) validate() (err error) {
	if o.operator == "" {
		return errors.New("--operator is missing: name the ClusterOperator that COMMAND writes")
	}
	if o.operator, err = vocabulary.Operator(o.operator); err != nil {
		return fmt.Errorf("--operator: %w", err)
	}
	switch {
	case o.operator == machineConfig:
		return errors.New("--operator: machine-config cannot be rehearsed, since the rehearsal plays its part")
	case o.repeat < 1 || o.repeat > maxRepeat:
		return fmt.Errorf("--repeat %d: write a number from 1 to %d", o.repeat, maxRepeat)
	case o.quiet < 0:
		return errors.New("--quiet cannot be negative")
	case o.stepTimeout <= 0:
		return errors.New("--step-timeout must be more than zero")
	}
	if _, err := exec.LookPath(o.command[0]); err != nil {
		return fmt.Errorf("COMMAND cannot be run: %w", err)
	}
	return nil
}
