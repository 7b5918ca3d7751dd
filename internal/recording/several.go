package recording

import "fmt"

// SeveralRunsError is for two inputs that cannot be of one run, and so make no one recording.
type SeveralRunsError struct {
	First, Second string
	// What the two are, such as "from different clusters".
	What string
}

func (e *SeveralRunsError) Error() string {
	return fmt.Sprintf("%s and %s are %s; check each run on its own, or sum them up with `upgrade-monitor trend`",
		e.First, e.Second, e.What)
}

// SeveralRuns returns a SeveralRunsError.
func SeveralRuns(first, second, what string) error { return &SeveralRunsError{first, second, what} }
