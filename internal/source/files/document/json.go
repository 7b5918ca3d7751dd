package document

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

var newline = []byte("\n")

// jsonReader walks a sequence of JSON values.
type jsonReader struct {
	Visitor
	decoder *jsontext.Decoder
	input   io.Reader
	// bytes and newlines count what the decoder has been given, and visited is where the last part ended.
	bytes, visited int64
	newlines       int
	// failure is the input's own or a visitor's, which the decoder would reword.
	failure error
	// back is how many lines ago the part that a visitor refused began.
	back   int
	isList bool
}

func readJSON(input io.Reader, v Visitor) (line int, err error) {
	j := &jsonReader{Visitor: v, input: input}
	j.decoder = jsontext.NewDecoder(j, source.Lenient)
	for err == nil {
		err = j.value()
	}
	syntax, broken := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return j.newlines + 1, ErrCutOff
	case j.failure != nil && errors.Is(err, j.failure):
		return j.line() - j.back, j.failure
	case errors.Is(err, io.EOF):
		return 0, nil
	case broken:
		unread := j.decoder.UnreadBuffer()
		ahead := min(max(syntax.ByteOffset-j.decoder.InputOffset(), 0), int64(len(unread)))
		return j.line() + bytes.Count(unread[:ahead], newline), invalid("JSON", syntax.Err.Error())
	}
	return j.line(), errors.New("there is text outside any object; remove it")
}

// Read feeds the decoder, which asks for more only to finish a value.
func (j *jsonReader) Read(p []byte) (n int, err error) {
	err = errTooLarge
	if j.bytes-j.visited <= maxPart {
		n, err = j.input.Read(p)
	}
	j.bytes += int64(n)
	j.newlines += bytes.Count(p[:n], newline)
	if err != nil && !errors.Is(err, io.EOF) {
		j.failure = err
	}
	return n, err
}

func (j *jsonReader) line() int {
	return 1 + j.newlines - bytes.Count(j.decoder.UnreadBuffer(), newline)
}

func (j *jsonReader) value() error {
	j.isList = false
	if j.decoder.PeekKind() == '[' {
		return j.UnmarshalJSONFrom(j.decoder)
	}
	doc := struct {
		Items json.UnmarshalerFrom `json:"items"`
		Rest  jsontext.Value       `json:",embed"`
	}{j, jsontext.Value("{}")}
	isNull := j.decoder.PeekKind() == 'n'
	blank, _, _ := bytes.Cut(j.decoder.UnreadBuffer(), []byte("{"))
	start := j.line() + bytes.Count(blank, newline)
	if err := json.UnmarshalDecode(j.decoder, &doc); err != nil || isNull {
		return err
	}
	j.visited = j.decoder.InputOffset()
	switch {
	case !j.isList && doc.Items != nil:
		if j.failure = j.Document(doc.Rest); j.failure != nil {
			j.back = j.line() - start
		}
	case j.List != nil:
		j.failure = j.List(doc.Rest)
	}
	return j.failure
}

// UnmarshalJSONFrom visits the items of a list.
func (j *jsonReader) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	j.isList = true
	if d.PeekKind() != '[' {
		return d.SkipValue()
	}
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != ']' {
		var item jsontext.Value
		if item, err = d.ReadValue(); err == nil {
			j.visited, err = j.decoder.InputOffset(), j.Item(item)
			if err != nil {
				j.failure, j.back = err, bytes.Count(item, newline)
			}
		}
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}
