package yamlfile

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"
)

// Value is a value in a file. A method that cannot read it as asked records a
// fault in that file and returns a zero result.
type Value struct {
	file *File
	node *yaml.Node
	// key names the value in messages, such as "timeLimit.default".
	key string
}

func (f *File) value(key string, node *yaml.Node) Value {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return Value{f, node, key}
}

// Position is where the value was typed: for an alias, at its anchor.
func (v Value) Position() Position { return Position{v.file.name, v.node.Line} }

// Faultf records a fault in the value. Pass what the file said through Quote.
func (v Value) Faultf(format string, args ...any) {
	if v.file.full() {
		return
	}
	message := fmt.Sprintf(format, args...)
	if v.key != "" {
		message = v.key + ": " + message
	}
	v.file.fault(v.node.Line, message)
}

// Hopeless reports whether the file has as many faults as are listed.
func (v Value) Hopeless() bool { return v.file.full() }

// List returns the items of a list. Any other value is a list of one, and no
// value is an empty list.
func (v Value) List() []Value {
	if v.Blank() || v.Hopeless() {
		return nil
	}
	nodes := v.node.Content
	if !v.IsList() {
		nodes = []*yaml.Node{v.node}
	}
	items := make([]Value, len(nodes))
	for i, node := range nodes {
		items[i] = v.file.value(v.key, node)
	}
	return items
}

// IsList reports whether the value was written as a list.
func (v Value) IsList() bool { return v.node.Kind == yaml.SequenceNode }

// Blank reports whether the key was given with nothing after it.
func (v Value) Blank() bool { return v.node.Kind == yaml.ScalarNode && v.node.Tag == "!!null" }

// tagged reports whether YAML took the start of the text for a tag, and dropped it.
func (v Value) tagged() bool {
	return v.node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(v.node.Tag, "!!")
}

func (v Value) describe() string {
	switch v.node.Kind {
	case yaml.SequenceNode:
		return "a list"
	case yaml.MappingNode:
		return `"key: value" pairs`
	default:
		return Quote(v.node.Value)
	}
}
