package files

import (
	"slices"
	"strings"
	"testing"
)

// FuzzLogNotes checks that the runs which a log names do not depend on how it is read, and are safe to print.
func FuzzLogNotes(f *testing.F) {
	f.Add("- jobrunid: \"1\"\n  humanurl: https://ci.example.com/view/gs/b/logs/job/12\n", 40)
	f.Add("humanurl: https://ci.example.com/view/gs/b/logs/$(job)/12\nhumanurl: https://h/view/gs/b/logs/j/3", 70)
	f.Fuzz(func(t *testing.T, log string, at int) {
		if at < 0 || at > len(log) || len(log) > 2000 {
			return
		}
		read := func(parts ...string) []string {
			var notes logNotes
			for _, part := range parts {
				_, _ = notes.Write([]byte(part))
			}
			notes.endLog()
			return notes.runs
		}
		whole, split := read(log), read(log[:at], log[at:])
		if !slices.Equal(whole, split) || strings.ContainsAny(strings.Join(whole, ""), " \n$`'\";&|()<>\\") {
			t.Errorf("read whole it names %q, and in two parts %q", whole, split)
		}
	})
}
