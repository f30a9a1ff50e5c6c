package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// foreman is a client of the API that package fakeforeman serves.
type foreman struct{ url string }

func foremanOf(meta any) foreman { return foreman{meta.(*settings).foremanURL} }

// foremanHost is a host as Foreman's API takes and shows it.
type foremanHost struct {
	ID                int                `json:"id,omitempty"`
	Name              string             `json:"name,omitempty"`
	Comment           string             `json:"comment"`
	HostgroupID       int                `json:"hostgroup_id,omitempty"`
	ComputeResourceID int                `json:"compute_resource_id,omitempty"`
	ComputeProfileID  int                `json:"compute_profile_id,omitempty"`
	Interfaces        []foremanInterface `json:"interfaces_attributes,omitempty"`
	// Provider is Foreman's name for the kind of compute resource. It is only read.
	Provider string `json:"compute_resource_provider,omitempty"`
	// Attributes are written with the host, and read from an endpoint of their own.
	Attributes computeattr.Blob `json:"compute_attributes,omitzero"`
}

// foremanInterface is Foreman's own record of a NIC.
type foremanInterface struct {
	Attributes map[string]any `json:"compute_attributes,omitempty"`
}

// host makes a call that Foreman answers with a host, and adds its VM's attributes.
func (f foreman) host(ctx context.Context, method, id string, send foremanHost) (answer foremanHost, err error) {
	if err = f.request(ctx, method, "hosts/"+url.PathEscape(id), map[string]foremanHost{"host": send}, &answer); err != nil {
		return answer, err
	}
	if answer.Attributes, err = f.attributes(ctx, strconv.Itoa(answer.ID)); method != http.MethodGet {
		// The write has happened. Its result is then unknown, as when the hypervisor is away.
		return answer, nil
	}
	return answer, err
}

func (f foreman) create(ctx context.Context, name string, attributes computeattr.Blob) (id string, err error) {
	created, err := f.host(ctx, http.MethodPost, "", foremanHost{Name: name, Attributes: attributes})
	return strconv.Itoa(created.ID), err
}

// attributes is empty, and no error, when Foreman cannot reach the hypervisor.
func (f foreman) attributes(ctx context.Context, id string) (remote computeattr.Blob, err error) {
	err = f.request(ctx, http.MethodGet, "hosts/"+url.PathEscape(id)+"/vm_compute_attributes", nil, &remote)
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
	return unlessGone(f.request(ctx, http.MethodDelete, "hosts/"+url.PathEscape(id), nil, &struct{}{}))
}

// computeResourceOf returns a host group's compute resource, or 0 for bare metal.
func (f foreman) computeResourceOf(ctx context.Context, group int) (int, error) {
	var found foremanHost // a group has the same member
	err := f.request(ctx, http.MethodGet, "hostgroups/"+strconv.Itoa(group), nil, &found)
	return found.ComputeResourceID, err
}

// providerOf returns Foreman's name for the kind of a compute resource.
func (f foreman) providerOf(ctx context.Context, id int) (string, error) {
	var found struct{ Provider string }
	err := f.request(ctx, http.MethodGet, "compute_resources/"+strconv.Itoa(id), nil, &found)
	return found.Provider, err
}

// foremanProfile is a compute profile.
type foremanProfile struct {
	ID         int                 `json:"id,omitempty"`
	Name       string              `json:"name"`
	Attributes []profileAttributes `json:"compute_attributes"`
}

type profileAttributes struct {
	ComputeResourceID int              `json:"compute_resource_id"`
	VMAttrs           computeattr.Blob `json:"vm_attrs"`
}

func (f foreman) profile(ctx context.Context, method, id string, send foremanProfile) (answer foremanProfile, err error) {
	err = f.request(ctx, method, "compute_profiles/"+url.PathEscape(id), map[string]foremanProfile{"compute_profile": send}, &answer)
	return answer, err
}

func (f foreman) request(ctx context.Context, method, path string, send, answer any) (err error) {
	if f.url == "" {
		return errors.New("set foreman_url in the provider block")
	}
	var content []byte
	if method == http.MethodPost || method == http.MethodPut {
		if content, err = json.Marshal(send); err != nil {
			return err
		}
	}
	path = "/api/" + strings.TrimSuffix(path, "/") // A create has no id.
	resp, err := exchange(ctx, method, strings.TrimSuffix(f.url, "/")+path, "application/json", string(content))
	switch {
	case err != nil:
		return err
	case resp.code == http.StatusNotFound:
		return errGone
	case resp.code >= http.StatusMultipleChoices:
		// The body is left out, since an API may echo the request's secrets.
		return fmt.Errorf("%s %s: %s", method, path, resp.status)
	}
	return json.Unmarshal(resp.body, answer)
}
