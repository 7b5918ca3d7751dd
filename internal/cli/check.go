package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/remote"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
)

// checkFlags say how saved files are judged.
type checkFlags struct {
	judgeFlags
	facts recording.Facts
}

func (f *checkFlags) register(cmd *cobra.Command) {
	f.judgeFlags.register(cmd)
	choice{&f.facts.Topology, vocabulary.Topologies, vocabulary.Topology}.register(cmd, "topology",
		"the control-plane `TOPOLOGY`, such as HighlyAvailable")
	choice{&f.facts.Platform, vocabulary.Platforms, vocabulary.Platform}.register(cmd, "platform",
		"the `PLATFORM`, such as AWS")
	choice{&f.facts.Architecture, vocabulary.Architectures, vocabulary.Architecture}.register(cmd, "architecture",
		"the nodes' `ARCHITECTURE`, such as amd64")
	choice{value: &f.facts.Release, parse: parseRelease}.register(cmd, "release",
		"the `RELEASE` that exceptions are matched against, such as 4.21")
	cmd.Flags().IntVar(&f.facts.Nodes, "nodes", 0, "the peak `NUMBER` of nodes")
}

func parseRelease(s string) (string, error) {
	if release := sight.MajorMinor(s); release != "" {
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
		return fmt.Errorf("no input: name a file, a folder or a URL, or - for standard input; see `%s --help`",
			cmd.CommandPath())
	}
	return nil
}

func keepRecording(cmd *cobra.Command, dir string, rec *recording.Recording, scope recording.Scope) error {
	inputs := cmd.Flags().Args()
	if rec.Header.Copy && files.Reads(inputs, filepath.Join(dir, recording.FileName)) {
		return nil // It is what was judged.
	}
	withheld, err := report.WriteRecording(dir, *rec, scope, inputs)
	if withheld != "" {
		cmd.PrintErrln(text.Printable(withheld))
	}
	return err
}

func newCheckCommand() *cobra.Command {
	var flags checkFlags
	var reports reportFlags
	var job recording.Job
	cmd := &cobra.Command{
		Use:   "check INPUT...",
		Short: "Judge one run from files, folders or a job's URL",
		Long: `Judge one run, with no cluster. An INPUT is a file, a folder, an archive, "-" for standard input,
or a URL: a Prow job's page in Spyglass or gcsweb, gs://BUCKET/PATH, or a file on a web server.
The format is recognised from the content, compressed or not.`,
		Example: `  upgrade-monitor check artifacts/recording.jsonl --policy strict
  upgrade-monitor check https://prow.ci.openshift.org/view/gs/BUCKET/logs/JOB/BUILD --artifact-dir out`,
		Args: needsInput,
		RunE: func(cmd *cobra.Command, inputs []string) error {
			j, err := flags.load(cmd)
			if err != nil {
				return err
			}
			rec, err := loader(cmd).Load(cmd.Context(), inputs)
			if err != nil {
				return err
			}
			remote.NameRun(rec, inputs, job)
			reports.inputs = slices.Concat(inputs, flags.exceptions.Paths, []string{flags.policy})
			dir := reports.artifactDir()
			var unsaved error
			if dir != "" {
				if err := report.PrepareDir(dir); err != nil {
					return err
				}
				unsaved = keepRecording(cmd, dir, rec, j.Scope)
			}
			judgement := j.Evaluate(rec)
			if err := cmp.Or(reports.publish(cmd, dir, judgement), unsaved); err != nil {
				return err
			}
			return ExitFor(judgement.Verdict, false)
		},
	}
	flags.register(cmd)
	flags.registerOperators(cmd)
	reports.register(cmd, "only print")
	reports.registerOutput(cmd)
	jobFlags(cmd, &job)
	return cmd
}
