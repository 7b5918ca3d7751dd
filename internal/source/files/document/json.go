package document

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

var newline = []byte("\n")

// jsonReader walks a sequence of JSON values.
type jsonReader struct {
	Visitor
	decoder *jsontext.Decoder

	input io.Reader
	// bytes and newlines count what the decoder has been given.
	bytes    int64
	newlines int
	// inputErr is the input's own failure, which the decoder would reword.
	inputErr error

	document []byte
	// back is how many lines ago the part that a visitor refused began.
	back int
}

func readJSON(input io.Reader, v Visitor) (line int, err error) {
	j := &jsonReader{Visitor: v, input: input}
	j.decoder = jsontext.NewDecoder(j, source.Lenient)
	for err == nil {
		err = j.value()
	}
	var syntax *jsontext.SyntacticError
	line = j.line()
	switch {
	case j.inputErr != nil && errors.Is(err, j.inputErr) && !errors.Is(err, io.ErrUnexpectedEOF):
		return line, j.inputErr
	case errors.Is(err, io.ErrUnexpectedEOF):
		return j.newlines + 1, ErrCutOff
	case errors.Is(err, io.EOF):
		return 0, nil
	case errors.As(err, &syntax):
		unread := j.decoder.UnreadBuffer()
		ahead := min(max(syntax.ByteOffset-j.decoder.InputOffset(), 0), int64(len(unread)))
		return line + bytes.Count(unread[:ahead], newline), invalid("JSON", syntax.Err.Error())
	}
	return line - j.back, err
}

// Read feeds the decoder, which asks for more only to finish a value.
func (j *jsonReader) Read(p []byte) (int, error) {
	if j.bytes-j.decoder.InputOffset() > maxPart {
		j.inputErr = errTooLarge
		return 0, errTooLarge
	}
	n, err := j.input.Read(p)
	j.bytes += int64(n)
	j.newlines += bytes.Count(p[:n], newline)
	if err != nil && !errors.Is(err, io.EOF) {
		j.inputErr = err
	}
	return n, err
}

func (j *jsonReader) line() int {
	return 1 + j.newlines - bytes.Count(j.decoder.UnreadBuffer(), newline)
}

func (j *jsonReader) value() error {
	switch j.decoder.PeekKind() {
	case '{':
		return j.object()
	case '[':
		return j.items()
	default:
		return j.null()
	}
}

// null reads the one scalar that may stand outside any object.
func (j *jsonReader) null() error {
	value, err := j.decoder.ReadValue()
	if err == nil && value.Kind() != 'n' {
		return errors.New("there is text outside any object; remove it")
	}
	return err
}

func (j *jsonReader) object() error {
	if _, err := j.decoder.ReadToken(); err != nil {
		return err
	}
	start, isList := j.line(), false
	j.document = append(j.document[:0], '{')
	for j.decoder.PeekKind() != '}' {
		name, err := j.decoder.ReadValue()
		if err != nil {
			return err
		}
		if string(name) == `"items"` {
			isList, err = true, j.items()
		} else {
			err = j.member(name)
		}
		if err != nil {
			return err
		}
	}
	if _, err := j.decoder.ReadToken(); err != nil {
		return err
	}
	err := j.Document(append(bytes.TrimSuffix(j.document, []byte(",")), '}'), isList)
	if err != nil && !isList {
		j.back = j.line() - start
	}
	return err
}

func (j *jsonReader) member(name jsontext.Value) error {
	j.document = append(append(j.document, name...), ':')
	value, err := j.decoder.ReadValue()
	j.document = append(append(j.document, value...), ',')
	if len(j.document) > maxPart {
		return errTooLarge
	}
	return err
}

func (j *jsonReader) items() error {
	if j.decoder.PeekKind() != '[' {
		_, err := j.decoder.ReadValue()
		return err
	}
	if _, err := j.decoder.ReadToken(); err != nil {
		return err
	}
	for j.decoder.PeekKind() != ']' {
		item, err := j.decoder.ReadValue()
		if err != nil {
			return err
		}
		if err := j.Item(item); err != nil {
			j.back = bytes.Count(item, newline)
			return err
		}
	}
	_, err := j.decoder.ReadToken()
	return err
}
