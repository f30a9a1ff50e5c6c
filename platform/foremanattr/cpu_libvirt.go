package foremanattr

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/scalar"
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
		Defaults: cpu.Spec{Model: new(cpu.HostPassthrough), Sockets: new(1), Cores: new(1), Threads: new(1)},
		Derive: func(spec cpu.Spec) cpu.Spec {
			spec.Sockets = cmp.Or(spec.Sockets, total(spec))
			return spec
		},
		Verify: func(spec cpu.Spec) ([]cpu.Warning, error) {
			return nil, errors.Join(verifyLibvirtModel(spec.Model), verifyLibvirtTopology(spec))
		},
	}
}

// libvirtModelName keeps a name text, whatever fog's XML template does with it.
var libvirtModelName = regexp.MustCompile(`^[A-Za-z0-9._-]*$`)

func verifyLibvirtModel(model *string) error {
	switch {
	case model == nil:
	case *model == cpu.HostModel:
		return &cpu.FieldError{Field: cpu.FieldModel, Err: errors.New("Foreman's fog library adds migratable, which libvirt refuses on host-model")} //nolint:staticcheck // a proper noun
	case !libvirtModelName.MatchString(*model):
		return &cpu.FieldError{Field: cpu.FieldModel, Err: fmt.Errorf("%q is no model name: use letters, digits, dots, dashes and underscores", *model)}
	}
	return nil
}

func verifyLibvirtTopology(spec cpu.Spec) error {
	noTopology := errors.New("Foreman writes no topology for libvirt, so each vCPU is a socket of one core: set vcpus alone") //nolint:staticcheck // a proper noun
	switch vcpus := total(spec); {
	case spec.Cores != nil && *spec.Cores > 1:
		return &cpu.FieldError{Field: cpu.FieldCores, Err: noTopology}
	case spec.Sockets != nil && vcpus != nil && *spec.Sockets != *vcpus:
		return &cpu.FieldError{Field: cpu.FieldSockets, Err: noTopology}
	}
	return nil
}

func decodeLibvirt(doc computeattr.Blob) (cpu.Spec, error) {
	vcpus, vcpusErr := scalar.Count(doc, "/cpus")
	model, modelErr := decodeLibvirtModel(doc)
	if err := errors.Join(vcpusErr, modelErr); err != nil {
		return cpu.Spec{}, err
	}
	return validated(libvirtCPU(), cpu.Spec{VCPUs: vcpus, Model: model}, func(field cpu.Field) string {
		if field == cpu.FieldModel {
			return "/cpu"
		}
		return "/cpus"
	})
}

func decodeLibvirtModel(doc computeattr.Blob) (*string, error) {
	for _, path := range []string{"/cpu", "/cpu/model"} {
		if value, ok := scalar.Get(doc, path); ok && value.Kind() != computeattr.Object {
			return nil, scalar.Fault(path, `must be an object: cpu is {"mode": …} or {"model": {"name": …}}`)
		}
	}
	mode, modeErr := scalar.Text(doc, "/cpu/mode")
	name, nameErr := scalar.Text(doc, "/cpu/model/name")
	switch err := errors.Join(modeErr, nameErr); {
	case err != nil:
		return nil, err
	case isMode(mode):
		return &mode, nil
	case mode != "" && mode != "custom":
		return nil, scalar.Fault("/cpu/mode", "unknown mode %q: use host-passthrough or maximum, or name a model", mode)
	case isMode(name):
		return nil, scalar.Fault("/cpu/model/name", "%s is a mode, not a model: write it as cpu.mode", name)
	case name != "":
		return &name, nil
	case mode != "":
		return nil, scalar.Fault("/cpu/model/name", "the custom mode needs a model")
	}
	return nil, nil
}

func isMode(model string) bool {
	return model == cpu.HostPassthrough || model == cpu.HostModel || model == cpu.Maximum
}

func encodeLibvirt(base computeattr.Blob, spec cpu.Spec) (computeattr.Blob, error) {
	var err error
	if vcpus := cmp.Or(total(spec), spec.Sockets); vcpus != nil {
		base, err = base.With("/cpus", *vcpus)
	}
	if err != nil || spec.Model == nil {
		return base, err
	}
	if *spec.Model == "" {
		return base.Without("/cpu") // even an empty hash would displace Foreman's default
	}
	write, other := "/cpu/model/name", "/cpu/mode"
	if isMode(*spec.Model) {
		write, other = "/cpu/mode", "/cpu/model"
	}
	if base, err = base.Without(other); err != nil {
		return computeattr.Blob{}, err
	}
	return base.With(write, *spec.Model)
}
