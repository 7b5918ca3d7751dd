package remote_test

import (
	"archive/zip"
	"io"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A file on a web server", func() {
	var web *server
	var events fileSet
	gzippedEvents := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(gzipped(events["events"]))
	}
	trust := func() {
		transport.TLSClientConfig = web.Client().Transport.(*http.Transport).TLSClientConfig
	}
	BeforeEach(func() {
		events = fileSet{"events": sample("e2e-events-current.json")}
		web = serve(gzippedEvents, true)
	})

	It("is judged as it is on disk, and never cached", func() {
		trust()
		r := judged(web.URL + "/events.json")
		Expect(r).To(beJudgedAs(events))
		Expect(r.Run.URL).To(Equal(web.URL + "/events.json"))
		Expect(filesIn(home)).To(BeEmpty())
	})

	It("may be a zip", func() {
		trust()
		web.fail(".zip", 1, func(w http.ResponseWriter, _ *http.Request) {
			archive := zip.NewWriter(w)
			entry, _ := archive.Create("events")
			_, _ = io.WriteString(entry, events["events"])
			_ = archive.Close()
		})
		Expect(judged(web.URL + "/job.zip")).To(beJudgedAs(events))
	})

	It("gets its own query and no login, and where it redirects gets neither", func() {
		trust()
		next := serve(gzippedEvents, true)
		web.fail("/first", 1, http.RedirectHandler(next.URL+"/second", http.StatusFound).ServeHTTP)
		Expect(judged(strings.Replace(web.URL, "//", "//me:pass@", 1) + "/first?s=" + secret)).To(beJudgedAs(events))
		Expect(web.requests()).To(ConsistOf(And(
			HaveField("URL.RawQuery", "s="+secret), HaveField("Header", Not(HaveKey("Authorization"))))))
		Expect(next.requests()).To(ConsistOf(And(
			HaveField("URL.RawQuery", ""), HaveField("Header", Not(Or(HaveKey("Referer"), HaveKey("Authorization")))))))
	})

	It("is told from another by its query", func() {
		trust()
		judged(web.URL+"/get?id=1", web.URL+"/get?id=2", web.URL+"/get?id=1")
		Expect(web.requests()).To(HaveLen(2))
	})

	It("is refused at once if the certificate is not trusted", func() {
		Expect(load(web.URL + "/events.json")).Error().To(MatchError(ContainSubstring("certificate")))
		Expect(said.String()).NotTo(ContainSubstring("trying again"))
	})

	DescribeTable("is refused, with no word of its query", func(answer http.HandlerFunc, message string) {
		trust()
		web.fail("/file", 100, answer)
		_, err := load(web.URL + "/file?s=" + secret)
		Expect(err).To(MatchError(And(HavePrefix(web.URL+"/file: "), ContainSubstring(message))))
		Expect(err.Error() + said.String()).NotTo(ContainSubstring(secret))
	},
		Entry("if it is not there", status(http.StatusNotFound), "404"),
		Entry("if it is a login", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, "<html>")
		}, "a web page"),
		Entry("if the server hangs up", func(http.ResponseWriter, *http.Request) {
			panic(http.ErrAbortHandler)
		}, "tried 5 times"),
		Entry("if it is too large", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "9000000000")
		}, "limit of 8 GB"),
		Entry("if it leads to plain HTTP", func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, prow.URL, http.StatusFound)
		}, "not encrypted"),
		Entry("if it leads to itself", func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.URL.String(), http.StatusFound)
		}, "limit of 10 times"),
	)
})
