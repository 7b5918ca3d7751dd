// Package version says which build this is.
package version

import "runtime/debug"

const module = "github.com/upgrade-conformance/upgrade-monitor"

// release is set by the linker in release builds.
var release string

// String is the release, else the module's version as Go recorded it, else "devel".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "devel"
}
