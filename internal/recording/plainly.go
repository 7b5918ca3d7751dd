package recording

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const maxQuoted = 200

// Plainly words a decoder's error in the file's terms instead of Go's.
func Plainly(err error) string {
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.GoType != nil {
		key := strings.ReplaceAll(strings.TrimPrefix(string(wrong.JSONPointer), "/"), "/", ".")
		if key == "" {
			return "the line is not a JSON object"
		}
		found := string(wrong.JSONValue)
		if date, ok := errors.AsType[*time.ParseError](err); ok {
			found = `"` + date.Value + `"`
		}
		if found != "" {
			found = " is " + text.Line(text.Clean(found, maxQuoted), maxQuoted) + ", but"
		}
		return fmt.Sprintf(`"%s"%s must be %s`, text.Line(key, maxQuoted), found, wanted(wrong.GoType))
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return "the line is cut short"
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && syntax.Err != nil {
		return fmt.Sprintf("not JSON at column %d: %s", syntax.ByteOffset+1, text.Line(syntax.Err.Error(), maxQuoted))
	}
	return text.Line(err.Error(), maxQuoted)
}

// isDate also holds for the types that embed a time, as the API's do.
func isDate(t reflect.Type) bool {
	type date interface{ UTC() time.Time }
	return t.Implements(reflect.TypeFor[date]())
}

func wanted(t reflect.Type) string {
	if isDate(t) {
		return "a date and time with its zone, like 2026-03-02T10:00:20Z"
	}
	switch t.Kind() {
	case reflect.String:
		return "text in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map, reflect.Pointer:
		return "an object"
	default:
		return "a whole number"
	}
}
