package vocabulary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const longestName = 80

// Unknown is the error for a word that is none of names. It offers the nearest
// name, or else all of them.
func Unknown(kind, s string, names []string) error {
	fix := "use one of " + strings.Join(names, ", ")
	if name := Nearest(s, names); name != "" {
		fix = fmt.Sprintf("did you mean %q?", name)
	}
	return fmt.Errorf(`unknown %s "%s": %s`, kind, text.Line(s, longestName), fix)
}

// Nearest returns the name that s most likely misspells, or "" if none is close.
func Nearest(s string, names []string) string {
	if len(s) > longestName {
		return ""
	}
	s = fold(s)
	nearest, least := "", 0
	for _, name := range names {
		folded := fold(name)
		distance := levenshtein.ComputeDistance(s, folded)
		// Two swapped letters count as two edits.
		allowed := min(max(2, len(folded)/3), len(folded)/2)
		cutShort := len(s) >= 3 && strings.HasPrefix(folded, s)
		swapped := distance == 2 && sameLetters(s, folded) // A short name allows only one edit.
		if (distance <= allowed || cutShort || swapped) && (nearest == "" || distance < least) {
			nearest, least = name, distance
		}
	}
	return nearest
}

// NearMiss returns the name that s is a slip of the fingers away from, or "". Unlike
// Nearest it is sure enough to be an error, and it is "" if s is one of the names.
func NearMiss(s string, names []string) string {
	if slices.Contains(names, s) {
		return ""
	}
	name := Nearest(s, names)
	if name == "" || levenshtein.ComputeDistance(fold(s), fold(name)) > 2 {
		return ""
	}
	return name
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}
