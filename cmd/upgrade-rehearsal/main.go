//go:build unix

// Command upgrade-rehearsal takes one operator through a scale-up and an upgrade on a
// control plane of its own, and judges it as upgrade-monitor would.
package main

import (
	"os"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
	"github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal"
)

func main() { os.Exit(cli.Execute(rehearsal.NewCommand())) }
