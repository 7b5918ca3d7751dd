package apiclient

import (
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Fields selects parts of a protobuf message. It is indexed by field number.
type Fields []*Field

// Field selects all or part of a field.
type Field struct {
	// Within, if set, selects parts of the field's own message.
	Within Fields
	// Keys, if set, keeps only the entries whose first field begins with one of
	// them. That is a map entry's key, and a condition's type.
	Keys []string
}

// Whole selects all of a field.
var Whole = &Field{}

// Keep appends to out the selected fields of the message, so that decoding
// spends nothing on the others.
func (f Fields) Keep(out, message []byte) ([]byte, error) {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil, errProtobuf
		}
		whole := message[:size]
		message = message[size:]
		if int(number) >= len(f) || f[number] == nil {
			continue
		}
		selected := f[number]
		if kind == protowire.BytesType && !selected.wants(content(whole)) {
			continue
		}
		if kind != protowire.BytesType || selected.Within == nil {
			out = append(out, whole...)
			continue
		}
		out = protowire.AppendTag(out, number, kind)
		start := len(out)
		var err error
		out, err = selected.Within.Keep(out, content(whole))
		if err != nil {
			return nil, err
		}
		var length [binary.MaxVarintLen64]byte
		out = slices.Insert(out, start, protowire.AppendVarint(length[:0], uint64(len(out)-start))...)
	}
	return out, nil
}

func (f *Field) wants(entry []byte) bool {
	if f.Keys == nil {
		return true
	}
	key := field(entry, 1)
	return slices.ContainsFunc(f.Keys, func(prefix string) bool {
		return len(key) >= len(prefix) && string(key[:len(prefix)]) == prefix
	})
}
