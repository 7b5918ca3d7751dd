package cluster

import (
	"context"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

// crdOutline is what a client can tell of a CRD without its schema.
type crdOutline struct {
	Metadata struct{ Name string }
	Spec     struct {
		Scope    string
		Names    struct{ Kind string }
		Versions []struct {
			Name         string
			Subresources struct{ Status *struct{} }
		}
	}
}

func outlineOf(definition []byte) (outline crdOutline) {
	GinkgoHelper()
	Expect(yaml.Unmarshal(definition, &outline)).To(Succeed())
	return outline
}

var _ = It("A rehearsal has each real config and operator CRD, with its scope and status", func(ctx context.Context) {
	loose := map[string]crdOutline{}
	for _, crd := range looseCRDs() {
		outline := outlineOf([]byte(crd.definition))
		loose[outline.Metadata.Name] = outline
	}
	module, err := output(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/openshift/api")
	Expect(err).NotTo(HaveOccurred())
	for _, group := range []string{"config", "operator"} {
		paths, err := filepath.Glob(filepath.Join(module, group, "v1/zz_generated.crd-manifests/*.yaml"))
		Expect(paths, err).NotTo(BeEmpty())
		for _, path := range paths {
			definition, err := os.ReadFile(path)
			Expect(err).NotTo(HaveOccurred())
			want := outlineOf(definition)
			Expect(loose[want.Metadata.Name]).To(Equal(want), filepath.Base(path))
		}
	}
})
