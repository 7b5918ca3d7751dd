package timeline

import (
	"cmp"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
)

// PodTrouble is one stretch of one kind of trouble in one pod.
type PodTrouble struct {
	sight.Period
	// Trouble and Pod are as they were last recorded.
	recording.Trouble
	*recording.Pod
}

// extendTroubles adds a pod's event to the troubles that it has had.
func extendTroubles(troubles []PodTrouble, e *recording.Event) []PodTrouble {
	pod, at := e.Pod, e.Time
	for i := range troubles {
		if troubles[i].Open {
			troubles[i].Open, troubles[i].To = false, at
		}
	}
	for _, now := range pod.Troubles {
		span := Span{From: sight.Earlier(cmp.Or(now.Since, at), at), To: sight.Earlier(cmp.Or(now.Until, at), at)}
		// It goes on with a stretch that reaches its beginning, or this event.
		same := func(old PodTrouble) bool {
			return old.UID == pod.UID && old.Kind == now.Kind && old.Container == now.Container && !old.To.Before(span.From)
		}
		i := slices.IndexFunc(troubles, same)
		if i < 0 {
			i, troubles = len(troubles), append(troubles, PodTrouble{})
		} else {
			span.From = sight.Earlier(span.From, troubles[i].From)
			// It takes in the later stretches of the same trouble.
			troubles = append(troubles[:i+1], slices.DeleteFunc(troubles[i+1:], same)...)
		}
		span.To = sight.Later(span.From, span.To)
		troubles[i] = PodTrouble{sight.Period{Span: span, Open: now.Until.IsZero() && e.Type != recording.Deleted}, now, pod}
	}
	return troubles
}

func podTroubles(m *sight.Map) []PodTrouble {
	byPod := map[string][]PodTrouble{}
	for i := range m.Pods {
		key := m.Pods[i].Pod.Namespace + "/" + m.Pods[i].Pod.Name
		byPod[key] = extendTroubles(byPod[key], &m.Pods[i])
	}
	var all []PodTrouble
	for _, troubles := range byPod {
		for _, trouble := range troubles {
			if trouble.Open {
				trouble.To = m.To
			}
			all = append(all, trouble)
		}
	}
	slices.SortFunc(all, func(a, b PodTrouble) int {
		return cmp.Or(a.From.Compare(b.From), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Container, b.Container), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.UID, b.UID))
	})
	return all
}
