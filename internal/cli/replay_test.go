package cli

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"
)

var _ = DescribeTable("the command that gives a judgement again",
	func(command func() *cobra.Command, args []string, want string) {
		cmd := command()
		Expect(cmd.ParseFlags(args)).To(Succeed())
		Expect(replayCommand(cmd)).To(Equal("upgrade-monitor check " + want))
	},
	Entry("has check's inputs and what they were judged by", newCheckCommand,
		[]string{"my log.txt", "--artifact-dir", "out", "--exceptions", "a", "--exceptions", "b", "--no-builtin-exceptions"},
		"'my log.txt' --exceptions=a --exceptions=b --no-builtin-exceptions"),
	Entry("has the chosen operators", newRunCommand, []string{"--operator", "dns"}, "recording.jsonl --operator=dns"),
	Entry("has no credential of a URL", newCheckCommand,
		[]string{"https://me:secret@example.com/log.txt?signature=secret"}, "https://example.com/log.txt"),
	Entry("has run's recording, and nothing of its COMMAND", newRunCommand,
		[]string{"--policy", "strict", "--kubeconfig", "admin", "--", "oc", "--token", "secret"},
		"recording.jsonl --policy=strict"),
)
