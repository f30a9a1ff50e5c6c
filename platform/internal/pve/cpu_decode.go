package pve

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/pvecpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
	"github.com/computekit/computekit/platform/preset"
)

// keys names the config key of each field. The maximum has none of its own.
var keys = map[cpu.Field]string{
	cpu.FieldArch: "arch", cpu.FieldModel: "cpu", cpu.FieldFeatures: "cpu", cpu.FieldSockets: "sockets",
	cpu.FieldCores: "cores", cpu.FieldVCPUs: "cores", cpu.FieldOnline: "vcpus", cpu.FieldNUMA: "numa",
	cpu.FieldShares: "cpuunits", cpu.FieldLimit: "cpulimit", cpu.FieldAffinity: "affinity",
}

func (c Config) path(field cpu.Field) string { return c.Root + "/" + keys[field] }

// DecodeCPU returns what the config sets, and refuses what Proxmox would. Where
// all that is wrong is more vcpus than fit, it returns the Spec beside the error.
func (c Config) DecodeCPU() (cpu.Spec, error) {
	var spec cpu.Spec
	err := errors.Join(c.decodeCounts(&spec), c.decodeArch(&spec), c.decodeModel(&spec),
		c.decodeNUMA(&spec), c.decodeLimit(&spec), c.decodeAffinity(&spec), c.checkNUMANodes())
	if err != nil {
		return cpu.Spec{}, err
	}
	// In a whole config an absent count is 1, so the maximum is known.
	whole := spec
	whole.Sockets, whole.Cores, whole.Online = cmp.Or(spec.Sockets, new(1)), cmp.Or(spec.Cores, new(1)), nil
	if err := vcpus.ValidateAt(CPU("proxmox"), whole, c.path); err != nil {
		return cpu.Spec{}, err
	}
	whole.Online = spec.Online
	return spec, vcpus.ValidateAt(CPU("proxmox"), whole, c.path)
}

func (c Config) decodeCounts(spec *cpu.Spec) error {
	var errs []error
	count := func(path string) *int {
		n, err := preset.Count(c.Doc, path)
		errs = append(errs, err)
		return n
	}
	if spec.Sockets = count(c.path(cpu.FieldSockets)); spec.Sockets == nil {
		spec.Sockets = count(c.Root + "/smp") // its obsolete name
	}
	spec.Cores = count(c.path(cpu.FieldCores))
	spec.Online = count(c.path(cpu.FieldOnline))
	spec.Shares = count(c.path(cpu.FieldShares))
	return errors.Join(errs...)
}

func (c Config) decodeArch(spec *cpu.Spec) error {
	arch, err := preset.Text(c.Doc, c.path(cpu.FieldArch))
	if own := cpu.NormalizeArch(arch); own != arch {
		return preset.ErrorAt(c.path(cpu.FieldArch), "must be x86_64 or aarch64, not %.64q", arch)
	}
	if arch != "" {
		spec.Arch = &arch
	}
	return err
}

// CPUString is the value of a config's cpu key.
type CPUString = pvecpu.String

// ReadCPUString reads the cpu string at a path of a document.
func ReadCPUString(doc computeattr.Blob, path string) (CPUString, error) {
	text, err := preset.Text(doc, path)
	if err != nil || text == "" {
		return CPUString{}, err
	}
	parsed, err := pvecpu.Parse(text)
	if err != nil {
		return CPUString{}, &computeattr.Error{Path: path, Err: err}
	}
	return parsed, nil
}

func (c Config) decodeModel(spec *cpu.Spec) error {
	path := c.path(cpu.FieldModel)
	parsed, err := ReadCPUString(c.Doc, path)
	if err != nil || parsed.Type == "" {
		return err
	}
	if own := cpuType(parsed.Type); own != parsed.Type {
		return preset.ErrorAt(path, "unknown CPU type %q: that is libvirt's name, and Proxmox says %q", parsed.Type, own)
	}
	spec.Model = new(modelOf(parsed.Type))
	if len(parsed.Flags) > 0 {
		spec.Features = map[string]cpu.Policy{}
	}
	for _, flag := range slices.Sorted(maps.Keys(parsed.Flags)) {
		if err := checkFlagSpelling(path, flag); err != nil {
			return err
		}
		policy := cpu.Disable
		if parsed.Flags[flag] {
			policy = cpu.Require
		}
		spec.Features[cpu.NormalizeFeature(flag)] = policy
	}
	return checkOptions(path, parsed.Other, cpuOptions)
}

func (c Config) decodeNUMA(spec *cpu.Spec) error {
	value, ok := preset.Get(c.Doc, c.path(cpu.FieldNUMA))
	if !ok {
		return nil
	}
	numa, ok := preset.Bool(value.Text())
	if !ok {
		return preset.ErrorAt(c.path(cpu.FieldNUMA), "must be a boolean, such as 0 or 1")
	}
	spec.NUMA = &numa
	return nil
}

func (c Config) decodeLimit(spec *cpu.Spec) error {
	value, ok := preset.Get(c.Doc, c.path(cpu.FieldLimit))
	if !ok {
		return nil
	}
	limit, err := strconv.ParseFloat(strings.TrimSpace(value.Text()), 64)
	if err != nil || math.IsNaN(limit) || math.IsInf(limit, 0) {
		return preset.ErrorAt(c.path(cpu.FieldLimit), "must be a number of host CPUs, from 0 to 128")
	}
	if limit != 0 { // 0 is no limit
		spec.Limit = &limit
	}
	return nil
}

// affinityList is narrower than libvirt's syntax, which cpu.ParseSet reads.
var affinityList = regexp.MustCompile(`^\d+(-\d+)?(\s*,\s*\d+(-\d+)?)*$`)

func parseAffinity(text string) (cpu.Set, error) {
	text = strings.TrimRight(strings.TrimSpace(text), ", ")
	if !affinityList.MatchString(text) {
		return cpu.Set{}, errors.New("must list N or N-M between commas; Proxmox has no ^ exclusion, stride or empty item")
	}
	return cpu.ParseSet(text)
}

func (c Config) decodeAffinity(spec *cpu.Spec) error {
	text, err := preset.Text(c.Doc, c.path(cpu.FieldAffinity))
	if err != nil || text == "" {
		return err
	}
	set, err := parseAffinity(text)
	if err != nil {
		return &computeattr.Error{Path: c.path(cpu.FieldAffinity), Err: err}
	}
	spec.Affinity = &set
	return nil
}
