package foremanattr

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/preset"
)

func vsphereCPU() cpu.Platform {
	// More vCPUs are live only with hot-add, which is off by default.
	count := cpu.Support{Min: 1, Effect: computeattr.PowerCycle}
	return cpu.Platform{
		Name:     string(VSphere),
		Fields:   map[cpu.Field]cpu.Support{cpu.FieldSockets: count, cpu.FieldCores: count, cpu.FieldVCPUs: count},
		Defaults: cpu.Spec{Sockets: new(1), Cores: new(1), Threads: new(1)},
		Derive:   deriveVSphere,
	}
}

// deriveVSphere completes the topology. With no other hint each vCPU is a socket.
func deriveVSphere(spec cpu.Spec) cpu.Spec {
	switch cores := *cmp.Or(spec.Cores, new(1)); {
	case spec.VCPUs == nil:
	case spec.Sockets == nil && *spec.VCPUs%cores == 0:
		spec.Sockets = new(*spec.VCPUs / cores)
	case spec.Cores == nil && *spec.VCPUs%*spec.Sockets == 0:
		spec.Cores = new(*spec.VCPUs / *spec.Sockets)
	}
	return spec
}

// checkMultiple is vSphere's rule, which Foreman leaves to it.
func checkMultiple(vcpus, cores int) error {
	if vcpus%cores != 0 {
		return &cpu.FieldError{Field: cpu.FieldCores, Err: fmt.Errorf("vSphere needs cpus (%d) to be a multiple of corespersocket (%d)", vcpus, cores)}
	}
	return nil
}

func decodeVSphere(doc computeattr.Blob) (cpu.Spec, error) {
	vcpus, vcpusErr := preset.Count(doc, "/cpus")
	cores, coresErr := preset.Count(doc, "/corespersocket")
	if err := errors.Join(vcpusErr, coresErr); err != nil {
		return cpu.Spec{}, err
	}
	if vcpus != nil && cores != nil {
		if err := checkMultiple(*vcpus, *cores); err != nil {
			return cpu.Spec{}, &computeattr.Error{Path: "/corespersocket", Err: err}
		}
	}
	return validated(vsphereCPU(), cpu.Spec{VCPUs: vcpus, Cores: cores})
}

func encodeVSphere(base computeattr.Blob, spec cpu.Spec) (computeattr.Blob, error) {
	vcpus, cores := total(spec), spec.Cores
	if vcpus == nil && cores == nil && spec.Sockets == nil {
		return base, nil
	}
	if vcpus != nil && spec.Sockets != nil {
		cores = deriveVSphere(spec).Cores
	}
	// What spec leaves open stays as base has it.
	var baseVCPUs, baseCores *int
	var err error
	if cores == nil {
		baseCores, err = preset.Count(base, "/corespersocket")
	} else if vcpus == nil {
		baseVCPUs, err = preset.Count(base, "/cpus")
	}
	perSocket := *cmp.Or(cores, baseCores, new(1))
	vcpus = cmp.Or(vcpus, baseVCPUs, new(*cmp.Or(spec.Sockets, new(1))*perSocket))
	e := base.Edit()
	e.Fail(cmp.Or(err, checkMultiple(*vcpus, perSocket)))
	if baseVCPUs == nil {
		e.Set("/cpus", *vcpus)
	}
	if cores != nil {
		e.Set("/corespersocket", *cores)
	}
	return e.Blob()
}
