package pve

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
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

// cpuKeys says where the config keeps each field but the model and the features, which share the cpu string.
func (c Config) cpuKeys() preset.CPUKeys {
	return preset.CPUKeys{
		cpu.FieldArch: c.path("arch"), cpu.FieldSockets: c.path("sockets"), cpu.FieldCores: c.path("cores"),
		cpu.FieldOnline: c.path("vcpus"), cpu.FieldNUMA: c.path("numa"), cpu.FieldShares: c.path("cpuunits"),
		cpu.FieldLimit: c.path("cpulimit"), cpu.FieldAffinity: c.path("affinity"),
	}
}

// DecodeCPU returns what the config sets, and refuses what Proxmox would. Where
// all that is wrong is more vcpus than fit, it returns the Spec beside the error.
func (c Config) DecodeCPU() (cpu.Spec, error) {
	keys := c.cpuKeys()
	if !c.isSet("sockets") {
		keys[cpu.FieldSockets] = c.path("smp") // its obsolete name
	}
	spec, err := keys.Decode(c.Doc)
	problems := []error{err, c.decodeCPUString(&spec)}
	if _, err := parseAffinity(c.Text("affinity")); spec.Affinity != nil {
		problems = append(problems, c.errorAt("affinity", err))
	}
	if arch := vcpus.Value(spec.Arch); cpu.NormalizeArch(arch) != arch {
		problems = append(problems, preset.ErrorAt(keys[cpu.FieldArch], "must be x86_64 or aarch64, not %.64q", arch))
	}
	for node := range NUMANodes {
		key := "numa" + strconv.Itoa(node)
		parts, err := c.parts(key, "")
		problems = append(problems, err, checkOptions(c.path(key), parts, numaOptions))
	}
	if err := errors.Join(problems...); err != nil {
		return cpu.Spec{}, err
	}
	spec.Limit = vcpus.IfSet(vcpus.Value(spec.Limit)) // 0 is no limit

	// In a whole config an absent count is 1, so the maximum is known.
	whole := spec
	whole.Sockets, whole.Cores, whole.Online = cmp.Or(spec.Sockets, new(1)), cmp.Or(spec.Cores, new(1)), nil
	keys[cpu.FieldModel], keys[cpu.FieldFeatures], keys[cpu.FieldVCPUs] = c.path("cpu"), c.path("cpu"), c.path("cores")
	if err := vcpus.ValidateAt(CPU("proxmox"), whole, keys); err != nil {
		return cpu.Spec{}, err
	}
	whole.Online = spec.Online
	return spec, vcpus.ValidateAt(CPU("proxmox"), whole, keys)
}

// CPUString reads the cpu key.
func (c Config) CPUString() (pvecpu.String, error) {
	text, err := preset.Text(c.Doc, c.path("cpu"))
	if text == "" {
		return pvecpu.String{}, err
	}
	parsed, err := pvecpu.Parse(text)
	return parsed, c.errorAt("cpu", err)
}

