// Command servers finds or installs the kube-apiserver and etcd that the tests
// and the demo run, and prints their paths.
package main

import (
	"context"
	"fmt"
	"log"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/testing/cluster"
)

func main() {
	log.SetFlags(0)
	apiServer, etcd, err := testcluster.Prepare(context.Background(), log.Printf)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Using %s and %s\n", apiServer, etcd)
}
