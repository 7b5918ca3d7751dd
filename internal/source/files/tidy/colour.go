package tidy

import (
	"bytes"
	"io"
	"regexp"

	"golang.org/x/text/transform"
)

const (
	escape = 0x1b
	// maxSequence bounds a control sequence, so that a stray escape eats nothing.
	maxSequence = 64
)

var sequence = regexp.MustCompile(`^\x1b(?:[\[(][ -?]*[@-~])?`)

// Uncoloured returns text without ANSI control sequences.
func Uncoloured(text io.Reader) io.Reader { return transform.NewReader(text, uncolourer{}) }

type uncolourer struct{ transform.NopResetter }

func (uncolourer) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		plain := src[read:]
		if plain[0] == escape {
			if len(plain) < maxSequence && !atEOF {
				return written, read, transform.ErrShortSrc
			}
			read += len(sequence.Find(plain[:min(len(plain), maxSequence)]))
			continue
		}
		if end := bytes.IndexByte(plain, escape); end >= 0 {
			plain = plain[:end]
		}
		n := copy(dst[written:], plain)
		written, read = written+n, read+n
		if n < len(plain) {
			return written, read, transform.ErrShortDst
		}
	}
	return written, read, nil
}
