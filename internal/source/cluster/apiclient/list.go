package apiclient

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const pageSize = "500"

// ErrNotAPI is returned for an answer that no Kubernetes API server would give.
var ErrNotAPI = errors.New("the answer is not a Kubernetes API server's")

// List calls each for every object and returns the list's resourceVersion. It
// reads the newest state, or with at set, the state at exactly that revision.
func (c *Client) List(ctx context.Context, r Resource, at uint64, each func(Raw) error) (uint64, error) {
	params := []string{"limit", pageSize}
	if r.Cached {
		params = []string{"resourceVersion", "0"}
	}
	if at != 0 {
		params = append(params, "resourceVersion", strconv.FormatUint(at, 10), "resourceVersionMatch", "Exact")
	}
	for {
		page, err := c.page(ctx, r, params, each)
		if err != nil {
			return 0, err
		}
		if page.Continue != "" {
			params = []string{"limit", pageSize, "continue", page.Continue}
			continue
		}
		revision, err := strconv.ParseUint(page.ResourceVersion, 10, 64)
		if err != nil {
			return 0, fmt.Errorf("%w: the list has no numeric resourceVersion", ErrNotAPI)
		}
		return revision, nil
	}
}

func (c *Client) page(ctx context.Context, r Resource, params []string, each func(Raw) error) (metav1.ListMeta, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	body, err := c.get(ctx, r, false, params...)
	if err != nil {
		return metav1.ListMeta{}, err
	}
	defer body.Close()
	buffered := bufio.NewReader(body)
	if start, _ := buffered.Peek(len(protobufMagic)); string(start) == protobufMagic {
		return readProtobufList(buffered, each)
	}
	return readJSONList(buffered, each)
}

func newJSONDecoder(r io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(r, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

func readJSONList(r io.Reader, each func(Raw) error) (meta metav1.ListMeta, err error) {
	d := newJSONDecoder(r)
	if token, err := d.ReadToken(); token.Kind() != '{' {
		var syntax *jsontext.SyntacticError
		if err == nil || errors.As(err, &syntax) {
			err = ErrNotAPI
		}
		return meta, err
	}
	for {
		key, err := d.ReadToken()
		if err != nil || key.Kind() == '}' {
			return meta, err
		}
		name := key.String()
		switch {
		case name == "metadata":
			err = json.UnmarshalDecode(d, &meta)
		case name == "items" && d.PeekKind() == '[':
			err = readJSONItems(d, each)
		default:
			err = d.SkipValue()
		}
		if err != nil {
			return meta, err
		}
	}
}

func readJSONItems(d *jsontext.Decoder, each func(Raw) error) error {
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	for d.PeekKind() != ']' {
		item, err := d.ReadValue()
		if err != nil {
			return err
		}
		if err := each(Raw{Data: item}); err != nil {
			return err
		}
	}
	_, err := d.ReadToken()
	return err
}
