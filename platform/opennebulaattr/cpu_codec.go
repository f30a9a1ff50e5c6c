package opennebulaattr

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
	"github.com/computekit/computekit/platform/preset"
)

// DecodeCPU is the Decode of a [cpu.Codec]. It gives the counts that the server would write into TOPOLOGY.
// A template that only lacks CPU may be meant to extend another, so that is a warning of [CPU]'s Validate.
func DecodeCPU(doc computeattr.Blob) (cpu.Spec, error) {
	e := editor{doc.Edit()}
	written := e.counts()
	c := written.completed()
	e.checkTopology(written, c)
	spec := c.spec()
	spec.Online, spec.Dedicated, spec.NUMA = vcpus.IfSet(c.online), vcpus.IfSet(c.isDedicated), vcpus.IfSet(hasNUMA(doc))
	spec.Arch, spec.Model = e.text("OS", "ARCH"), e.text("CPU_MODEL", "MODEL")
	if features := e.text("CPU_MODEL", "FEATURES"); features != nil {
		spec.Features = map[string]cpu.Policy{}
		for name := range strings.SplitSeq(*features, ",") {
			spec.Features[strings.TrimSpace(name)] = cpu.Require
		}
		delete(spec.Features, "")
	}
	if spec.Request = vcpus.IfSet(shareOf(lookup(doc, "CPU"))); spec.Request == nil && has(doc, "CPU") {
		e.fail(errShare, "CPU")
	}
	if c.isPinned && !c.isDedicated { // The server overwrites CPU, and no field tells Effective so.
		spec.Request = new(float64(c.online))
	}
	if e.Err() == nil && c.ceiling != 0 && c.online > c.ceiling { // A resize can cause this, and can mend it.
		return spec.Normalize(), preset.ErrorAt(locate(doc, "VCPU"), "%d exceeds VCPU_MAX, which is %d", c.online, c.ceiling)
	}
	_, err := CPU().Validate(spec)
	if e.Fail(err); e.Err() != nil {
		return cpu.Spec{}, e.Err()
	}
	return spec.Normalize(), nil
}

// EncodeCPU is the Encode of a [cpu.Codec]. It writes strings, under base's keys in whatever case they have.
// The server wants a topology whole and equal to VCPU, so counts that follow from the set ones are written
// too. CPU is written only if Request is set, although a VM cannot be created without it.
func EncodeCPU(base computeattr.Blob, spec cpu.Spec) (computeattr.Blob, error) {
	return CPU().Codec.Encode(base, spec)
}

// ApplyCPU is the Apply of a [cpu.Codec]. A resize cannot unset VCPU, so the removal of a count writes
// the smallest size that the VM's sockets and threads allow.
func ApplyCPU(base computeattr.Blob, plan computeattr.Plan) (computeattr.Blob, error) {
	return CPU().Codec.Apply(base, plan)
}

func writeCPU(base computeattr.Blob, edit cpu.Edit) (computeattr.Blob, error) {
	e, spec := editor{base.Edit()}, edit.Set
	if spec.Request != nil {
		e.set(strconv.FormatFloat(*spec.Request, 'f', -1, 64), "CPU")
	}
	e.writeCounts(e.clearCounts(edit))
	if spec.Arch != nil || edit.Clears(cpu.FieldArch) {
		e.set(vcpus.Value(spec.Arch), "OS", "ARCH")
	}
	if spec.Model != nil {
		e.set(*spec.Model, "CPU_MODEL", "MODEL")
	}
	if spec.Features != nil {
		e.set(strings.Join(vcpus.Flags(spec), ","), "CPU_MODEL", "FEATURES")
	}
	doc, err := e.Blob()
	now, decodeErr := DecodeCPU(doc) // What stays of base must agree with spec.
	e.Fail(cmp.Or(err, decodeErr))
	if spec.Request != nil && *spec.Request != vcpus.Value(now.Request) {
		e.Fail(cpu.FieldRequest.Errorf("%s, which is %v", overwritesCPU, vcpus.Value(now.Request)))
	}
	if vcpus.Value(spec.NUMA) && now.NUMA == nil {
		e.Fail(errNUMA)
	}
	return e.Blob()
}

// editor reads and changes a template by its upper-case names.
type editor struct{ *computeattr.Editor }

func (e editor) fail(cause error, names ...string) {
	e.Fail(&computeattr.Error{Path: locate(e, names...), Err: cause})
}

func (e editor) text(section, key string) *string {
	if value := lookup(e, section); value.Kind() != computeattr.Object && !preset.IsBlank(value) {
		e.fail(errors.New("must be a section"), section)
	}
	text, err := preset.Text(e, locate(e, section, key))
	e.Fail(err)
	return vcpus.IfSet(text)
}

// set removes the value if text is empty, and with it a section left empty.
func (e editor) set(text string, names ...string) {
	if text != "" {
		e.Set(locate(e, names...), text)
		return
	}
	e.Remove(locate(e, names...))
	if lookup(e, names[0]).String() == "{}" {
		e.Remove(locate(e, names[0]))
	}
}
