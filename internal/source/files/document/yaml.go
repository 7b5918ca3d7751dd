package document

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"sigs.k8s.io/yaml"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/tidy"
	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

const (
	// maxNodes bounds the keys and values of a part.
	maxNodes = 750_000
	// A file's aliases may repeat aliasBytes, and aliasRatio times its text on top.
	aliasBytes = 1 << 20
	aliasRatio = 10
)

var (
	separator = regexp.MustCompile(`^(?:---|\.\.\.)\s*(?:#.*)?$`)
	yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
)

// part is a run of lines that parses by itself.
type part struct {
	text []byte
	// line is the number of its first line, or 0 while it is empty.
	line int
	kind string
}

func (p *part) add(line []byte, number int) {
	if p.line == 0 {
		p.line = number
	}
	p.text = append(append(p.text, line...), '\n')
}

// yamlReader cuts a file into documents, and a list into items, going by
// indentation. The YAML library would hold a whole list, at 30 times its size.
type yamlReader struct {
	Visitor
	document, item part
	// keys are the document's top-level keys. One that comes again starts the
	// next document, as when the output of several commands is joined.
	keys map[string]bool
	// inItems is set where a list's items may follow, and indent is theirs.
	inItems bool
	indent  int
	// blame is the line of the error.
	blame int
	// aliasRoom is how many more bytes aliases may repeat.
	aliasRoom int
}

// readYAML goes by lines, since the YAML library holds a whole document in memory
// and a list can be huge. With an error it returns the line to blame.
func readYAML(input io.Reader, v Visitor) (line int, err error) {
	y := yamlReader{Visitor: v, keys: map[string]bool{}, inItems: true, aliasRoom: aliasBytes}
	lines := tidy.NewLines(input)
	for lines.Scan() {
		if err := y.take(lines.Bytes(), lines.Number); err != nil {
			return y.blame, err
		}
		if len(y.item.text) > maxPart || len(y.document.text) > maxPart {
			return lines.Number, errTooLarge
		}
	}
	line, err = lines.Number, lines.Err()
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return line + 1, errTooLarge
	case errors.Is(err, io.ErrUnexpectedEOF):
		return line, ErrCutOff
	case err != nil:
		return line, err
	case len(y.keys) > 0 && v.Unfinished != nil && v.Unfinished(y.document.text, !lines.Torn):
		return line, ErrCutOff
	}
	err = y.endDocument()
	if errors.Is(err, ErrCutOff) {
		return line, err
	}
	return y.blame, err
}

// take tells by a line's indentation where a list's item or a document ends, so
// that each item is parsed alone and then dropped.
func (y *yamlReader) take(line []byte, number int) (err error) {
	content := bytes.TrimLeft(line, " ")
	indent := len(line) - len(content)
	if len(bytes.TrimSpace(content)) == 0 || content[0] == '#' {
		y.keep(line, number)
		return nil
	}
	inItem := y.item.line != 0
	switch {
	case indent == 0 && separator.Match(line):
		return y.endDocument()
	case y.inItems && (!inItem || indent == y.indent) && startsItem(content):
		err = y.parse(&y.item)
		y.indent, y.item.line = indent, number
		y.item.kind = kindIn(bytes.TrimPrefix(content, []byte("- ")))
	case indent == 0:
		err = y.topLevel(line)
	case !inItem:
		y.inItems = false
	case indent == y.indent+2 && y.item.kind == "":
		y.item.kind = kindIn(content)
	}
	y.keep(line, number)
	return err
}

func startsItem(content []byte) bool {
	return bytes.HasPrefix(content, []byte("- ")) || string(content) == "-"
}

// keep adds a line to the open item, or else to the document.
func (y *yamlReader) keep(line []byte, number int) {
	if y.item.line != 0 {
		y.item.add(line, number)
		line = nil // The document keeps the count of lines.
	}
	y.document.add(line, number)
}

func (y *yamlReader) topLevel(line []byte) error {
	key, value, isKey := bytes.Cut(line, []byte(":"))
	err := y.parse(&y.item)
	isKey = isKey && line[0] != '-'
	if err == nil && isKey && y.keys[string(key)] {
		err = y.endDocument()
	}
	y.keys[string(key)] = isKey
	y.inItems = string(key) == "items" && len(bytes.TrimSpace(value)) == 0
	if kind := kindIn(line); kind != "" {
		y.document.kind = kind
	}
	return err
}

func kindIn(content []byte) string {
	kind, ok := bytes.CutPrefix(content, []byte("kind: "))
	if !ok {
		return ""
	}
	kind, _, _ = bytes.Cut(kind, []byte("#"))
	return string(bytes.Trim(kind, " \t\"'"))
}

func (y *yamlReader) endDocument() error {
	clear(y.keys)
	y.inItems = true
	if err := y.parse(&y.item); err != nil {
		return err
	}
	return y.parse(&y.document)
}

// parse visits p, and empties it.
func (y *yamlReader) parse(p *part) error {
	whole := *p
	*p = part{text: p.text[:0]}
	if whole.line == 0 || whole.kind != "" && y.Skips != nil && y.Skips(whole.kind) {
		return nil
	}
	y.blame = whole.line
	if err := y.checkSize(whole.text); err != nil {
		return err
	}
	converted, err := yaml.YAMLToJSON(whole.text)
	if err != nil {
		return y.refusal(err)
	}
	_, err = readJSON(bytes.NewReader(converted), y.Visitor)
	return err
}

// checkSize refuses a part that would take far more memory than its text does.
func (y *yamlReader) checkSize(text []byte) error {
	if yamlfile.CountNodes(text) > maxNodes {
		return fmt.Errorf("one object is over the limit of %d keys and values, which no real one comes near", maxNodes)
	}
	y.aliasRoom = min(y.aliasRoom+aliasRatio*len(text), maxPart)
	repeated, line, err := yamlfile.AliasBytes(text, y.aliasRoom)
	if errors.Is(err, yamlfile.ErrAliases) {
		y.blame += line - 1
		return fmt.Errorf("%w of %d MB and %d times the text, or %d MB in one object; "+
			"save the file with no aliases, as oc does",
			err, aliasBytes>>20, aliasRatio, maxPart>>20)
	}
	if err != nil {
		return y.refusal(err)
	}
	y.aliasRoom -= repeated
	return nil
}

// refusal words the library's error, and blames the line that it names.
func (y *yamlReader) refusal(err error) error {
	parts := yamlError.FindStringSubmatch(err.Error())
	if line, err := strconv.Atoi(parts[1]); err == nil {
		y.blame += line - 1
	}
	return invalid("YAML", parts[2])
}
