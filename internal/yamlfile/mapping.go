package yamlfile

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
)

// Pair is a key and its value.
type Pair struct{ Key, Value Value }

// Pairs returns the pairs of a mapping, then those that it merges in with "<<"
// and does not override. No value is an empty mapping.
func (v Value) Pairs() []Pair {
	if v.Blank() || v.Hopeless() {
		return nil
	}
	if v.node.Kind != yaml.MappingNode {
		v.Faultf(`found %s: write "key: value" pairs here`, v.describe())
		return nil
	}
	var pairs, merged []Pair
	lines := map[string]int{}
	for nodes := range slices.Chunk(v.node.Content, 2) {
		if v.Hopeless() {
			return nil
		}
		key := v.file.value(v.key, nodes[0])
		if key.node.Tag == "!!merge" {
			for _, source := range v.file.value(v.key, nodes[1]).List() {
				merged = append(merged, source.Pairs()...)
			}
			continue
		}
		name, ok := key.Text()
		if !ok {
			continue
		}
		if line, twice := lines[name]; twice {
			key.Faultf(`key %s is already set on line %d: remove one, or start a new list item with "- "`, Quote(name), line)
			continue
		}
		lines[name] = key.node.Line
		pairs = append(pairs, Pair{key, v.file.value(v.path(name), nodes[1])})
	}
	for _, pair := range merged {
		if _, overridden := lines[pair.Key.node.Value]; !overridden {
			lines[pair.Key.node.Value] = pair.Key.node.Line
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

func (v Value) path(key string) string {
	if v.key == "" {
		return excerpt(key)
	}
	return v.key + "." + excerpt(key)
}

// Fields gives the reader of each key that a mapping may have.
type Fields map[string]func(Value)

// Read hands each value of a mapping to its key's reader, and faults other keys.
// It returns the keys given. A misspelt key counts as the one that was meant,
// so that one slip is not also reported as a missing key. If v is no mapping,
// or its file is Hopeless, the result is nil.
func (f Fields) Read(v Value) (given map[string]bool) {
	if v.Hopeless() {
		return nil
	}
	keys := slices.Sorted(maps.Keys(f))
	if !v.Blank() && v.node.Kind != yaml.MappingNode {
		v.Faultf(`found %s: write "key: value" pairs here, with a space after the colon; the keys are %s`,
			v.describe(), strings.Join(keys, ", "))
		return nil
	}
	given = map[string]bool{}
	for _, pair := range v.Pairs() {
		if v.Hopeless() {
			return nil
		}
		key := pair.Key.node.Value
		if read, known := f[key]; known {
			given[key] = true
			read(pair.Value)
			continue
		}
		pair.Key.Faultf("%v", vocabulary.Unknown("key", key, keys))
		if meant := vocabulary.Nearest(key, keys); meant != "" {
			given[meant] = true
		}
	}
	return given
}

// Unnamed returns v without the keys that led to it, for shorter messages.
func (v Value) Unnamed() Value { return Value{file: v.file, node: v.node} }
