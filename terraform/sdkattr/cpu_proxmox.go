package sdkattr

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// ProxmoxCPUBlock is the cpu block of the bpg/proxmox provider's VM resource:
// architecture, cores, flags, hotplugged, limit, numa, sockets, type, units and
// affinity. Configurations and state written for that block work unchanged,
// with no state upgrade. A new provider is better served by [CPUBlock].
//
// As in that block, an attribute that is left out has a default, such as type =
// "qemu64", and deleting the block goes back to the defaults. Only units has
// none: never set, it stays as the guest has it, and deleted, it is removed.
//
// Add it to a resource with [ProxmoxCPUBlock.Wrap]. Then call
// [ProxmoxCPUBlock.Initial] in Create, [ProxmoxCPUBlock.Refresh] in Read and
// [ProxmoxCPUBlock.Plan] in Update. Their documents are a guest's config, as in
// the data member of the API's answer.
type ProxmoxCPUBlock struct {
	// OlderDefaults gives the defaults of April 2024: architecture is x86_64, and
	// units is 1024, which on a cgroup v2 host is ten times the usual weight. The
	// block, cores, flags and type are then Computed, so deleting one of them
	// leaves the guest as it is.
	OlderDefaults bool
}

// Initial returns the CPU keys for the call that creates a guest. It leaves out
// those that would repeat the server's defaults. For a clone, use
// [ProxmoxCPUBlock.Plan] on the clone's config instead.
func (b ProxmoxCPUBlock) Initial(d *schema.ResourceData) (computeattr.Blob, error) {
	_, after := proxmoxBlocks(d)
	plan, err := planProxmox(b.filled(after), b.sendable(d, b.fields(), computeattr.Blob{}), computeattr.Blob{})
	return plan.Merged(), err
}

// Plan returns what Update should do, given a fresh read of the guest's config:
// pass it to proxmoxattr.UpdateRequest. It has only the keys that the user's
// plan changes, and keeps the options of the cpu key that the block lacks.
func (b ProxmoxCPUBlock) Plan(d *schema.ResourceData, remote computeattr.Blob) (computeattr.Plan, error) {
	before, after := proxmoxBlocks(d)
	want, err := b.read(remote)
	if err != nil {
		return computeattr.Plan{}, err
	}
	changed := b.changed(before, after)
	if before == nil {
		changed = slices.DeleteFunc(changed, func(f proxmoxField) bool { return f.computed && !isConfigured(d, f) })
	}
	after = b.filled(after)
	for _, f := range changed {
		want[f.name] = after[f.name]
	}
	in, err := proxmoxInput(want, b.sendable(d, changed, remote), remote)
	if err != nil {
		return computeattr.Plan{}, err
	}
	plan, _, err := proxmoxLifecycle().Update(lifecycle.Record{Owned: in.Previous}, in.Config, remote)
	return plan, err
}

// Refresh stores what Read got from the server. Without a block in the state
// the CPU is not managed, and nothing is stored, unless OlderDefaults is set.
func (b ProxmoxCPUBlock) Refresh(d *schema.ResourceData, remote computeattr.Blob) diag.Diagnostics {
	_, state := proxmoxBlocks(d)
	if state == nil && !b.OlderDefaults {
		return nil
	}
	actual, err := b.read(remote)
	if err != nil {
		return diag.FromErr(err)
	}
	state = b.filled(state)
	stored := maps.Clone(actual)
	for _, f := range b.fields() {
		trial := maps.Clone(actual)
		trial[f.name] = state[f.name]
		plan, err := planProxmox(trial, []proxmoxField{f}, remote)
		if err != nil {
			return diag.FromErr(err)
		}
		// Existing state shows the block's default for a key that the guest lacks.
		_, present := remote.Get("/" + f.key)
		showsDefault := !present && f.same(state[f.name], f.unset)
		if plan.IsEmpty() || showsDefault {
			stored[f.name] = state[f.name]
		}
	}
	return diag.FromErr(d.Set(proxmoxBlockName, []any{map[string]any(stored)}))
}

// proxmoxValues is the block as the SDK gives it. A missing block is nil.
type proxmoxValues map[string]any

func proxmoxBlocks(d resourceReader) (before, after proxmoxValues) {
	only := func(value any) proxmoxValues {
		if list, _ := value.([]any); len(list) > 0 {
			block, _ := list[0].(map[string]any) // cpu {} may be nil
			values := proxmoxValues{}
			maps.Copy(values, block)
			return values
		}
		return nil
	}
	prior, planned := d.GetChange(proxmoxBlockName)
	return only(prior), only(planned)
}

// filled returns block with the defaults of what it lacks or has yet to compute.
func (b ProxmoxCPUBlock) filled(block proxmoxValues) proxmoxValues {
	values := proxmoxValues{}
	for _, f := range b.fields() {
		value := block[f.name]
		isYetToCompute := f.computed && (value == 0 || value == "")
		if value == nil || isYetToCompute {
			value = f.unset
		}
		values[f.name] = value
	}
	return values
}

// changed returns the attributes that a plan changes. A new block changes all.
func (b ProxmoxCPUBlock) changed(before, after proxmoxValues) []proxmoxField {
	if before == nil && after != nil {
		return b.fields()
	}
	before, after = b.filled(before), b.filled(after)
	return slices.DeleteFunc(b.fields(), func(f proxmoxField) bool { return f.same(before[f.name], after[f.name]) })
}

// sendable leaves out an architecture that is only the block's default, where
// the guest has none: the server lets no one but root set the key.
func (ProxmoxCPUBlock) sendable(d *schema.ResourceData, fields []proxmoxField, remote computeattr.Blob) []proxmoxField {
	_, present := remote.Get("/arch")
	return slices.DeleteFunc(fields, func(f proxmoxField) bool { return f.key == "arch" && !present && !isConfigured(d, f) })
}

func isConfigured(d *schema.ResourceData, f proxmoxField) bool {
	return !rawAttribute(rawBlock(d.GetRawConfig(), proxmoxBlockName), f.name).IsNull()
}
