package exceptions

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func entry(id, reason string) string {
	return fmt.Sprintf("---\nexceptions: [{id: %s, rule: degraded, operator: kube-apiserver, reasons: %q, "+
		"byDesign: true, note: Why.}]\n", id, reason)
}

func saved(content string) []string {
	path := filepath.Join(GinkgoT().TempDir(), "mine.yaml")
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return []string{path}
}

func degraded(findings ...result.Finding) *result.Result {
	return &result.Result{Cases: []result.Case{
		{Rule: "degraded", Operator: "kube-apiserver", Blocking: true, Findings: findings},
	}}
}

var _ = Describe("Load", func() {
	// excusing returns the id that excuses each of the reasons A, B and C, where
	// the built-in list has a for A and b for B.
	excusing := func(opts Options) []string {
		list, err := load(opts, fstest.MapFS{"kube-apiserver.yaml": {Data: []byte(entry("a", "A") + entry("b", "B"))}})
		Expect(err).NotTo(HaveOccurred())
		var ids []string
		for _, reason := range []string{"A", "B", "C"} {
			r := degraded(result.Finding{Reasons: []string{reason}})
			list.Apply(r)
			ids = append(ids, r.Cases[0].Findings[0].Exception)
		}
		return ids
	}

	It("adds files to the built-in list", func() {
		Expect(excusing(Options{})).To(Equal([]string{"a", "b", ""}))
		Expect(excusing(Options{Paths: saved(entry("c", "C"))})).To(Equal([]string{"a", "b", "c"}))
	})

	It("replaces a built-in entry that has the same id", func() {
		Expect(excusing(Options{Paths: saved(entry("a", "C"))})).To(Equal([]string{"", "b", "a"}))
	})

	It("can leave out the built-in list", func() {
		Expect(excusing(Options{Paths: saved(entry("c", "C")), NoBuiltin: true})).To(Equal([]string{"", "", "c"}))
	})

	It("refuses a faulty file", func() {
		Expect(Load(Options{Paths: saved(entry("a", "["))})).Error().To(MatchError(ContainSubstring("mine.yaml:2: reasons:")))
	})

	It("embeds every YAML file of this folder", func() {
		onDisk, err := filepath.Glob("*.[yY]*[lL]")
		Expect(err).NotTo(HaveOccurred())
		Expect(fs.Glob(builtin, "*")).To(Equal(onDisk))
	})
})

var _ = It("fails an operator that was Degraded all along, whatever excuses its blips "+
	"(openshift/origin 26092)", func() {
	list, err := Load(Options{Paths: saved(entry("blips", "*"))})
	Expect(err).NotTo(HaveOccurred())
	r := degraded(result.Finding{Reasons: []string{"NodeInstaller_InstallerPodFailed"}, PreExisting: true, Open: true})
	list.Apply(r)
	Expect(r.Verdict).To(Equal(result.Fail))
	Expect(r.Cases[0].Findings[0].NearMisses).To(
		ContainElement(And(HaveField("ID", "blips"), HaveField("Field", "persistent"))))
})
