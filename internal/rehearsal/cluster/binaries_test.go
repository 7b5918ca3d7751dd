package cluster_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

// PATH holds only stubs in these specs, so nothing real is run or downloaded.
var _ = Describe("Finding the servers", func() {
	var home, path, cached string

	stub := func(dir, name, script string) {
		GinkgoHelper()
		Expect(os.MkdirAll(dir, 0o700)).To(Succeed())
		content := []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n" + script + "\n")
		Expect(os.WriteFile(filepath.Join(dir, name), content, 0o700)).To(Succeed())
	}
	stubServers := func(dir string) {
		GinkgoHelper()
		stub(dir, "kube-apiserver", "")
		stub(dir, "etcd", "")
	}
	// stubInstaller fills the cache and logs the call, then runs the last command.
	stubInstaller := func(name, last string) {
		GinkgoHelper()
		stubServers(filepath.Join(home, "package"))
		script := fmt.Sprintf(`echo "$@" >>~/calls; sleep 0.2; mkdir -p %[1]q; cp ~/package/* %[1]q; %s`, cached, last)
		stub(path, name, script)
	}
	installs := func() []string {
		GinkgoHelper()
		calls, err := os.ReadFile(filepath.Join(home, "calls"))
		Expect(err).NotTo(HaveOccurred())
		return strings.Split(strings.TrimSpace(string(calls)), "\n")
	}
	find := func(ctx context.Context) (folder string, err error) {
		_, etcd, err := testcluster.Prepare(ctx, GinkgoWriter.Printf)
		if err != nil {
			return "", err
		}
		return filepath.Dir(etcd), nil
	}

	BeforeEach(func() {
		home = GinkgoT().TempDir()
		path = filepath.Join(home, "path")
		GinkgoT().Setenv("HOME", home)
		GinkgoT().Setenv("PATH", path)
		GinkgoT().Setenv("XDG_CACHE_HOME", "")
		GinkgoT().Setenv("KUBEBUILDER_ASSETS", "")
		cache, err := os.UserCacheDir()
		Expect(err).NotTo(HaveOccurred())
		cached = filepath.Join(cache, "upgrade-monitor", "servers", "bin")
	})

	It("prefers KUBEBUILDER_ASSETS to PATH, PATH to the cache, and the cache to setup-envtest", func(ctx context.Context) {
		downloaded, assets := filepath.Join(home, "downloaded"), filepath.Join(home, "assets")
		stubServers(downloaded)
		stub(path, "setup-envtest", "echo "+downloaded)
		Expect(find(ctx)).To(Equal(downloaded))
		stubServers(cached)
		Expect(find(ctx)).To(Equal(cached))
		stubServers(path)
		Expect(find(ctx)).To(Equal(path))
		stubServers(assets)
		GinkgoT().Setenv("KUBEBUILDER_ASSETS", assets)
		Expect(find(ctx)).To(Equal(assets))
	})

	It("runs setup-envtest from source where there is only Go", func(ctx context.Context) {
		downloaded := filepath.Join(home, "downloaded")
		stubServers(downloaded)
		stub(path, "go", `echo "$@" >>~/calls; echo `+downloaded)
		Expect(find(ctx)).To(Equal(downloaded))
		Expect(installs()).To(ConsistOf(MatchRegexp(`^run \S+/setup-envtest@v\S+ use `)))
	})

	DescribeTable("installs once, however many ask at a time", func(ctx context.Context, tool string) {
		stubInstaller(tool, "true")
		var all sync.WaitGroup
		for range 4 {
			all.Go(func() {
				defer GinkgoRecover()
				Expect(find(ctx)).To(Equal(cached))
			})
		}
		all.Wait()
		Expect(installs()).To(ConsistOf(ContainSubstring("--override-channels --channel conda-forge kubernetes-server")))
	}, Entry(nil, "micromamba"), Entry(nil, "conda"))

	It("does not trust what an interrupted install left", func(ctx context.Context) {
		stubInstaller("micromamba", "kill -9 $$")
		Expect(find(ctx)).Error().To(MatchError(ContainSubstring("micromamba create: signal: killed")))
		stubInstaller("micromamba", "true")
		Expect(find(ctx)).To(Equal(cached))
		Expect(installs()).To(HaveLen(2))
	})

	It("finds a tool on PATH, or else installs it once, or else says how to get it", func(ctx context.Context) {
		find := func() (string, error) { return testcluster.OC.Find(ctx, GinkgoWriter.Printf) }
		Expect(find()).Error().To(MatchError(And(ContainSubstring("put it on PATH"), ContainSubstring("openshift-cli"))))

		cached = filepath.Join(cached, "../../oc/bin")
		stub(filepath.Join(home, "package"), "oc", "")
		stubInstaller("micromamba", "true")
		Expect(find()).To(Equal(filepath.Join(cached, "oc")))
		Expect(find()).To(Equal(filepath.Join(cached, "oc")))
		Expect(installs()).To(ConsistOf(ContainSubstring("--override-channels --channel conda-forge openshift-cli")))

		stub(path, "oc", "")
		Expect(find()).To(Equal(filepath.Join(path, "oc")))
	})

	It("says what it tried and what to install", func(ctx context.Context) {
		GinkgoT().Setenv("KUBEBUILDER_ASSETS", filepath.Join(home, "typo"))
		stub(path, "setup-envtest", "echo 'unable to fetch the index' >&2; exit 2")
		_, err := testcluster.Start(ctx, testcluster.Options{})
		Expect(err).To(MatchError(And(
			MatchRegexp(`KUBEBUILDER_ASSETS: .*typo/kube-apiserver`),
			ContainSubstring("neither micromamba nor conda is on PATH"),
			ContainSubstring("unable to fetch the index"),
			ContainSubstring("install micromamba or conda"),
		)))
	})

	It("leaves no files when a server does not start", func(ctx context.Context) {
		stubServers(path)
		stub(path, "etcd", "echo 'no space left'; exit 1")
		temp := GinkgoT().TempDir()
		GinkgoT().Setenv("TMPDIR", temp)
		_, err := testcluster.Start(ctx, testcluster.Options{})
		Expect(err).To(MatchError(And(HavePrefix("starting etcd: it exited"), ContainSubstring("no space left"))))
		Expect(os.ReadDir(temp)).To(BeEmpty())
	})
})
