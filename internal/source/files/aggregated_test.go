package files

import (
	"strings"
	"testing"
)

// FuzzLogNotes checks that the runs which a log names are safe to print.
func FuzzLogNotes(f *testing.F) {
	f.Add("  humanurl: https://ci.example.com/view/gs/b/logs/job/12")
	f.Add("humanurl: https://ci.example.com/view/gs/b/logs/$(job)/12 humanURL: https://h/view/gs/b/logs/j/3")
	f.Fuzz(func(t *testing.T, line string) {
		var notes logNotes
		notes.take([]byte(line))
		if strings.ContainsAny(strings.Join(notes.runs, ""), " \n$`'\";&|()<>\\") {
			t.Errorf("it names %q", notes.runs)
		}
	})
}
