//go:build !unix

package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "error: a rehearsal needs Linux or macOS; on Windows, run the Linux program under WSL")
	os.Exit(2)
}
