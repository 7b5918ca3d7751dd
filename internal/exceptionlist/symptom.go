package exceptionlist

import (
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/glob"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// symptom is one "::" part of a reason, with the message that came with it.
// A finding is excused when some entry covers each of its symptoms.
type symptom struct {
	reason  string
	message string
	// messageLost is set for a reason that no segment has.
	messageLost bool
}

// symptomsOf returns at least one symptom, so that nothing is excused for free.
func symptomsOf(f *result.Finding) []symptom {
	var symptoms []symptom
	seen, inSegment := map[symptom]bool{}, map[string]bool{}
	for _, segment := range f.Segments {
		for part := range strings.SplitSeq(segment.Reason, "::") {
			if s := (symptom{reason: part, message: segment.Message}); !seen[s] {
				seen[s], inSegment[part] = true, true
				symptoms = append(symptoms, s)
			}
		}
	}
	for _, part := range f.Reasons {
		switch {
		case len(f.Segments) == 0:
			symptoms = append(symptoms, symptom{reason: part, message: f.Message})
		case !inSegment[part]:
			symptoms = append(symptoms, symptom{reason: part, messageLost: true})
		}
	}
	if len(symptoms) == 0 {
		return []symptom{{message: f.Message}}
	}
	return symptoms
}

func (e *Entry) covers(s symptom) bool { return e.coversReason(s.reason) && e.coversMessage(s) }

func (e *Entry) coversReason(part string) bool {
	return len(e.Reasons) == 0 || glob.AnyMatches(e.Reasons, part)
}

func (e *Entry) coversMessage(s symptom) bool {
	return e.Message == nil || (!s.messageLost && e.Message.MatchString(s.message))
}

// leaves returns the symptoms that the entry does not cover.
func (e *Entry) leaves(symptoms []symptom) []symptom {
	return slices.DeleteFunc(slices.Clone(symptoms), e.covers)
}
