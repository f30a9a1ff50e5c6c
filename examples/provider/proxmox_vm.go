package main

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/platform/proxmoxattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

var proxmoxGuest = sdkattr.Machine{
	Attribute: sdkattr.Attribute{Name: "config", Rules: proxmoxattr.Rules(), Warn: proxmoxattr.Warnings},
	CPU:       sdkattr.CPUBlock{Platform: proxmoxattr.CPU()},
}

// proxmoxVM is example_proxmox_vm: a config, which has the vmid, beside a cpu block.
func proxmoxVM() *schema.Resource {
	byKey := &schema.Schema{Type: schema.TypeMap, Computed: true, Elem: &schema.Schema{Type: schema.TypeString}}
	return proxmoxGuest.Wrap(&schema.Resource{
		Schema: map[string]*schema.Schema{"id": sdkID, "macs": byKey, "volumes": byKey},
		CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			if len(d.GetChangedKeysPrefix("config")) == 0 {
				return nil
			}
			return errors.Join(d.SetNewComputed("macs"), d.SetNewComputed("volumes"))
		},
		CreateContext: createProxmoxVM,
		ReadContext:   readProxmoxVM,
		UpdateContext: updateProxmoxVM,
		DeleteContext: deleteProxmoxVM,
		Importer:      importByID,
	})
}

func createProxmoxVM(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	initial, err := proxmoxGuest.Initial(d)
	if err != nil {
		return diag.FromErr(err)
	}
	vmid, err := proxmoxOf(meta).Create(ctx, initial)
	if d.SetId(vmid); err != nil {
		return diag.FromErr(err)
	}
	return readProxmoxVM(ctx, d, meta)
}

func readProxmoxVM(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	remote, err := proxmoxOf(meta).Read(ctx, d.Id())
	if err == nil {
		err = errors.Join(d.Set("macs", proxmoxattr.MACs(remote)), d.Set("volumes", proxmoxattr.Volumes(remote)))
	}
	if err != nil {
		return readFailure(d, err)
	}
	return proxmoxGuest.Refresh(d, remote)
}

func updateProxmoxVM(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	remote, err := proxmoxOf(meta).Read(ctx, d.Id())
	if err != nil {
		return diag.FromErr(err)
	}
	plan, err := proxmoxGuest.Plan(d, remote)
	if err == nil {
		err = proxmoxOf(meta).Update(ctx, d.Id(), plan)
	}
	if err != nil {
		return diag.FromErr(err)
	}
	return readProxmoxVM(ctx, d, meta)
}

func deleteProxmoxVM(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	return diag.FromErr(unlessGone(destroyVM(ctx, proxmoxOf(meta), d.Id())))
}

func destroyVM(ctx context.Context, call proxmoxattr.Client, vmid string) error {
	config, err := call.Read(ctx, vmid)
	if err != nil {
		return err
	}
	// The server would refuse too, but only once the VM had been stopped.
	if protection, _ := config.Get("/protection"); protection.Text() == "1" {
		return errors.New("the VM is protected: switch protection off first")
	}
	vm := "/qemu/" + url.PathEscape(vmid)
	if _, err := call(ctx, http.MethodPost, vm+"/status/stop", nil); err != nil {
		return err
	}
	// For a VM under HA, the task only asks for the stop.
	err = poll(ctx, func() (bool, error) {
		var status struct{ Data struct{ Status string } }
		body, err := call(ctx, http.MethodGet, vm+"/status/current", nil)
		if err == nil {
			err = json.Unmarshal(body, &status)
		}
		return status.Data.Status == "stopped", err
	})
	if err == nil { // Without purge, a VM under HA or with a replication job is refused.
		_, err = call(ctx, http.MethodDelete, vm, url.Values{"purge": {"1"}})
	}
	return err
}
