package page

import (
	"html/template"
	"net/url"
	"path"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/markup"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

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

// Href is for the template.
func (l link) Href() template.HTMLAttr { return markup.Href(l.URL) }
