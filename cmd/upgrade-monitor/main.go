// Command upgrade-monitor holds OpenShift's ClusterOperators to the documented
// upgrade policy.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

func main() {
	err := cli.New().Execute()
	if err == nil {
		return
	}
	code, reported := errors.AsType[cli.Exit](err)
	if !reported {
		code = cli.ExitBadInput
		fmt.Fprintln(os.Stderr, "error:", text.Printable(text.Redact(err.Error())))
	}
	os.Exit(int(code))
}
