package page_test

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/chrome"
)

// browser is started by the first spec that needs it, and shared.
var browser struct {
	ctx  context.Context
	stop func()
}

var _ = AfterSuite(func() {
	if browser.stop != nil {
		browser.stop()
	}
})

func startBrowser() context.Context {
	if browser.ctx != nil {
		return browser.ctx
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(chrome.Path()),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}
	for _, flag := range []string{
		"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
		"disable-component-update", "disable-sync", "disable-dev-shm-usage",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	browser.stop = func() { stop(); release() }
	Expect(chromedp.Do(ctx)).To(Succeed())
	browser.ctx = ctx
	return ctx
}

// tab is one page in the browser.
type tab struct {
	ctx context.Context
	// root is the expression for the document under test, which may be in a frame.
	root string

	mu                 sync.Mutex
	requests, problems []string
}

// newTab fails the spec if a script throws.
func newTab() *tab {
	GinkgoHelper()
	ctx, closeTab := chromedp.NewContext(startBrowser())
	DeferCleanup(closeTab)
	Expect(chromedp.Do(ctx)).To(Succeed())
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	DeferCleanup(cancel)
	t := &tab{ctx: ctx, root: "document"}
	Expect(chromedp.Listen(ctx, t.onEvent)).To(Succeed())
	DeferCleanup(func() { Expect(t.seen(&t.problems)).NotTo(ContainElement(HavePrefix("exception"))) })
	t.do(chromedp.EmulateViewport(1280, 900))
	t.prefer("light")
	return t
}

func (t *tab) onEvent(event any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		t.requests = append(t.requests, e.Request.URL)
	case *runtime.EventExceptionThrown:
		exception := cmp.Or(e.ExceptionDetails.Exception, &runtime.RemoteObject{})
		t.problems = append(t.problems, "exception: "+exception.Description)
	case *log.EventEntryAdded:
		t.problems = append(t.problems, e.Entry.Text)
	}
}

func (t *tab) seen(list *[]string) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(*list)
}

func open(markup string) *tab {
	GinkgoHelper()
	return newTab().load(markup)
}

func (t *tab) load(markup string) *tab {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "page.html")
	Expect(os.WriteFile(path, []byte(markup), 0o600)).To(Succeed())
	t.do(chromedp.Navigate((&url.URL{Scheme: "file", Path: path}).String()))
	return t
}

func (t *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	GinkgoHelper()
	Expect(chromedp.Do(t.ctx, steps...)).To(Succeed())
}

func (t *tab) prefer(scheme string) {
	GinkgoHelper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	media := emulation.SetEmulatedMediaParams{Features: features}
	Expect(chromedp.Call(t.ctx, emulation.SetEmulatedMedia, media)).Error().NotTo(HaveOccurred())
}

// eval evaluates an expression in which doc is the document under test.
func eval[T any](t *tab, format string, args ...any) T {
	GinkgoHelper()
	script := "(doc => " + fmt.Sprintf(format, args...) + ")(" + t.root + ")"
	value, err := chromedp.Run(t.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	Expect(err).NotTo(HaveOccurred())
	return value
}

// texts returns the text of every match that a reader can see.
func (t *tab) texts(selector string) []string {
	GinkgoHelper()
	const script = `[...doc.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText.trim())`
	return eval[[]string](t, script, selector)
}

func (t *tab) text(selector string) string {
	GinkgoHelper()
	texts := t.texts(selector)
	Expect(texts).To(HaveLen(1), selector)
	return texts[0]
}

type box struct{ X, Y, Width, Height float64 }

// box scrolls to the first match, and says where it then is in the window.
func (t *tab) box(selector string) box {
	GinkgoHelper()
	return eval[box](t, `{
		const e = doc.querySelector(%q);
		e.scrollIntoView({block: 'nearest'});
		const r = e.getBoundingClientRect(), frame = doc.defaultView.frameElement?.getBoundingClientRect() ?? {x: 0, y: 0};
		return {X: r.x + frame.x, Y: r.y + frame.y, Width: r.width, Height: r.height};
	}`, selector)
}

// click uses the mouse, so it misses what is covered or has no size.
func (t *tab) click(selector string) {
	GinkgoHelper()
	// A frame is resized after it loads, and takes clicks only once it has been painted.
	var b box
	Eventually(func() bool {
		before := b
		defaults := cdppage.CaptureScreenshotParams{}
		Expect(chromedp.Call(t.ctx, cdppage.CaptureScreenshot, defaults)).Error().NotTo(HaveOccurred())
		b = t.box(selector)
		return b == before
	}, time.Minute).Should(BeTrue(), "%s keeps moving", selector)
	t.do(chromedp.MouseClickXY(b.X+b.Width/2, b.Y+b.Height/2))
}

func (t *tab) press(keys string) {
	GinkgoHelper()
	t.do(chromedp.KeyEvent(keys))
}

const showFirstFailure = ".list.fail .row > .actions .show"

// inLane selects within the lane of that name, other than an obstacle's.
func inLane(name, selector string) string {
	return fmt.Sprintf(`.lane:not(.in-the-way):has(.name[title="%s"], .name[title^="%[1]s:"]) %s`, name, selector)
}
