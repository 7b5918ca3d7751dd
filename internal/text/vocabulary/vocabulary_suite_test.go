package vocabulary_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestVocabulary(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "vocabulary")
}
