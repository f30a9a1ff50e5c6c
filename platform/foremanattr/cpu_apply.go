package foremanattr

import (
	"cmp"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/preset"
)

// ApplyCPU returns base with a plan from [cpu.Platform.Diff] carried out. base is
// the document that the plan's Remote was decoded from. Unlike [Flavor.EncodeCPU], it
// removes what the user dropped, and keeps the features that the user never set.
// Pass the result to [Flavor.EditRequest].
//
// On [VSphere], where a missing key keeps its value, a removal writes the default.
// On [Libvirt] the result is for a new VM.
func (f Flavor) ApplyCPU(base computeattr.Blob, plan computeattr.Plan) (computeattr.Blob, error) {
	if f == Proxmox {
		return applyProxmox(base, plan)
	}
	edit, err := f.CPU().Edit(plan)
	if err == nil && f == VSphere {
		base, err = clearVSphere(base, edit)
	}
	if err != nil {
		return computeattr.Blob{}, err
	}
	return f.EncodeCPU(base, edit.Set)
}

func clearVSphere(base computeattr.Blob, edit cpu.Edit) (computeattr.Blob, error) {
	now, err := decodeVSphere(base)
	if err == nil && edit.Clears(cpu.FieldCores) && now.Cores != nil {
		now.Cores = nil
		base, err = base.With("/corespersocket", 1)
	}
	if err != nil || !edit.Clears(cpu.FieldVCPUs) {
		return base, err
	}
	return base.With("/cpus", *cmp.Or(edit.Set.Cores, now.Cores, new(1))) // one socket
}

// applyProxmox keeps base's form: the cpu string that Foreman reports, or the
// plugin's keys that a user writes.
func applyProxmox(base computeattr.Blob, plan computeattr.Plan) (computeattr.Blob, error) {
	config, err := nativeConfig(base)
	if err != nil {
		return computeattr.Blob{}, err
	}
	doc, err := config.ApplyCPU(Proxmox.CPU(), plan)
	if _, hasPluginKeys := preset.Get(base, proxmoxConfig+"/cpu_type"); err != nil || !hasPluginKeys {
		return doc, err
	}
	return inPluginForm(doc)
}
