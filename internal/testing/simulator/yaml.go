package simulator

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"sigs.k8s.io/yaml"
)

// yamlWriter turns JSON into block YAML as oc prints it. The library would take a fifth of a seed's time for
// a stream, so it only quotes and folds each scalar, once. The map holds what it made of each.
type yamlWriter map[string]string

func (y yamlWriter) convert(json []byte) []byte {
	var out bytes.Buffer
	y.write(&out, jsontext.NewDecoder(bytes.NewBuffer(json)), "", "", "")
	return out.Bytes()
}

// write prints the next value. Its first line starts with lead if it is a scalar or empty, and else with opening.
// Further lines start with indent.
func (y yamlWriter) write(out *bytes.Buffer, in *jsontext.Decoder, lead, opening, indent string) {
	kind := in.PeekKind()
	if kind != '{' && kind != '[' {
		out.WriteString(lead + y.scalar(in, indent) + "\n")
		return
	}
	must(in.ReadToken())
	if in.PeekKind() == '}' || in.PeekKind() == ']' {
		out.WriteString(lead + kind.String() + must(in.ReadToken()).String() + "\n")
		return
	}
	// A list's dashes stand under its key.
	if kind == '[' {
		opening, indent = opening[:len(opening)-2], indent[2:]
	}
	for in.PeekKind() != '}' && in.PeekKind() != ']' {
		if kind == '[' {
			y.write(out, in, opening+"- ", opening+"- ", indent+"  ")
		} else {
			key := opening + y.scalar(in, indent) + ":"
			y.write(out, in, key+" ", key+"\n"+indent+"  ", indent+"  ")
		}
		opening = indent
	}
	must(in.ReadToken())
}

func (y yamlWriter) scalar(in *jsontext.Decoder, indent string) string {
	json := must(in.ReadValue())
	text, known := y[string(json)]
	if !known {
		text = strings.TrimSpace(string(must(yaml.JSONToYAML(json))))
		y[string(json)] = text
	}
	return strings.ReplaceAll(text, "\n  ", "\n"+indent)
}
