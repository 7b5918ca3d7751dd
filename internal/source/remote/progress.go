package remote

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"sync"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const maxLine = 500

// progress writes whole lines, which suit a terminal and a CI log alike.
type progress struct {
	// every is how often a long download is reported.
	every time.Duration

	mu  sync.Mutex
	out io.Writer
}

func (p *progress) say(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fmt.Fprintln(p.out, text.Line(text.Redact(fmt.Sprintf(format, args...)), maxLine))
}

// track returns the response's body, and reports how far it has been read.
func (p *progress) track(name string, response *http.Response) io.Reader {
	return &tracked{progress: p, name: path.Base(name), response: response, reported: time.Now()}
}

type tracked struct {
	*progress
	name     string
	response *http.Response
	read     int64
	reported time.Time
}

func (t *tracked) Read(p []byte) (int, error) {
	n, err := t.response.Body.Read(p)
	t.read += int64(n)
	if time.Since(t.reported) >= t.every {
		t.reported = time.Now()
		far := size(t.read)
		if t.response.ContentLength > 0 {
			far += " of " + size(t.response.ContentLength)
		}
		t.say("  %s: %s", t.name, far)
	}
	return n, err
}

func size(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
