package exceptionlist

// Sealed is what the public exceptions.List is made of. Converting one to the
// other gives this module the entries without making them public.
type Sealed struct{ entries List }

// Seal wraps the list.
func Seal(entries List) *Sealed { return &Sealed{entries} }

// Entries returns the list, which the caller must not change.
func (s *Sealed) Entries() List { return s.entries }
