package cvomessage

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestCVOMessage(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "CVO messages")
}

type named = map[string]time.Duration

var cvoMessages = map[string]named{
	"Working towards 4.21.1: 1 of 62 done (1% complete)": {},
	"Working towards 4.21.1: 4 of 62 done (6% complete), waiting on etcd, kube-apiserver": {
		"etcd": 0, "kube-apiserver": 0,
	},
	"Working towards 4.21.1: 4 of 62 done (6% complete), waiting up to 40 minutes on dns": {"dns": 0},
	"Unable to apply 4.21.1: wait has exceeded 40 minutes for these operators: etcd, dns": {"etcd": 0, "dns": 0},
	"Unable to apply 4.21.1: the cluster operator console is not available":               {"console": 0},
	"Unable to apply 4.21.1: some cluster operators are not available":                    {},
	"waiting on a, b over 30 minutes and machine-config over 90 minutes which is longer ...": {
		"a": 30 * time.Minute, "b": 30 * time.Minute, "machine-config": 90 * time.Minute,
	},
}

var _ = It("reads which operators the CVO names, and which it calls overdue", func() {
	for message, want := range cvoMessages {
		Expect(Operators(message)).To(Equal(want), message)
	}
})

func FuzzOperators(f *testing.F) {
	for message := range cvoMessages {
		f.Add(message)
	}
	f.Fuzz(func(t *testing.T, message string) {
		for name, waited := range Operators(message) {
			if name == "" || !strings.Contains(message, name) || waited < 0 {
				t.Errorf("%q names %q, waited for %s", message, name, waited)
			}
		}
	})
}
