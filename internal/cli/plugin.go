package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

// nameAsPlugin makes usage and errors say `oc upgrade-monitor` when the program
// was started by a plugin's name, where plain upgrade-monitor may not be on PATH.
func nameAsPlugin(root *cobra.Command, program string) {
	host, isPlugin := strings.CutSuffix(strings.TrimSuffix(filepath.Base(program), ".exe"), "-upgrade_monitor")
	if isPlugin {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: host + " " + root.Name()}
	}
}
