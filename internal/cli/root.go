// Package cli is the command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/version"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// Exit is an exit code, as an error whose cause has been reported already.
type Exit int

// The exit codes other than 0. The first that applies is used.
const (
	ExitBadInput      Exit = 2
	ExitFailed        Exit = 1
	ExitCommandFailed Exit = 4
	ExitInconclusive  Exit = 3
)

func (e Exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// ExitFor returns the Exit that a verdict calls for, or nil.
func ExitFor(verdict result.Outcome, commandFailed bool) error {
	switch {
	case verdict == result.Fail:
		return ExitFailed
	case commandFailed:
		return ExitCommandFailed
	case verdict == result.Inconclusive:
		return ExitInconclusive
	}
	return nil
}

// Main runs the command that os.Args names, and returns its exit code.
func Main(added ...rules.Rule) int { return Execute(New(added...)) }

// Execute runs a program's root command, reports its error, and returns the exit code.
func Execute(root *cobra.Command) int {
	usualPace.apply()
	err := root.Execute()
	if err == nil {
		return 0
	}
	code, reported := errors.AsType[Exit](err)
	if !reported {
		code = ExitBadInput
		fmt.Fprintln(os.Stderr, "error:", text.Printable(text.Redact(hideCredentials(err.Error(), os.Args))))
	}
	return int(code)
}

// addedKey is the key of the added rules in the root command's context.
type addedKey struct{}

// addedRules returns the rules that this binary has besides the built-in ones.
func addedRules(cmd *cobra.Command) []rules.Rule {
	added, _ := cmd.Root().Context().Value(addedKey{}).([]rules.Rule)
	return added
}

// New returns the root command, which applies the added rules besides the built-in ones.
func New(added ...rules.Rule) *cobra.Command {
	root := &cobra.Command{
		Use:   "upgrade-monitor",
		Short: "Hold OpenShift's ClusterOperators to the documented upgrade policy",
		Long: `Hold OpenShift's ClusterOperators to the documented upgrade policy.

Exit codes, the first that applies:
  2  bad usage, input or environment
  1  a blocking case failed
  4  COMMAND failed
  3  a blocking case is inconclusive
  0  conforms`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          needsSubcommand,
	}
	root.SetContext(context.WithValue(context.Background(), addedKey{}, added))
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(newRunCommand(), newCheckCommand(), newTrendCommand(), newExceptionsCommand(), newRulesCommand())
	root.AddCommand(newStatusCommand(), newVersionCommand())
	nameAsPlugin(root, os.Args[0])
	return root
}

// needsSubcommand keeps a script that lost its arguments from passing with exit 0.
func needsSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unknown command %q; see `%s --help`", args[0], cmd.CommandPath())
	}
	cmd.SetOut(cmd.ErrOrStderr())
	if err := cmd.Help(); err != nil {
		return err
	}
	return ExitBadInput
}
