package files

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/tidy"
)

// headSize is how much of a file is looked at to tell its format.
const headSize = 64 << 10

// content is a file as UTF-8 text with no colour codes. It can be read once,
// either as lines or as a document.
type content struct {
	lines *bufio.Reader
	// start is the start of the lines, and head that of the document. Both may
	// stop in mid-line.
	start, head []byte
	format      format
	layout      tidy.Layout
	// weight is that of all that was read from the outermost file.
	weight recording.Weight
}

func (c *content) reset(f file, raw io.Reader) {
	if c.lines == nil {
		c.lines = bufio.NewReaderSize(nil, headSize)
	}
	c.lines.Reset(tidy.Uncoloured(transform.NewReader(raw, unicode.BOMOverride(transform.Nop))))
	// An error comes again when the format reads that far, and the format knows the line.
	start, _ := c.lines.Peek(headSize)
	c.start = append(c.start[:0], start...)
	c.layout = tidy.Survey(c.start)
	c.head, _ = io.ReadAll(c.layout.Document(bufio.NewReader(bytes.NewReader(c.start)))) // Memory never fails.
	c.format = formatOf(f, c)
}

// document is the text less what surrounds its JSON or YAML.
func (c *content) document() io.Reader { return c.layout.Document(c.lines) }

func (c *content) isBlank() bool { return len(bytes.TrimSpace(c.start)) == 0 }
