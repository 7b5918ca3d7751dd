package tidy

import (
	"bytes"
	"io"

	"golang.org/x/text/transform"
)

const (
	escape = 0x1b
	// maxSequence bounds a control sequence, so that a stray escape eats nothing.
	maxSequence = 64
)

// Uncoloured returns text without ANSI control sequences.
func Uncoloured(text io.Reader) io.Reader { return transform.NewReader(text, uncolourer{}) }

type uncolourer struct{ transform.NopResetter }

func (uncolourer) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		plain := src[read:]
		if plain[0] == escape {
			length, whole := sequence(plain)
			if !whole && !atEOF {
				return written, read, transform.ErrShortSrc
			}
			read += length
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

// sequence measures the control sequence that s starts with.
func sequence(s []byte) (length int, whole bool) {
	for i := 1; i < len(s); i++ {
		c := s[i]
		if i == 1 && (c == '[' || c == '(') {
			continue
		}
		switch {
		case i == 1 || i > maxSequence || c < ' ' || c > '~':
			return 1, true
		case c >= '@':
			return i + 1, true
		}
	}
	return len(s), false
}
