package page

import (
	"html/template"
	"net/url"
	"path"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// guardEntities keeps text from becoming markup when it is decoded twice. Some
// versions of Prow put the page in a srcdoc attribute escaping only its quotes,
// so the browser turns "&lt;script" back into a tag before it parses the page.
// With an empty comment after it, a "<" or "&" is text either way. Comments
// don't work in attributes, so outside text goes in one only percent-encoded.
var guardEntities = strings.NewReplacer("&lt;", "&lt;<!---->", "&amp;", "&amp;<!---->")

// link leads to a bug or a job.
type link struct {
	Text string `json:"text"`
	URL  string `json:"url"`
}

// bugLink accepts only web addresses.
func bugLink(bug string) (link, bool) {
	const maxText = 60
	address := describe.Link(bug)
	u, err := url.Parse(address)
	if err != nil || address == "" {
		return link{}, false
	}
	name := path.Base(u.Path)
	if id := u.Query().Get("id"); id != "" {
		name = id // Bugzilla
	} else if name == "." || name == "/" {
		name = u.Host
	}
	if strings.Trim(name, "0123456789") == "" {
		name = "bug " + name
	}
	return link{text.Line(name, maxText), address}, true
}

// Href spells "&" in a way that guardEntities leaves alone.
func (l link) Href() template.HTMLAttr {
	return template.HTMLAttr(`href="` + strings.ReplaceAll(l.URL, "&", "&#38;") + `"`)
}
