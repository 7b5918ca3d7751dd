package apiclient

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// Kubernetes wraps a protobuf object in this prefix and a runtime.Unknown.
// client-go decodes that only whole, so the few fields on the way to each item
// are read here.
const protobufMagic = "k8s\x00"

const (
	unknownRaw   = 2 // runtime.Unknown.Raw
	listMetadata = 1
	listItem     = 2
	eventType    = 1 // metav1.WatchEvent
	eventObject  = 2
	extensionRaw = 1 // runtime.RawExtension.Raw
)

// maxObject is far above what etcd stores.
const maxObject = 16 << 20

var errProtobuf = fmt.Errorf("%w: malformed protobuf", ErrNotAPI)

func readProtobufList(r *bufio.Reader, each func(Raw) error) (meta metav1.ListMeta, err error) {
	if _, err := r.Discard(len(protobufMagic)); err != nil {
		return meta, err
	}
	var buf []byte
	for {
		number, size, err := readFieldHeader(r)
		if err != nil {
			return meta, unexpected(err)
		}
		if number == unknownRaw {
			return readListFields(&io.LimitedReader{R: r, N: int64(size)}, each)
		}
		buf, err = readSized(r, size, buf)
		if err != nil {
			return meta, err
		}
	}
}

func readListFields(list *io.LimitedReader, each func(Raw) error) (meta metav1.ListMeta, err error) {
	r := bufio.NewReader(list)
	var buf []byte
	for {
		number, size, err := readFieldHeader(r)
		if errors.Is(err, io.EOF) && list.N == 0 {
			return meta, nil
		}
		if err == nil {
			buf, err = readSized(r, size, buf)
		}
		if err != nil {
			return meta, unexpected(err)
		}
		switch number {
		case listMetadata:
			err = meta.Unmarshal(buf)
		case listItem:
			err = each(Raw{buf, true})
		default:
			continue // A field of a later API server.
		}
		if err != nil {
			return meta, unexpected(err)
		}
	}
}

// readFieldHeader reads up to the content of a length-delimited field, which
// all of the envelope's fields are.
func readFieldHeader(r *bufio.Reader) (protowire.Number, uint64, error) {
	tag, err := binary.ReadUvarint(r)
	if err != nil {
		return 0, 0, err
	}
	size, err := binary.ReadUvarint(r)
	if err != nil {
		return 0, 0, unexpected(err)
	}
	number, kind := protowire.DecodeTag(tag)
	if kind != protowire.BytesType || size > 1<<40 {
		return 0, 0, errProtobuf
	}
	return number, size, nil
}

func readSized(r io.Reader, size uint64, buf []byte) ([]byte, error) {
	if size > maxObject {
		return buf, errProtobuf
	}
	buf = slices.Grow(buf[:0], int(size))[:size]
	_, err := io.ReadFull(r, buf)
	return buf, unexpected(err)
}

// unexpected keeps a cut-off answer from passing for an orderly end.
func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (w *Watch) nextFrame() (watch.EventType, Raw, error) {
	var size [4]byte
	_, err := io.ReadFull(w.reader, size[:])
	if err == nil {
		w.frame, err = readSized(w.reader, uint64(binary.BigEndian.Uint32(size[:])), w.frame)
	}
	if err != nil {
		return "", Raw{}, err
	}
	wrapped, ok := bytes.CutPrefix(field(field(w.frame, eventObject), extensionRaw), []byte(protobufMagic))
	if !ok {
		return "", Raw{}, errProtobuf
	}
	return watch.EventType(field(w.frame, eventType)), Raw{field(wrapped, unknownRaw), true}, nil
}

// field returns the content of a length-delimited field, or nil.
func field(message []byte, want protowire.Number) []byte {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil
		}
		if number == want && kind == protowire.BytesType {
			return content(message)
		}
		message = message[size:]
	}
	return nil
}

// content strips the tag and length from a well-formed length-delimited field.
func content(field []byte) []byte {
	_, _, tagSize := protowire.ConsumeTag(field)
	value, _ := protowire.ConsumeBytes(field[tagSize:])
	return value
}
