package foremanattr

import (
	"cmp"
	"errors"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
	"github.com/computekit/computekit/platform/preset"
)

// libvirtCPU has no topology to offer: libvirt makes each vCPU a socket.
func libvirtCPU() cpu.Platform {
	count := cpu.Support{Min: 1, Effect: computeattr.Replace}
	return cpu.Platform{
		Name: string(Libvirt),
		Fields: map[cpu.Field]cpu.Support{
			cpu.FieldModel:   {Effect: computeattr.Replace},
			cpu.FieldVCPUs:   count,
			cpu.FieldSockets: count,
			cpu.FieldCores:   count,
		},
		Defaults:  cpu.Spec{Model: new(cpu.HostPassthrough), Sockets: new(1), Cores: new(1), Threads: new(1)},
		WriteOnly: []cpu.Field{cpu.FieldModel}, // it always comes back as {}
		Derive: func(spec cpu.Spec) cpu.Spec {
			spec.Sockets = cmp.Or(spec.Sockets, total(spec))
			return spec
		},
		Verify: func(spec cpu.Spec) ([]cpu.Warning, error) {
			return vcpus.ModelWarnings(spec), errors.Join(verifyLibvirtModel(spec.Model), verifyLibvirtTopology(spec))
		},
	}
}

func verifyLibvirtModel(model *string) error {
	switch {
	case model == nil || *model == "":
		return nil
	case *model == cpu.HostModel:
		return vcpus.Refuse(cpu.FieldModel, "Foreman's fog library adds migratable, which libvirt refuses on host-model")
	}
	return vcpus.CheckModelName(*model)
}

func verifyLibvirtTopology(spec cpu.Spec) error {
	const noTopology = "Foreman writes no topology for libvirt, so each vCPU is a socket of one core: set vcpus alone"
	switch count := total(spec); {
	case spec.Cores != nil && *spec.Cores > 1:
		return vcpus.Refuse(cpu.FieldCores, noTopology)
	case spec.Sockets != nil && count != nil && *spec.Sockets != *count:
		return vcpus.Refuse(cpu.FieldSockets, noTopology)
	}
	return nil
}

func decodeLibvirt(doc computeattr.Blob) (cpu.Spec, error) {
	count, countErr := preset.Count(doc, "/cpus")
	model, modelErr := decodeLibvirtModel(doc)
	if err := errors.Join(countErr, modelErr); err != nil {
		return cpu.Spec{}, err
	}
	return validated(libvirtCPU(), cpu.Spec{VCPUs: count, Model: model})
}

func decodeLibvirtModel(doc computeattr.Blob) (*string, error) {
	for _, path := range []string{"/cpu", "/cpu/model"} {
		if value, ok := preset.Get(doc, path); ok && value.Kind() != computeattr.Object {
			return nil, preset.ErrorAt(path, `must be an object: cpu is {"mode": …} or {"model": {"name": …}}`)
		}
	}
	mode, modeErr := preset.Text(doc, "/cpu/mode")
	name, nameErr := preset.Text(doc, "/cpu/model/name")
	fallback, fallbackErr := preset.Text(doc, "/cpu/model/fallback")
	switch err := errors.Join(modeErr, nameErr, fallbackErr); {
	case err != nil:
		return nil, err
	case fallback != "" && fallback != "allow" && fallback != "forbid":
		return nil, preset.ErrorAt("/cpu/model/fallback", "must be allow or forbid")
	case vcpus.IsMode(mode):
		return &mode, nil
	case mode != "" && mode != "custom":
		return nil, preset.ErrorAt("/cpu/mode", "unknown mode %q: use host-passthrough or maximum, or name a model", mode)
	case vcpus.IsMode(name):
		return nil, preset.ErrorAt("/cpu/model/name", "%s is a mode, not a model: write it as cpu.mode", name)
	case name != "":
		return &name, nil
	case mode != "":
		return nil, preset.ErrorAt("/cpu/model/name", "the custom mode needs a model")
	}
	return nil, nil
}

func encodeLibvirt(base computeattr.Blob, spec cpu.Spec) (computeattr.Blob, error) {
	e := base.Edit()
	if count := cmp.Or(total(spec), spec.Sockets); count != nil {
		e.Set("/cpus", *count)
	}
	switch {
	case spec.Model == nil:
	case *spec.Model == "":
		e.Remove("/cpu") // even an empty hash would displace Foreman's default
	case vcpus.IsMode(*spec.Model):
		e.Remove("/cpu/model")
		e.Set("/cpu/mode", *spec.Model)
	default:
		e.Remove("/cpu/mode")
		e.Set("/cpu/model/name", *spec.Model)
	}
	return e.Blob()
}
