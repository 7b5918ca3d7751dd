// Command servers finds or installs the programs that the tests and the demo run,
// and prints their paths. With -goreleaser it does so for that program alone.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"path/filepath"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

func main() {
	log.SetFlags(0)
	releasing := flag.Bool("goreleaser", false, "print only the path of GoReleaser")
	assets := flag.Bool("assets", false, "print only the folder of kube-apiserver")
	flag.Parse()
	ctx := context.Background()
	if *releasing {
		path, err := testcluster.GoReleaser.Find(ctx, log.Printf)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(path)
		return
	}

	apiServer, etcd, err := testcluster.Prepare(ctx, log.Printf)
	if err != nil {
		log.Fatal(err)
	}
	if *assets {
		fmt.Println(filepath.Dir(apiServer))
		return
	}
	fmt.Printf("Using %s and %s\n", apiServer, etcd)
	tools := []testcluster.Tool{testcluster.OC, testcluster.Actionlint, testcluster.ShellCheck}
	for _, tool := range tools {
		path, err := tool.Find(ctx, log.Printf)
		if err != nil {
			log.Printf("WARNING: the specs that need %s will skip, or fail if $CI is set: %v", tool.Name, err)
			continue
		}
		fmt.Println("Using", path)
	}
}