func (c Config) decodeCPUString(spec *cpu.Spec) error {
	path := c.path("cpu")
	parsed, err := c.CPUString()
	if err != nil || parsed.Type == "" {
		return err
	}
	if own := typeOfMode[parsed.Type]; own != "" {
		return preset.ErrorAt(path, "unknown CPU type %q: that is libvirt's name, and Proxmox says %q", parsed.Type, own)
	}
	spec.Model = new(cmp.Or(modeOfType[parsed.Type], parsed.Type))
	if len(parsed.Flags) > 0 {
		spec.Features = map[string]cpu.Policy{}
	}
	for _, flag := range slices.Sorted(maps.Keys(parsed.Flags)) {
		name := cpu.NormalizeFeature(flag)
		if name != flag && slices.Contains(vmFlags, name) {
			return preset.ErrorAt(path, "Proxmox spells the flag %q as %q", flag, name)
		}
		spec.Features[name] = cpu.Disable
		if parsed.Flags[flag] {
			spec.Features[name] = cpu.Require
		}
	}
	return checkOptions(path, parsed.Other, cpuOptions)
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

// format is what the server takes for one option of a property string.
type format struct {
	accepts func(text string) bool
	want    string
}

func matching(pattern, want string) format {
	return format{regexp.MustCompile("^(" + pattern + ")$").MatchString, want}
}

func between(least, most int64) format {
	return format{func(text string) bool {
		n, ok := preset.Whole(text)
		return ok && least <= n && n <= most
	}, fmt.Sprintf("a whole number from %d to %d", least, most)}
}

// The options that a Spec lacks. Servers gain more, so one that is not listed passes.
var (
	cpuOptions = map[string]format{
		"hidden":          {func(text string) bool { _, ok := preset.Bool(text); return ok }, "a boolean, such as 0 or 1"},
		"hv-vendor-id":    matching(`[A-Za-z0-9]{1,12}`, "1 to 12 letters or digits"),
		"phys-bits":       matching(`host|0*([89]|[1-5]\d|6[0-4])`, "a whole number from 8 to 64, or host"),
		"guest-phys-bits": between(32, 64),
		"level":           between(0, 1<<32-1),
	}
	idList      = matching(`\d+(-\d+)?(;\d+(-\d+)?)*`, "N or N-M, with semicolons between items")
	numaOptions = map[string]format{
		"cpus": idList, "hostnodes": idList,
		"memory": matching(`\d+(\.\d+)?`, "a number of MiB, with no suffix"),
		"policy": matching(`preferred|bind|interleave`, "preferred, bind or interleave"),
	}
)

func checkOptions(path string, parts Parts, formats map[string]format) error {
	for _, part := range parts {
		switch f, isKnown := formats[part.Key]; {
		case part.Value == "":
			return preset.ErrorAt(path, "%.64q has no value; the items of a list are separated by a semicolon", part.Key)
		case isKnown && !f.accepts(strings.TrimSpace(part.Value)):
			return preset.ErrorAt(path, "%s must be %s", part.Key, f.want)
		}
	}
	return nil
}

// NUMANodes is the number of keys from numa0 on.
const NUMANodes = 8

// WriteCPU returns Doc with an edit carried out.
func (c Config) WriteCPU(edit cpu.Edit) (computeattr.Blob, error) {
	spec := edit.Set
	// A bare number of vCPUs stays on the guest's sockets if they divide it.
	sockets, _ := preset.Whole(c.Text("sockets"))
	isBare := spec.VCPUs != nil && spec.Sockets == nil && spec.Cores == nil && !edit.Clears(cpu.FieldSockets)
	if isBare && sockets > 0 && int64(*spec.VCPUs)%sockets == 0 {
		spec.Sockets = new(int(sockets))
	}
	edit.Set = vcpus.Spread(spec, vcpus.ByCores)
	doc, err := c.cpuKeys().Write(c.Doc, edit)
	e := doc.Edit()
	e.Fail(err)
	if spec.Model != nil || spec.Features != nil {
		c.writeCPUString(e, spec)
	}
	if spec.NUMA != nil {
		e.Set(c.path("numa"), json.Number(formBool(*spec.NUMA)))
	}
	if edit.Clears(cpu.FieldSockets) {
		e.Remove(c.path("smp"))
	}
	// The server stores more vCPUs than the topology holds, and then cannot boot.
	setsCounts := cmp.Or(spec.Sockets, spec.Cores, spec.VCPUs, spec.Online) != nil
	if doc, err = e.Blob(); err == nil && setsCounts {
		c.Doc, err = doc.Without(c.path("arch")) // A container spells it otherwise, and it has no part in this.
		_, countErr := c.DecodeCPU()
		e.Fail(cmp.Or(err, countErr))
	}
	return e.Blob()
}

// writeCPUString writes the whole string, since Proxmox replaces it as one.
func (c Config) writeCPUString(e *computeattr.Editor, spec cpu.Spec) {
	value, err := c.CPUString()
	e.Fail(err)
	if spec.Model != nil {
		value.Type = *spec.Model
	}
	if spec.Features != nil {
		value.Flags = map[string]bool{}
		for name, policy := range spec.Features {
			value.Flags[name] = policy == cpu.Require
		}
	}
	switch {
	case value.Type != "":
	case len(value.Flags) == 0 && len(value.Other) == 0:
		e.Remove(c.path("cpu"))
		return
	case spec.Model == nil:
		e.Fail(errFlagsNeedModel)
	default: // The rest of the string cannot stay without a type, so the default is spelled out.
		value.Type = defaultModel(preset.At(e, c.path("arch")).Text())
	}
	value.Type = cmp.Or(typeOfMode[value.Type], value.Type)
	text, err := value.Format()
	e.Fail(err)
	e.Set(c.path("cpu"), text)
}
