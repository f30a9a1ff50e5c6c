package opennebulaattr

import (
	"cmp"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// ApplyCPU returns base with a plan from [cpu.Platform.Diff] carried out. base is
// the document that the plan's Remote was decoded from. Unlike [EncodeCPU], it
// removes what the user dropped, and keeps the features that the user never set.
// Pass the result to [EditRequest].
//
// A resize cannot unset VCPU, so the removal of a count writes the smallest size
// that the VM's sockets and threads allow.
func ApplyCPU(base computeattr.Blob, plan computeattr.Plan) (computeattr.Blob, error) {
	edit, err := CPU().Edit(plan)
	if err != nil {
		return computeattr.Blob{}, err
	}
	w := writer{base.Edit()}
	now, set := w.counts(), &edit.Set
	if edit.Clears(cpu.FieldArch) {
		w.set("", "OS", "ARCH")
	}
	dropsSize := edit.Clears(cpu.FieldVCPUs) || edit.Clears(cpu.FieldCores)
	setsSize := cmp.Or(set.VCPUs, set.Cores, set.Online) != nil
	switch {
	case now.hasTopology:
		if layout, err := now.layout(); err == nil && dropsSize && !setsSize {
			set.VCPUs = new(*cmp.Or(set.Sockets, &layout.Sockets) * *cmp.Or(set.Threads, &layout.Threads))
		}
	case edit.Clears(cpu.FieldVCPUs):
		w.set("", "VCPU_MAX")
		if edit.Clears(cpu.FieldOnline) {
			w.setCount(1, "VCPU")
		}
	case edit.Clears(cpu.FieldOnline) && now.ceiling != 0:
		w.setCount(now.ceiling, "VCPU")
	}
	if base, err = w.Blob(); err != nil {
		return computeattr.Blob{}, err
	}
	return EncodeCPU(base, edit.Set)
}
