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
	"strconv"
	"strings"
	"time"

	"github.com/computekit/computekit/computeattr"
)

// foreman is a client of the API that package fakeforeman serves.
type foreman struct{ url string }

func foremanOf(meta any) foreman { return foreman{meta.(*settings).foremanURL} }

var errNotFound = errors.New("not found")

func (f foreman) create(ctx context.Context, name string, attributes computeattr.Blob) (id string, err error) {
	created, err := f.host(ctx, http.MethodPost, "", foremanHost{Name: name, Attributes: attributes})
	return strconv.Itoa(created.ID), err
}

func (f foreman) read(ctx context.Context, id string) (name string, attributes computeattr.Blob, err error) {
	found, err := f.host(ctx, http.MethodGet, id, foremanHost{})
	return found.Name, found.Attributes, err
}

// attributes is empty, and no error, when Foreman cannot reach the hypervisor.
func (f foreman) attributes(ctx context.Context, id string) (remote computeattr.Blob, err error) {
	err = f.request(ctx, http.MethodGet, resourcePath("hosts", id)+"/vm_compute_attributes", nil, &remote)
	return remote, err
}

// update sends the merged document, which carries the ids that the server gave
// to disks, and sends none when only the name changes.
func (f foreman) update(ctx context.Context, id, name string, plan computeattr.Plan) error {
	changed := foremanHost{Name: name}
	if !plan.IsEmpty() {
		changed.Attributes = plan.Merged()
	}
	_, err := f.host(ctx, http.MethodPut, id, changed)
	return err
}

func (f foreman) destroy(ctx context.Context, id string) error {
	err := f.request(ctx, http.MethodDelete, resourcePath("hosts", id), nil, &struct{}{})
	if errors.Is(err, errNotFound) {
		return nil
	}
	return err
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
