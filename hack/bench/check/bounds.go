package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"
)

const (
	boundMemory = 500e6
	boundTime   = 30 * time.Second

	snapshotStart = "apiVersion: config.openshift.io/v1\nkind: ClusterOperator\nmetadata: {name: etcd}\n"
)

// bounded are small inputs that stand for huge ones. One whose name ends in .gz is packed.
var bounded = []struct {
	name, file string
	// exit is 2 for a refusal.
	exit  int
	write func(w io.Writer)
}{
	{"20,000 aliases of 100 KB", "aliases.yaml", 2, func(w io.Writer) {
		fmt.Fprintf(w, "%sa: &a %s\nb: [%s]\n", snapshotStart, strings.Repeat("x", 100_000), strings.Repeat("*a,", 20_000))
	}},
	{"An object with as many YAML values as are read", "values.yaml", 3, func(w io.Writer) {
		fmt.Fprint(w, snapshotStart, "a:\n")
		for i := range 370_000 {
			fmt.Fprintf(w, "  k%d: v\n", i)
		}
	}},
	{"5 million heartbeats", "heartbeats.jsonl.gz", 1, func(w io.Writer) {
		s := script{w}
		s.begin(6)
		end := s.flaps(1)
		for i := range 5_000_000 {
			s.event(end+i/10, `"type":"heartbeat"`)
		}
	}},
	{"2 million states of an operator", "states.jsonl.gz", 2, func(w io.Writer) {
		fmt.Fprint(w, recordingHeader)
		for i := range 2_000_000 {
			script{w}.event(i, `"type":"changed","operator":{"name":"a"}`)
		}
	}},
	{"100,000 flaps", "flaps.jsonl.gz", 1, func(w io.Writer) {
		script{w}.begin(6)
		script{w}.flaps(100_000)
	}},
	{"2 million bookmarks", "bookmarks.jsonl.gz", 2, func(w io.Writer) {
		for i := range 2_000_000 {
			script{w}.event(i, `"type":"BOOKMARK","object":{"kind":"Node"}`)
		}
	}},
	{"Exceptions: 9 MB of tiny faults", "exceptions-tiny.yaml", 2, func(w io.Writer) {
		fmt.Fprint(w, "exceptions:\n", strings.Repeat("- {}\n", 1_800_000))
	}},
	{"Exceptions: 9 MB of faults, as many as are read", "exceptions-long.yaml", 2, func(w io.Writer) {
		fmt.Fprint(w, "exceptions:\n", strings.Repeat("- idd: abcdefghij\n", 530_000))
	}},
}

// bounds runs each input once.
func (b *bench) bounds(table io.Writer) error {
	fmt.Fprintf(table, "Within %.0f MB and %s\tInput\tWall\tCPU\tPeak memory\tExit\t\n", boundMemory/1e6, boundTime)
	for _, input := range bounded {
		path := filepath.Join(b.dir, input.file)
		content := input.write
		if strings.HasSuffix(path, ".gz") {
			content = func(w io.Writer) {
				packer := gzip.NewWriter(w)
				input.write(packer)
				_ = packer.Close() // w keeps its first error.
			}
		}
		if err := write(path, content); err != nil {
			return err
		}
		c := b.check(input.name, path, "--artifact-dir", path+".artifacts")
		if strings.HasPrefix(input.file, "exceptions") {
			c.args = []string{b.monitor, "exceptions", "lint", path}
		}
		c.exit = input.exit
		if err := c.run(); err != nil {
			return err
		}
		fmt.Fprintf(table, "%s\t%.1f MB\t%.1f s\t%.1f s\t%.0f MB\t%d\t%s\n", c.name, c.size/1e6, c.wall.Seconds(),
			c.cpu.Seconds(), c.memory/1e6, c.exit, verdict(c.memory < boundMemory && c.wall < boundTime))
	}
	return nil
}
