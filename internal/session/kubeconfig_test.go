package session_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/session"
)

// Whole runs are specified end to end.
func TestSession(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Session")
}

var _ = DescribeTable("A broken kubeconfig is named, and its credentials are not", func(users, cause string) {
	path := filepath.Join(GinkgoT().TempDir(), "config")
	Expect(os.WriteFile(path, []byte("apiVersion: v1\nkind: Config\nusers: "+users), 0o600)).To(Succeed())
	_, err := session.Kubeconfig(path, "")()
	Expect(err).To(MatchError(And(ContainSubstring(path), ContainSubstring(cause), Not(ContainSubstring("SEKRIT")))))
},
	Entry("a user twice", "[{name: u, user: {token: SEKRIT}}, {name: u, user: {password: SEKRIT}}]", `duplicate name "u"`),
	Entry("a value of the wrong type", "[{name: u, user: SEKRIT}]", "cannot unmarshal"),
)
