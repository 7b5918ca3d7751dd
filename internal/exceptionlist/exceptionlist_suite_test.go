package exceptionlist_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestExceptionList(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "exceptionlist")
}
