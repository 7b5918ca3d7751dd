package text_test

import (
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

func TestText(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Text")
}

var _ = DescribeTable("Redact", func(in, want string) {
	Expect(text.Redact(in)).To(Equal(strings.Replace(want, "=in", in, 1)))
},
	Entry(nil, `Get "https://joe:s3cret@proxy:3128/x": EOF`, `Get "https://[redacted]@proxy:3128/x": EOF`),
	Entry(nil, "Authorization: Bearer abc.def-123", "Authorization: Bearer [redacted]"),
	Entry(nil, "token sha256~AbCdEfGhIjKlMnOp expired", "token sha256~[redacted] expired"),
	Entry(nil, "got eyJhbGciOiJSUzI1.eyJzdWIiOiJ4In0.c2ln.", "got [redacted]."),
	Entry(nil, "GET /b?X-Amz-Signature=f00&x=1", "GET /b?X-Amz-Signature=[redacted]&x=1"),
	Entry(nil, `{"auth":"am9lOnB3","password": "pw"}`, `{"auth":"[redacted]","password": "[redacted]"}`),
	Entry(nil, "-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----!",
		"-----BEGIN RSA PRIVATE KEY-----[redacted]!"),
	Entry(nil, `password="a b" Password:"c" passwd='d' map[password:e] password: f`,
		`password="[redacted]" Password:"[redacted]" passwd='[redacted]' map[password:[redacted]] password: [redacted]`),
	Entry(nil, "secret=a client-secret=b aws_secret_access_key = c --token d token: e4f",
		"secret=[redacted] client-secret=[redacted] aws_secret_access_key = [redacted] --token [redacted] token: [redacted]"),
	Entry(nil, "https://u:a/b@h and https://u:p@x@h", "https://[redacted]@h and https://[redacted]@h"),
	Entry(nil, "failed to get token: timeout from https://registry:5000/image@sha256:0123", "=in"),
	Entry(nil, `invalid bearer token; secret "v4-0-config" not found`, "=in"),
	Entry(nil, "pull example.invalid/release@sha256:0123456789abcdef", "=in"),
)

var _ = DescribeTable("Duration", func(d time.Duration, want string) { Expect(text.Duration(d)).To(Equal(want)) },
	Entry(nil, 500*time.Millisecond, "500ms"), Entry(nil, 2540*time.Millisecond, "2.5s"),
	Entry(nil, 10*time.Minute+10*time.Second, "10m10s"),
	Entry(nil, 30*time.Minute, "30m"), Entry(nil, 90*time.Minute, "1h30m"), Entry(nil, time.Hour, "1h"),
)

var _ = Describe("Line", func() {
	It("spells out what could steer a terminal", func() {
		Expect(text.Line(" a\r\n\tb\x1b[2J\x00\u202e\xff ", 100)).To(Equal(`a b\x1b[2J\x00\u202e\xff`))
	})
	It("says how much it cut", func() {
		Expect(text.Line(strings.Repeat("x", 1000), 39)).To(Equal("xxxxxxxxxx [cut: 990 more bytes]"))
	})
})

func FuzzLine(f *testing.F) {
	f.Add("a\x1b]0;title\a \n é\u0085" + strings.Repeat("世界 ", 40))
	f.Add("Bearer abcdefghijklmnopqrstuvwxyz \xc3")
	f.Fuzz(func(t *testing.T, s string) {
		line := text.Line(text.Redact(s), 64)
		if len(line) > 64 || !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) {
			t.Errorf("%q gave %q", s, line)
		}
	})
}
