package rehearsal

import (
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
)

// asProgram makes the test binary upgrade-rehearsal, so that specs can send it real signals.
const asProgram = "BE_UPGRADE_REHEARSAL"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(cli.Execute(NewCommand()))
	}
	os.Exit(m.Run())
}

func TestRehearsal(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Rehearsal")
}
