package exceptionlist

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/glob"
)

// Key is one of the keys that say which findings an entry excuses.
type Key struct {
	Name string
	// Includes reports whether a allows all that b does. Where that is hard to tell,
	// as for two expressions, it says no.
	Includes func(a, b *Entry) bool
	// Value is the key's value in an entry, or its default. It is "" if there is none.
	Value func(e *Entry) string
}

// Keys has them all but the rule and the operator, with those that are quickest to compare first.
var Keys = []Key{
	{
		"message",
		func(a, b *Entry) bool { return a.Message == nil || a.messagePattern() == b.messagePattern() },
		(*Entry).messagePattern,
	},
	{
		"maxDuration",
		func(a, b *Entry) bool { return limitIncludes(a.MaxDuration, b.MaxDuration) },
		func(e *Entry) string { return limitText(e.MaxDuration) },
	},
	{
		totalField,
		func(a, b *Entry) bool { return limitIncludes(a.TotalLimit(), b.TotalLimit()) },
		func(e *Entry) string { return limitText(e.TotalLimit()) },
	},
	{
		"expires",
		func(a, b *Entry) bool {
			return a.Expires.IsZero() || (!b.Expires.IsZero() && !b.Expires.After(a.Expires))
		},
		func(e *Entry) string { return e.Written().Expires },
	},
	{
		"persistent",
		func(a, b *Entry) bool { return a.Persistent || !b.Persistent },
		func(e *Entry) string { return strconv.FormatBool(e.Persistent) },
	},
	{
		"during",
		func(a, b *Entry) bool { return a.During == "" || a.During == b.During },
		func(e *Entry) string { return string(e.During) },
	},
	{
		"releases",
		func(a, b *Entry) bool { return includesAll(a.Releases, b.Releases, Releases.includes) },
		func(e *Entry) string { return e.Releases.String() },
	},
	namesKey("topologies", func(e *Entry) []string { return e.Topologies }),
	namesKey("platforms", func(e *Entry) []string { return e.Platforms }),
	namesKey("architectures", func(e *Entry) []string { return e.Architectures }),
	{
		"reasons",
		func(a, b *Entry) bool { return includesAll(a.globs(), b.globs(), anyIncludes) },
		func(e *Entry) string { return reasonsText(e.Reasons) },
	},
}

func namesKey(name string, of func(*Entry) []string) Key {
	return Key{
		name,
		func(a, b *Entry) bool { return includesAll(of(a), of(b), slices.Contains) },
		func(e *Entry) string { return strings.Join(of(e), " or ") },
	}
}

// includes reports whether e excuses all that other does, given the same rule and operator.
func (e *Entry) includes(other *Entry) bool {
	for i := range Keys {
		if !Keys[i].Includes(e, other) {
			return false
		}
	}
	return true
}

func (e *Entry) messagePattern() string {
	if e.Message == nil {
		return ""
	}
	return e.Message.String()
}

// globs is the entry's reasons. One that lists none takes any.
func (e *Entry) globs() []glob.Glob {
	if len(e.Reasons) == 0 {
		return []glob.Glob{"*"}
	}
	return e.Reasons
}

// longest is the longest finding that the entry excuses, or zero for no limit.
func (e *Entry) longest() time.Duration {
	return min(cmp.Or(e.MaxDuration, e.MaxTotal), cmp.Or(e.MaxTotal, e.MaxDuration))
}

func limitIncludes(wide, narrow time.Duration) bool {
	return wide == 0 || (narrow != 0 && narrow <= wide)
}

// includesAll compares two bounds, of which an empty one allows anything.
func includesAll[S ~[]T, T any](wide, narrow S, includes func(S, T) bool) bool {
	if len(wide) == 0 {
		return true
	}
	return len(narrow) > 0 && !slices.ContainsFunc(narrow, func(item T) bool { return !includes(wide, item) })
}

func anyIncludes(globs []glob.Glob, other glob.Glob) bool {
	return slices.ContainsFunc(globs, func(g glob.Glob) bool { return g.Includes(other) })
}
