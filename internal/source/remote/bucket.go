package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"
)

const (
	googleStorage = "https://storage.googleapis.com"
	objectFields  = "name,size,generation,updated,contentEncoding,crc32c"
	// maxListed bounds a listing, far above the few thousand files of a run.
	maxListed = 200_000
	// maxAnswer bounds what is read into memory: a page of a listing, or a small object.
	maxAnswer = 16 << 20
)

// bucket is read through Google Cloud Storage's JSON API, with no login.
type bucket struct {
	client *Client
	// api is the URL of its objects.
	api  string
	name string
}

// object is as the API describes it. Size and CRC32C are of the bytes as stored.
type object struct {
	Name       string    `json:"name"`
	Size       int64     `json:"size,string"`
	Generation string    `json:"generation"`
	Updated    time.Time `json:"updated"`
	Encoding   string    `json:"contentEncoding"`
	CRC32C     []byte    `json:"crc32c"`
}

// page is one of a listing's.
type page struct {
	Objects []object `json:"items"`
	Folders []string `json:"prefixes"`
	Next    string   `json:"nextPageToken"`
}

// bucket reads STORAGE_EMULATOR_HOST as Google's own clients do: a URL, or a host that speaks plain HTTP.
func (c *Client) bucket(name string) (bucket, error) {
	endpoint := cmp.Or(os.Getenv("STORAGE_EMULATOR_HOST"), googleStorage)
	if !IsURL(endpoint) {
		endpoint = "http://" + endpoint
	}
	u, err := url.Parse(endpoint)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return bucket{}, errors.New("STORAGE_EMULATOR_HOST is neither HOST:PORT nor an http URL; correct or unset it")
	}
	return bucket{c, u.Scheme + "://" + u.Host + "/storage/v1/b/" + name + "/o", name}, nil
}

func (b bucket) request(name string, query url.Values) request {
	return request{url: b.api + "/" + url.PathEscape(name) + "?" + query.Encode(), name: b.show(name)}
}

func (b bucket) show(name string) string { return "gs://" + b.name + "/" + name }

// list visits what is under a folder, or with shallow only what is directly in it.
func (b bucket) list(ctx context.Context, folder string, shallow bool, visit func(page) error) error {
	query := url.Values{
		"prefix": {folder + "/"}, "maxResults": {"1000"}, "prettyPrint": {"false"},
		"fields": {"nextPageToken,prefixes,items(" + objectFields + ")"},
	}
	if shallow {
		query.Set("delimiter", "/")
	}
	for listed := 0; listed <= maxListed; {
		p, err := getJSON[page](ctx, b.client, request{url: b.api + "?" + query.Encode(), name: b.show(folder)})
		if err != nil {
			return fmt.Errorf("cannot list the files: %w", err)
		}
		if err := visit(p); err != nil || p.Next == "" {
			return err
		}
		if p.Next == query.Get("pageToken") {
			return errors.New("cannot list the files: the server sends the same page again and again")
		}
		query.Set("pageToken", p.Next)
		listed += max(len(p.Objects)+len(p.Folders), 100) // Pages may be empty, but not for ever.
	}
	return fmt.Errorf("it holds more than the limit of %d files; name one run, or one step of it", maxListed)
}

// stat returns nil if there is no such object.
func (b bucket) stat(ctx context.Context, name string) (*object, error) {
	o, err := getJSON[object](ctx, b.client, b.request(name, url.Values{"fields": {objectFields}}))
	if hasStatus(err, http.StatusNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &o, nil
}

// read returns a small object, which the server uncompresses if it is stored gzipped.
func (b bucket) read(ctx context.Context, name string) ([]byte, error) {
	return b.client.getSmall(ctx, b.request(name, url.Values{"alt": {"media"}}))
}

// follow returns the folder that a link to a pull request's run leads to. As in Deck's
// history that is in the link's own bucket, which may have had another name then.
func (b bucket) follow(ctx context.Context, link string) (string, error) {
	content, err := b.read(ctx, link)
	if err != nil {
		return "", err
	}
	target, err := url.Parse(strings.TrimSpace(string(content)))
	if err != nil || target.Scheme != "gs" || !runFolder.MatchString(strings.Trim(target.Path, "/")) {
		return "", fmt.Errorf("%s does not hold the gs:// URL of a run", b.show(link))
	}
	return strings.Trim(target.Path, "/"), nil
}

func (c *Client) getSmall(ctx context.Context, r request) (content []byte, err error) {
	err = c.get(ctx, r, func(response *http.Response) (err error) {
		content, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
		if len(content) > maxAnswer {
			return backoff.Permanent(fmt.Errorf("the answer is over the limit of %d MB", maxAnswer>>20))
		}
		return err
	})
	return content, err
}

func getJSON[T page | object](ctx context.Context, c *Client, r request) (answer T, err error) {
	content, err := c.getSmall(ctx, r)
	if err == nil && json.Unmarshal(content, &answer) != nil {
		err = errors.New("the answer is not Google Cloud Storage's; check your proxy, and STORAGE_EMULATOR_HOST")
	}
	return answer, err
}
