package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli/live"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/session"
	"github.com/upgrade-conformance/upgrade-monitor/internal/status"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

type statusFlags struct {
	policy, output string
	gate           status.Gate
	connection     connectionFlags
	waitForCluster time.Duration
}

func newStatusCommand() *cobra.Command {
	f := statusFlags{output: outputText}
	cmd := &cobra.Command{
		Use:   "status [INPUT...]",
		Short: "Say how far an upgrade is, and what is in its way",
		Long: `Take one look at a cluster, or with INPUT at the end of saved files. It only lists.
INPUT is whatever check takes: a file, a folder, an archive, "-" or a URL.

Before an upgrade it says whether the cluster is fit for one. During one, how far it is and
what is in the way. Afterwards, which upgrade was last and how long it took.

Exit codes, the first that applies:
  2  it could not look
  1  it lists an obstacle that is not accepted, even one that the upgrade is not waiting for
  3  it found none, but did not see all that could be one
  0  nothing is in the way`,
		Example: `  upgrade-monitor status --to 4.21.1 && oc adm upgrade --to 4.21.1
  upgrade-monitor status --accept 'budget/shop/*'
  upgrade-monitor status must-gather.local.1234 --output json`,
		RunE: f.run,
	}
	policyFlag(cmd, &f.policy)
	choiceFlag(cmd, &f.output, "output", "for a person, or for a script", outputText, "json")
	cmd.Flags().StringVar(&f.gate.To, "to", "", "judge for an update to this `VERSION`, and name its known risks")
	cmd.Flags().StringArrayVar(&f.gate.Accept, "accept", nil,
		"take the risk of the obstacles that match `KIND/NAME`, a glob such as 'budget/shop/*' (repeatable)")
	f.connection.register(cmd)
	cmd.Flags().DurationVar(&f.waitForCluster, "wait-for-cluster", 0,
		"wait this long for the kubeconfig and the cluster to appear")
	return cmd
}

func (f *statusFlags) run(cmd *cobra.Command, inputs []string) error {
	if err := f.gate.Validate(); err != nil {
		return err
	}
	policy, err := rules.LoadPolicy(f.policy, addedRules(cmd)...)
	if err != nil {
		return err
	}
	var rec *recording.Recording
	if len(inputs) > 0 {
		rec, err = loadInstead(cmd, inputs)
	} else {
		rec, err = f.look(cmd, &policy)
	}
	if err != nil {
		return err
	}
	j := judge.Judge{Policy: policy}
	s := f.gate.Status(j.Evaluate(rec))
	write := s.Text
	if f.output != outputText {
		write = s.JSON
	}
	if err := write(cmd.OutOrStdout()); err != nil {
		return fmt.Errorf("cannot write the status: %w", err)
	}
	if s.Outcome() == result.Fail {
		return ExitFailed
	}
	if s.Outcome() == result.Inconclusive {
		return ExitInconclusive
	}
	return nil
}

func (f *statusFlags) look(cmd *cobra.Command, policy *rules.Policy) (*recording.Recording, error) {
	if f.waitForCluster < 0 {
		return nil, errors.New("--wait-for-cluster cannot be negative")
	}
	klog.SetLogger(logr.Discard()) // Failures are reported once, in our own words.
	opts := f.connection.options()
	opts.Timing.StalledDrain = policy.Upgrade.StalledDrain
	view := live.New(cmd.ErrOrStderr())
	return session.Look(cmd.Context(), opts, f.waitForCluster, func(err error) {
		view.Await("the cluster: " + text.Redact(err.Error()))
	})
}

// loadInstead reads files and URLs, and refuses the flags that would make one think that a cluster was read.
func loadInstead(cmd *cobra.Command, inputs []string) (*recording.Recording, error) {
	var err error
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"policy", "output", "to", "accept"}, flag.Name) {
			err = fmt.Errorf("--%s is for a cluster, and INPUT is for saved files; give one or the other", flag.Name)
		}
	})
	if err != nil {
		return nil, err
	}
	return loader(cmd).Load(cmd.Context(), inputs)
}
