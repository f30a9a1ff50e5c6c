package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/tftest"
	"github.com/computekit/computekit/platform/proxmoxattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

// threeCalls reads GET config, remembers only the last configuration, and makes the
// calls of a Request in order.
type threeCalls struct {
	t        *testing.T
	call     proxmoxattr.Client
	previous computeattr.Blob
}

func (p *threeCalls) apply(w wish) (wasEmpty bool, err error) {
	values := w.config()
	for key, count := range map[string]int{"cores": w.cores, "vcpus": w.online} {
		if count != 0 {
			values[key] = strconv.Itoa(count)
		}
	}
	config, err := computeattr.From(values)
	require.NoError(p.t, err)
	if p.previous.IsEmpty() {
		request, err := proxmoxattr.EditRequest(computeattr.Blob{}, config)
		require.NoError(p.t, err)
		p.previous = config
		return false, p.send(http.MethodPost, "/qemu", request)
	}
	answer, err := p.call(p.t.Context(), http.MethodGet, "/qemu/"+vmid+"/config", nil)
	if err != nil {
		return false, err
	}
	remote, err := proxmoxattr.Parse(answer)
	require.NoError(p.t, err)
	plan, err := proxmoxattr.Rules().Plan(computeattr.Input{Previous: p.previous, Config: config, Remote: remote})
	require.NoError(p.t, err)
	request, err := proxmoxattr.UpdateRequest(plan)
	require.Equal(p.t, plan.Effect() == computeattr.Refused, err != nil, "%v\n%v", plan, err)
	if err == nil {
		err = p.send(http.MethodPut, "/qemu/"+vmid+"/config", request)
	}
	if err == nil {
		p.previous = config
	}
	return plan.IsEmpty(), err
}

func (p *threeCalls) send(method, path string, request proxmoxattr.Request) (err error) {
	call := func(method, path string, form url.Values) {
		if err == nil && len(form) > 0 {
			_, err = p.call(p.t.Context(), method, path, form)
		}
	}
	call(method, path, request.Params)
	for _, move := range request.Moves {
		form := url.Values{"disk": {move.Disk}, "storage": {move.Storage}}
		if move.Format != "" {
			form.Set("format", move.Format)
		}
		call(http.MethodPost, "/qemu/"+vmid+"/move_disk", form)
	}
	for _, resize := range request.Resizes {
		call(http.MethodPut, "/qemu/"+vmid+"/resize", url.Values{"disk": {resize.Disk}, "size": {strconv.FormatInt(resize.Bytes, 10)}})
	}
	return err
}

// resourceProgram drives example_proxmox_vm as Terraform does, without its start-up time.
type resourceProgram struct {
	tf            *tftest.Terraform
	warnings      string // those of the last plan
	stateWarnings string // those of the last refresh and apply
}

const proxmoxType = "example_proxmox_vm"

func newResourceProgram(t *testing.T, url string) *resourceProgram {
	log.SetOutput(io.Discard) // the SDK's debug lines, which an acceptance test discards too
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{proxmoxType: proxmoxVM()}}
	provider.SetMeta(&settings{proxmoxURL: url})
	return &resourceProgram{tf: tftest.New5(t, sdkattr.WithWarnings(provider)(), proxmoxType)}
}

func (p *resourceProgram) configOf(w wish) string {
	text, err := json.Marshal(w.config())
	require.NoError(p.tf, err)
	blocks := []map[string]int{}
	if w.cores != 0 {
		blocks = append(blocks, map[string]int{"cores": w.cores, "online": w.online})
		maps.DeleteFunc(blocks[0], func(_ string, count int) bool { return count == 0 })
	}
	text, err = json.Marshal(map[string]any{"config": string(text), "cpu": blocks})
	require.NoError(p.tf, err)
	return string(text)
}

func (p *resourceProgram) apply(w wish) (wasEmpty bool, err error) {
	refreshed := p.tf.Refresh()
	if refreshed.Errors != "" {
		return false, errors.New(refreshed.Errors)
	}
	plan := p.tf.Plan(p.configOf(w))
	require.Empty(p.tf, plan.Errors)
	require.NotEqual(p.tf, "replace", plan.Action)
	applied := p.tf.Apply(plan)
	p.warnings, p.stateWarnings = plan.Warnings, refreshed.Warnings+applied.Warnings
	if applied.Errors != "" {
		return false, errors.New(applied.Errors)
	}
	return plan.Action == "none", nil
}
