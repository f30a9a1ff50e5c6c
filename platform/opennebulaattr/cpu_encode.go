package opennebulaattr

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// EncodeCPU is the Encode of a [cpu.Codec]. It writes strings, under the keys
// that base already has, in whatever case.
//
// The server wants a topology whole and equal to VCPU, so counts that follow
// from the set ones are written too. CPU is written only if Request is set,
// although a VM cannot be created without it. A new size drops the NUMA_NODEs
// that the server made, since it makes them again.
func EncodeCPU(base computeattr.Blob, spec cpu.Spec) (computeattr.Blob, error) {
	return CPU().Codec.Encode(base, spec)
}

// ApplyCPU is the Apply of a [cpu.Codec]. Pass the result to [EditRequest].
// A resize cannot unset VCPU, so the removal of a count writes the smallest size
// that the VM's sockets and threads allow.
func ApplyCPU(base computeattr.Blob, plan computeattr.Plan) (computeattr.Blob, error) {
	return CPU().Codec.Apply(base, plan)
}

func writeCPU(base computeattr.Blob, edit cpu.Edit) (computeattr.Blob, error) {
	w := writer{base.Edit()}
	spec := w.clearFields(edit)
	if spec.Request != nil {
		w.set(strconv.FormatFloat(*spec.Request, 'f', -1, 64), "CPU")
	}
	w.writeCounts(spec)
	if spec.Arch != nil {
		w.set(*spec.Arch, "OS", "ARCH")
	}
	if spec.Model != nil {
		w.set(*spec.Model, "CPU_MODEL", "MODEL")
	}
	if spec.Features != nil {
		w.set(strings.Join(vcpus.Flags(spec), ","), "CPU_MODEL", "FEATURES")
	}
	doc, err := w.Blob()
	w.Fail(err)
	now, err := DecodeCPU(doc) // What stays of base must agree with spec.
	w.Fail(err)
	if spec.Request != nil && now.Request != nil && *spec.Request != *now.Request {
		w.Fail(cpu.FieldRequest.Errorf("on a pinned VM, OpenNebula overwrites CPU with VCPU, which is %v", *now.Request))
	}
	if vcpus.Value(spec.NUMA) && !vcpus.Value(now.NUMA) {
		w.Fail(errNUMA)
	}
	return w.Blob()
}

// clearFields removes what edit clears, and returns the fields to write.
func (w writer) clearFields(edit cpu.Edit) cpu.Spec {
	now, spec := w.counts(), edit.Set
	if edit.Clears(cpu.FieldArch) {
		w.set("", "OS", "ARCH")
	}
	dropsSize := edit.Clears(cpu.FieldVCPUs) || edit.Clears(cpu.FieldCores)
	setsSize := cmp.Or(spec.VCPUs, spec.Cores, spec.Online) != nil
	switch {
	case now.hasTopology:
		if layout, err := now.layout(); err == nil && dropsSize && !setsSize {
			spec.VCPUs = new(*cmp.Or(spec.Sockets, &layout.Sockets) * *cmp.Or(spec.Threads, &layout.Threads))
		}
	case edit.Clears(cpu.FieldVCPUs):
		w.set("", "VCPU_MAX")
		if edit.Clears(cpu.FieldOnline) {
			w.setCount(1, "VCPU")
		}
	case edit.Clears(cpu.FieldOnline) && now.ceiling != 0:
		w.setCount(now.ceiling, "VCPU")
	}
	return spec
}

// writer changes a template by its upper-case names.
type writer struct{ *computeattr.Editor }

// set removes the value if text is empty, and with it a section left empty.
func (w writer) set(text string, names ...string) {
	if text != "" {
		w.Set(locate(w, names...), text)
		return
	}
	w.Remove(locate(w, names...))
	if lookup(w, names[0]).String() == "{}" {
		w.Remove(locate(w, names[0]))
	}
}

func (w writer) setCount(count int, names ...string) { w.set(strconv.Itoa(count), names...) }

// counts returns those that the template has so far. A bad one fails the writer.
func (w writer) counts() counts {
	r := reader{doc: w}
	c := r.counts()
	w.Fail(r.err)
	return c
}

func (w writer) writeCounts(spec cpu.Spec) {
	now := w.counts()
	setsThreads := spec.Threads != nil && now.hasTopology
	if spec.Dedicated != nil && *spec.Dedicated != now.pinning.isDedicated() {
		now.pinning, now.hasTopology = pinNone, true
		if *spec.Dedicated {
			now.pinning = pinThread // a whole host thread for each vCPU
		}
		w.set(string(now.pinning), "TOPOLOGY", "PIN_POLICY")
	} else if !hasCounts(spec) && !setsThreads {
		return
	}
	if now.hasTopology || hasTopology(spec) {
		w.writeTopology(now, spec)
	} else {
		w.writeFlat(now, spec)
	}
}

func (w writer) writeFlat(now counts, spec cpu.Spec) {
	maximum, online := now.ceiling, now.online
	if spec.VCPUs != nil {
		maximum = *spec.VCPUs
		hasHeadroom := 0 < now.online && now.online < now.ceiling
		if !hasHeadroom || now.online > maximum {
			online = maximum
		}
	}
	if spec.Online != nil {
		online = *spec.Online
	}
	if maximum != 0 && online > maximum {
		w.Fail(cpu.FieldOnline.Errorf("%d exceeds VCPU_MAX, which is %d; set vcpus too", online, maximum))
	}
	w.setCount(online, "VCPU")
	if online < maximum || now.ceiling != 0 {
		w.setCount(maximum, "VCPU_MAX")
	}
}

func (w writer) writeTopology(now counts, spec cpu.Spec) {
	layout, err := now.layout()
	if err == nil {
		layout, err = layout.With(spec, vcpus.ByCores)
	}
	if err == nil && (layout.Online() < layout.Maximum() || now.ceiling != 0) {
		err = errHotplugTopology
	}
	if w.Fail(err); err != nil {
		return
	}
	if layout.Maximum() != now.online || layout.Sockets != now.sockets {
		w.dropAutomaticNodes()
	}
	w.setCount(layout.Maximum(), "VCPU")
	// Unpinned, the server takes all three counts or none.
	all := now.pinning == pinNone && (hasTopology(spec) || now.sockets+now.cores+now.threads != 0)
	write := func(key string, count, present int, isAskedFor bool) {
		if all || present != 0 || isAskedFor {
			w.setCount(count, "TOPOLOGY", key)
		}
	}
	write("SOCKETS", layout.Sockets, now.sockets, spec.Sockets != nil || layout.Sockets > 1)
	write("CORES", layout.Cores, now.cores, spec.Cores != nil)
	write("THREADS", layout.Threads, now.threads, spec.Threads != nil && now.pinning != pinNone)
}

// layout fills in the counts that a template leaves open.
func (c counts) layout() (vcpus.Layout, error) {
	spec := cpu.Spec{Sockets: vcpus.IfSet(c.sockets), Cores: vcpus.IfSet(c.cores), Threads: vcpus.IfSet(c.threads), VCPUs: vcpus.IfSet(c.online)}
	if c.pinning != pinNone {
		spec.Sockets = new(cmp.Or(c.sockets, c.numaNodes, 1))
	}
	if c.pinning != pinNone && c.cores != 0 && c.threads == 0 {
		spec.Threads = vcpus.IfSet(c.online / *spec.Sockets / c.cores)
	}
	return vcpus.One.With(spec, vcpus.ByCores)
}
