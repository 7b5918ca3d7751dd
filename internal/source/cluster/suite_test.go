package cluster_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestRecorder(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute) // Only ever spent on a failure.
	SetDefaultEventuallyPollingInterval(20 * time.Millisecond)
	RunSpecs(t, "Recorder")
}
