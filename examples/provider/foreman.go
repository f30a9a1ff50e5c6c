package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/computekit/computekit/computeattr"
)

// foreman is a client of the API that package fakeforeman serves.
type foreman struct{ url string }

func foremanOf(meta any) foreman { return foreman{meta.(*settings).foremanURL} }

var errNotFound = errors.New("not found")

// host is a VM. A Blob is a field like any other to encoding/json.
type host struct {
	Name       string            `json:"name"`
	Attributes *computeattr.Blob `json:"compute_attributes,omitempty"`
}

func (f foreman) create(ctx context.Context, name string, attributes computeattr.Blob) (id string, err error) {
	var created struct{ ID json.Number }
	err = f.call(ctx, http.MethodPost, "", &host{name, &attributes}, &created)
	return created.ID.String(), err
}

func (f foreman) read(ctx context.Context, id string) (name string, attributes computeattr.Blob, err error) {
	var found host
	if err = f.call(ctx, http.MethodGet, "/"+url.PathEscape(id), nil, &found); err == nil {
		attributes, err = f.attributes(ctx, id)
	}
	return found.Name, attributes, err
}

// attributes is empty, and no error, when Foreman cannot reach the hypervisor.
func (f foreman) attributes(ctx context.Context, id string) (computeattr.Blob, error) {
	var remote computeattr.Blob
	err := f.call(ctx, http.MethodGet, "/"+url.PathEscape(id)+"/vm_compute_attributes", nil, &remote)
	return remote, err
}

// update sends the merged document, which carries the ids that the server gave
// to disks, and sends none when only the name changes.
func (f foreman) update(ctx context.Context, id, name string, plan computeattr.Plan) error {
	changed := host{Name: name}
	if !plan.IsEmpty() {
		changed.Attributes = new(plan.Merged())
	}
	return f.put(ctx, id, changed)
}

func (f foreman) put(ctx context.Context, id string, changed host) error {
	return f.call(ctx, http.MethodPut, "/"+url.PathEscape(id), &changed, &struct{}{})
}

func (f foreman) destroy(ctx context.Context, id string) error {
	err := f.call(ctx, http.MethodDelete, "/"+url.PathEscape(id), nil, &struct{}{})
	if errors.Is(err, errNotFound) {
		return nil
	}
	return err
}

func (f foreman) call(ctx context.Context, method, path string, send *host, answer any) error {
	return f.request(ctx, method, "hosts"+path, map[string]*host{"host": send}, answer)
}

func resourcePath(collection, id string) string { return path.Join(collection, url.PathEscape(id)) }

func (f foreman) request(ctx context.Context, method, path string, send, answer any) error {
	if f.url == "" {
		return errors.New("set foreman_url in the provider block")
	}
	var body bytes.Buffer
	if method == http.MethodPost || method == http.MethodPut {
		if err := json.NewEncoder(&body).Encode(send); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(f.url, "/")+"/api/"+path, &body)
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := (&http.Client{Timeout: time.Minute}).Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close() //nolint:errcheck // Nothing is lost when a read body fails to close.
	switch {
	case resp.StatusCode == http.StatusNotFound:
		return errNotFound
	case resp.StatusCode >= http.StatusMultipleChoices:
		// The body is left out, since an API may echo the request's secrets.
		return fmt.Errorf("%s %s: %s", method, req.URL.Path, resp.Status)
	}
	return json.NewDecoder(resp.Body).Decode(answer)
}
