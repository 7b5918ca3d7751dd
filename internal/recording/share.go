package recording

import "slices"

// ShareWith makes a new state hold what is unchanged from the one before it,
// instead of a copy. A flapping operator has many thousands of states, which
// differ in one condition. before may be nil.
func (o *Operator) ShareWith(before *Operator) {
	if before == nil {
		return
	}
	share(&o.Meta, before.Meta)
	share(&o.Available, before.Available)
	share(&o.Progressing, before.Progressing)
	share(&o.Degraded, before.Degraded)
	shareList(&o.Conditions, before.Conditions)
	shareList(&o.Versions, before.Versions)
	shareList(&o.Namespaces, before.Namespaces)
}

func share[T comparable](value *T, before T) {
	if *value == before {
		*value = before
	}
}

func shareList[T comparable](list *[]T, before []T) {
	if len(before) > 0 && slices.Equal(*list, before) {
		*list = before
	}
}
