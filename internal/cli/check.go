package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/ci"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

// checkFlags say how saved files are judged.
type checkFlags struct {
	judgeFlags
	facts recording.Facts
}

func (f *checkFlags) register(cmd *cobra.Command) {
	f.judgeFlags.register(cmd)
	choice{&f.facts.Topology, vocabulary.Topologies, vocabulary.Topology}.register(cmd, "topology", "the control-plane `TOPOLOGY`, such as HighlyAvailable")
	choice{&f.facts.Platform, vocabulary.Platforms, vocabulary.Platform}.register(cmd, "platform", "the `PLATFORM`, such as AWS")
	choice{&f.facts.Architecture, vocabulary.Architectures, vocabulary.Architecture}.register(cmd, "architecture", "the nodes' `ARCHITECTURE`, such as amd64")
	choice{value: &f.facts.Release, parse: parseRelease}.register(cmd, "release", "the `RELEASE` that exceptions are matched against, such as 4.21")
	cmd.Flags().IntVar(&f.facts.Nodes, "nodes", 0, "the peak `NUMBER` of nodes")
}

func parseRelease(s string) (string, error) {
	if release := timeline.MajorMinor(s); release != "" {
		return release, nil
	}
	return "", errors.New("not a release; write one such as 4.21 or 4.21.3")
}

func (f *checkFlags) load(cmd *cobra.Command) (*judge.Judge, error) {
	if cmd.Flags().Changed("nodes") && f.facts.Nodes < 1 {
		return nil, fmt.Errorf("--nodes %d: a cluster has at least one node", f.facts.Nodes)
	}
	j, err := f.judgeFlags.load()
	if err == nil {
		j.Overrides = f.facts
	}
	return j, err
}

func needsInput(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("no input: name a file or folder, or - for standard input; see `%s --help`", cmd.CommandPath())
	}
	return nil
}

func newCheckCommand() *cobra.Command {
	var flags checkFlags
	var reports reportFlags
	var job recording.Job
	cmd := &cobra.Command{
		Use:   "check INPUT...",
		Short: "Judge one run from files or folders",
		Long: `Judge one run from files or folders, with no cluster. "-" is standard input.
The format is recognised from the content, gzipped or not.`,
		Example: "  upgrade-monitor check artifacts/recording.jsonl --policy strict",
		Args:    needsInput,
		RunE: func(cmd *cobra.Command, inputs []string) error {
			j, err := flags.load(cmd)
			if err != nil {
				return err
			}
			rec, err := files.Load(inputs, cmd.InOrStdin())
			if err != nil {
				return err
			}
			ci.Label(rec, job)
			dir := reports.artifactDir()
			if dir != "" {
				if err := report.PrepareDir(dir); err != nil {
					return err
				}
			}
			judgement := j.Evaluate(rec)
			if err := reports.publish(cmd, dir, judgement); err != nil {
				return err
			}
			return exitFor(judgement.Verdict, false)
		},
	}
	flags.register(cmd)
	flags.registerOperators(cmd)
	reports.register(cmd, "only print")
	reports.registerOutput(cmd)
	jobFlags(cmd, &job)
	return cmd
}
