// Package chrome finds the browser for the specs of the HTML pages.
package chrome

import (
	"os"
	"os/exec"

	"github.com/onsi/ginkgo/v2"
)

// Path returns the browser's program. Without one it skips the spec, or fails it in CI.
func Path() string {
	if path := os.Getenv("CHROME"); path != "" {
		return path
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const missing = "this spec needs Chromium or Chrome: put it on PATH, or name it in $CHROME"
	if os.Getenv("CI") != "" {
		ginkgo.Fail(missing)
	}
	ginkgo.Skip(missing)
	return ""
}
