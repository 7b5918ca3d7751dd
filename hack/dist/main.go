// Command dist builds the release archives and their checksums. Run it from the
// root of the checkout, as `make dist` does.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

const (
	program         = "upgrade-monitor"
	versionVariable = "github.com/upgrade-conformance/upgrade-monitor/internal/version.release"
	allPlatforms    = "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64"
)

// plainVersion is what is safe both in a file name and among the linker's flags.
var plainVersion = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+-]*$`)

func main() {
	version := flag.String("version", "", "the version, for the file names and --version")
	platforms := flag.String("platforms", allPlatforms, "OS/ARCH pairs, with spaces between them")
	out := flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	if err := release(context.Background(), *version, strings.Fields(*platforms), *out); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func release(ctx context.Context, version string, platforms []string, out string) error {
	if !plainVersion.MatchString(version) {
		return fmt.Errorf("the version %q is not one such as v1.2.0; run `make dist VERSION=v1.2.0`", version)
	}
	documents, err := readDocuments("LICENSE", "README.md")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil { // For publishing.
		return err
	}
	var checksums bytes.Buffer
	for _, platform := range platforms {
		goos, goarch, ok := strings.Cut(platform, "/")
		if !ok {
			return fmt.Errorf("the platform %q is not one such as linux/amd64", platform)
		}
		binary, err := build(ctx, version, goos, goarch)
		if err != nil {
			return fmt.Errorf("building for %s: %w", platform, err)
		}
		extension, pack := ".tar.gz", packTar
		if goos == "windows" {
			extension, pack = ".zip", packZip
		}
		var archive bytes.Buffer
		if err := pack(&archive, append([]member{binary}, documents...)); err != nil {
			return fmt.Errorf("packing for %s: %w", platform, err)
		}
		name := strings.Join([]string{program, version, goos, goarch}, "_") + extension
		if err := publish(filepath.Join(out, name), archive.Bytes()); err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
	}
	return publish(filepath.Join(out, program+"_"+version+"_checksums.txt"), checksums.Bytes())
}

func readDocuments(names ...string) ([]member, error) {
	var documents []member
	for _, name := range names {
		content, err := os.ReadFile(name)
		if err != nil {
			return nil, fmt.Errorf("%w; run this from the root of the checkout", err)
		}
		documents = append(documents, member{name, 0o644, content})
	}
	return documents, nil
}

func build(ctx context.Context, version, goos, goarch string) (member, error) {
	dir, err := os.MkdirTemp("", "dist-")
	if err != nil {
		return member{}, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // Only a temporary folder.
	name := program
	if goos == "windows" {
		name += ".exe"
	}
	path := filepath.Join(dir, name)
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags=-s -w -X "+versionVariable+"="+version, "-o", path, "./cmd/"+program)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return member{}, err
	}
	if goos == runtime.GOOS && goarch == runtime.GOARCH {
		if err := checkVersion(ctx, path, version); err != nil {
			return member{}, err
		}
	}
	content, err := os.ReadFile(path)
	return member{name, 0o755, content}, err
}

// checkVersion runs the binary. The linker ignores a -X for a variable that has
// moved, and a clash of flags shows only at start.
func checkVersion(ctx context.Context, binary, version string) error {
	output, err := exec.CommandContext(ctx, binary, "--version").CombinedOutput()
	if err != nil || !strings.Contains(string(output), version) {
		return fmt.Errorf("--version does not say %s, but:\n%s", version, output)
	}
	return nil
}

func publish(path string, content []byte) error {
	if err := os.WriteFile(path, content, 0o644); err != nil { // For publishing.
		return err
	}
	fmt.Println(path)
	return nil
}
