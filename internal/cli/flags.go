package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/page"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/junit"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
	parse   func(string) (string, error)
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return "string" }

func (c choice) Set(s string) (err error) {
	*c.value, err = c.parse(s)
	return err
}

func (c choice) register(cmd *cobra.Command, name, usage string) {
	cmd.Flags().Var(c, name, usage)
	// This fails only for a flag that doesn't exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.allowed, cobra.ShellCompDirectiveNoFileComp))
}

// choiceFlag adds a flag whose default is what value holds now.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, allowed ...string) {
	parse := func(s string) (string, error) { return vocabulary.OneOf("value", s, allowed) }
	choice{value, allowed, parse}.register(cmd, name, "`"+strings.Join(allowed, "|")+"`: "+usage)
}

// judgeFlags say what a recording is judged by.
type judgeFlags struct {
	cmd        *cobra.Command
	policy     string
	exceptions exceptions.Options
	scope      string
	operators  []string
	required   []string
}

func policyFlag(cmd *cobra.Command, value *string) {
	cmd.Flags().StringVar(value, "policy", "default", "a policy `FILE`, or default or strict")
}

func exceptionFlags(cmd *cobra.Command, opts *exceptions.Options) {
	cmd.Flags().StringArrayVar(&opts.Paths, "exceptions", nil,
		"`PATH` of a file or folder of exceptions, on top of the built-in list (repeatable)")
	cmd.Flags().BoolVar(&opts.NoBuiltin, "no-builtin-exceptions", false, "drop the built-in list of exceptions")
}

func (f *judgeFlags) register(cmd *cobra.Command) {
	f.cmd = cmd
	policyFlag(cmd, &f.policy)
	exceptionFlags(cmd, &f.exceptions)
	choiceFlag(cmd, &f.scope, "scope",
		"judge the upgrade windows, or everything after installation (default: the recording's own, else upgrade)",
		string(recording.ScopeUpgrade), string(recording.ScopeAll))
}

// registerOperators is for the commands that give one run's verdict.
func (f *judgeFlags) registerOperators(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.operators, "operator", nil,
		"judge only the operator of this `NAME`, and coverage (repeatable)")
	cmd.Flags().StringArrayVar(&f.required, "require", nil,
		"be inconclusive if this `RULE` is skipped, as scale-up is when no node was added (repeatable)")
}

func (f *judgeFlags) load() (*judge.Judge, error) {
	j, err := judge.Load(f.policy, f.exceptions, recording.Scope(f.scope), addedRules(f.cmd)...)
	if err != nil {
		return nil, err
	}
	return j, errors.Join(j.Choose(f.operators), j.Require(f.required))
}

const outputText = "text"

// reportFlags say where a judgement goes.
type reportFlags struct {
	dir       string
	excused   string
	informing string
	suite     string
	output    string
	// inputs are the files and folders that the command read, none of which is written over.
	inputs []string
}

func (f *reportFlags) register(cmd *cobra.Command, withoutDir string) {
	cmd.Flags().StringVar(&f.dir, "artifact-dir", "",
		"write the artifacts to `DIR` (default: $ARTIFACT_DIR, else "+withoutDir+")")
	f.excused = "pass"
	choiceFlag(cmd, &f.excused, "junit-excused",
		"write an excused case as a pass, or as Prow's failing and passing pair", "pass", "flake")
	f.informing = "pass"
	choiceFlag(cmd, &f.informing, "junit-informing",
		`write an informing rule's finding as a pass, or as a failure with Sippy's lifecycle="informing"`, "pass", "fail")
	cmd.Flags().StringVar(&f.suite, "suite-name", "upgrade-conformance", "the `NAME` of the JUnit test suite")
}

func (f *reportFlags) registerOutput(cmd *cobra.Command) {
	f.output = outputText
	choiceFlag(cmd, &f.output, "output", "what goes to standard output: a summary, result.json, or a pull-request comment",
		outputText, "json", "markdown")
}

// artifactDir is "" if neither the flag nor the environment names one.
func (f *reportFlags) artifactDir() string {
	if f.dir != "" {
		return f.dir
	}
	return os.Getenv("ARTIFACT_DIR")
}

func (f *reportFlags) junitOptions() junit.Options {
	return junit.Options{
		SuiteName:          f.suite,
		ExcusedAsFlake:     f.excused == "flake",
		InformingAsFailure: f.informing == "fail",
	}
}

// publish writes the artifacts, if there is a folder, and then the summary.
// Neither is held up by a failure of the other.
func (f *reportFlags) publish(cmd *cobra.Command, dir string, j *judge.Judgement) error {
	var failed error
	if dir != "" {
		j.Replay = replayCommand(cmd)
		failed = f.writeArtifacts(cmd, dir, j)
	}
	summary := map[string]func(io.Writer, *result.Result) error{
		outputText: report.Terminal,
		"json":     report.JSON,
		"markdown": report.Markdown,
	}
	if err := summary[f.output](cmd.OutOrStdout(), j.Result); err != nil && failed == nil {
		return fmt.Errorf("cannot write the summary: %w", err)
	}
	if dir != "" && failed == nil {
		cmd.PrintErrln("Artifacts are in", dir)
	}
	return errors.Join(j.Err, failed)
}

// writeArtifacts leaves out a report whose place an input has.
func (f *reportFlags) writeArtifacts(cmd *cobra.Command, dir string, j *judge.Judgement) error {
	var free []report.Artifact
	for _, artifact := range []report.Artifact{
		{Name: report.JUnitFile, Write: func(w io.Writer) error { return junit.Write(w, j.Result, f.junitOptions()) }},
		{Name: report.ResultFile, Write: func(w io.Writer) error { return report.JSON(w, j.Result) }},
		{Name: report.PageFile, Write: func(w io.Writer) error { return page.Write(w, j) }},
	} {
		if path := filepath.Join(dir, artifact.Name); files.Reads(f.inputs, path) {
			cmd.PrintErrln(text.Printable(path), "was not written: it is an input. Choose another --artifact-dir.")
		} else {
			free = append(free, artifact)
		}
	}
	return report.WriteAll(dir, free)
}
