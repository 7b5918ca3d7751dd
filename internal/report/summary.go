package report

import (
	"io"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// terminalMessage is how much of a message the terminal shows, in bytes.
const terminalMessage = 300

// markdownMessages are tried in turn: messages are whole if they fit, and shrink
// before any line is left out.
var markdownMessages = []int{20000, 4000, 1000, terminalMessage}

// Terminal writes the summary: the verdict, the obstacles and the failures first.
func Terminal(w io.Writer, r *result.Result) error {
	return newOutline(r, terminalMessage).WriteText(w)
}

// Markdown writes the summary for a pull-request comment.
func Markdown(w io.Writer, r *result.Result) error {
	var summary string
	for _, messageLimit := range markdownMessages {
		var whole bool
		if summary, whole = newOutline(r, messageLimit).Markdown(); whole {
			break
		}
	}
	_, err := io.WriteString(w, summary)
	return err
}
