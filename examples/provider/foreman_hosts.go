package main

import (
	"context"
	"net/http"
	"strconv"

	"github.com/computekit/computekit/computeattr"
)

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
	if err = f.request(ctx, method, resourcePath("hosts", id), map[string]foremanHost{"host": send}, &answer); err != nil {
		return answer, err
	}
	if answer.Attributes, err = f.attributes(ctx, strconv.Itoa(answer.ID)); method != http.MethodGet {
		// The write has happened. Its result is then unknown, as when the hypervisor is away.
		return answer, nil
	}
	return answer, err
}

// computeResourceOf returns a host group's compute resource, or 0 for bare metal.
func (f foreman) computeResourceOf(ctx context.Context, group int) (int, error) {
	var found foremanHost // a group has the same member
	err := f.request(ctx, http.MethodGet, resourcePath("hostgroups", strconv.Itoa(group)), nil, &found)
	return found.ComputeResourceID, err
}

// providerOf returns Foreman's name for the kind of a compute resource.
func (f foreman) providerOf(ctx context.Context, id int) (string, error) {
	var found struct{ Provider string }
	err := f.request(ctx, http.MethodGet, resourcePath("compute_resources", strconv.Itoa(id)), nil, &found)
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
	err = f.request(ctx, method, resourcePath("compute_profiles", id), map[string]foremanProfile{"compute_profile": send}, &answer)
	return answer, err
}
