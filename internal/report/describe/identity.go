package describe

import (
	"net/url"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const maxURL = 2000

// Identity says which run it is: a line for its job, if that is known, and one for the rest.
func Identity(run result.Run) []string {
	var lines, parts []string
	if run.Name != "" || run.URL != "" {
		lines = append(lines, text.Line("Job "+run.Name+" "+run.URL, maxSentence+maxURL))
	}
	for _, part := range [][2]string{
		{"Run", run.ID}, {"cluster", run.ClusterID}, {"policy", run.Policy}, {"upgrade-monitor", run.Tool},
	} {
		if part[1] != "" {
			parts = append(parts, part[0]+" "+text.Line(part[1], maxName))
		}
	}
	if len(parts) > 0 {
		lines = append(lines, strings.Join(parts, ", "))
	}
	return lines
}

// linkEnds are what url.URL leaves alone, and could end a link in HTML or Markdown.
var linkEnds = strings.NewReplacer(`"`, "%22", "'", "%27", "<", "%3C", ">", "%3E", " ", "%20",
	"(", "%28", ")", "%29", "`", "%60", "|", "%7C", `\`, "%5C")

// Link returns a web address in a form that is safe to link to. For anything else it returns "".
func Link(address string) string {
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || len(address) > maxURL {
		return ""
	}
	u.User = nil
	return EscapeLink(u.String())
}

// EscapeLink keeps an address from ending its link early.
func EscapeLink(address string) string { return linkEnds.Replace(strings.ToValidUTF8(address, "")) }
