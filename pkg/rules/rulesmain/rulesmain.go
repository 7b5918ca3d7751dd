// Package rulesmain is the whole upgrade-monitor command line, with rules added:
//
//	func main() { rulesmain.Main(myRule, myOtherRule) }
package rulesmain

import (
	"os"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// Main runs the command that os.Args names, and exits with its code.
func Main(added ...rules.Rule) { os.Exit(cli.Main(added...)) }
