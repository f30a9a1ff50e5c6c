package kubevirtattr

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// DecodeCPU returns the CPU that doc sets. Where doc has no topology, KubeVirt
// takes the sockets from the CPU limit or request, and so does the result.
// A document that the cluster would refuse is an error.
func (f Flavor) DecodeCPU(doc computeattr.Blob) (cpu.Spec, error) {
	d := f.sizedDocument(doc)
	if spec := f.decodeCPU(d); d.Err() == nil {
		return spec.Normalize(), nil
	}
	return cpu.Spec{}, d.Err()
}

func (f Flavor) decodeCPU(d document) cpu.Spec {
	d.checkParents(numaPath, cpuLimitPath, cpuRequestPath)
	c := f.counts(d)
	spec := cpu.Spec{
		Arch: d.arch(), Model: vcpus.IfSet(d.text(modelPath)), Features: d.features(),
		Sockets: vcpus.IfSet(cmp.Or(c.maxSockets, c.sockets, c.implied)), Cores: vcpus.IfSet(c.cores), Threads: vcpus.IfSet(c.threads),
		NUMA: vcpus.IfSet(d.get(numaPath, computeattr.Object).Kind() == computeattr.Object), Dedicated: vcpus.IfSet(d.flag(dedicatedPath)),
		Limit: vcpus.IfSet(d.cpus(cpuLimitPath).Float64()), Request: vcpus.IfSet(d.cpus(cpuRequestPath).Float64()),
	}
	layout := c.layout()
	if c.maxSockets != 0 {
		spec.VCPUs, spec.Online = new(layout.Maximum()), new(layout.Online())
	}
	if layout.OnlineSockets > layout.Sockets {
		d.refuse(cpu.FieldSockets, maxSocketsPath, "sockets exceeds maxSockets, which must be at least %d", layout.OnlineSockets)
	}
	f.checkPlacement(d, spec, layout)
	_, err := f.CPU().Validate(spec)
	d.Fail(err)
	return spec
}

// counts are as a document has them; 0 is absent.
type counts struct {
	sockets, maxSockets, cores, threads int
	implied                             int // the sockets that the resources give, if they do
}

func (f Flavor) counts(d document) counts {
	c := counts{sockets: d.count(socketsPath), maxSockets: d.count(maxSocketsPath), cores: d.count(coresPath), threads: d.count(threadsPath)}
	if !c.hasTopology() && f != Harvester {
		limit, _ := d.cpus(cpuLimitPath).RoundUp(1).Int64()
		request, _ := d.cpus(cpuRequestPath).RoundUp(1).Int64()
		c.implied = int(cmp.Or(limit, request))
	}
	return c
}

func (c counts) hasTopology() bool { return c.sockets != 0 || c.cores != 0 || c.threads != 0 }

func (c counts) layout() vcpus.Layout {
	online := cmp.Or(c.sockets, c.implied, 1)
	return vcpus.Layout{Sockets: cmp.Or(c.maxSockets, online), Cores: cmp.Or(c.cores, 1), Threads: cmp.Or(c.threads, 1), OnlineSockets: online}
}

func (d document) arch() *string {
	name := d.text(archPath)
	if name != "" && !slices.Contains(slices.Collect(maps.Values(goArches)), name) {
		d.refuse(cpu.FieldArch, archPath, "must be amd64, arm64 or s390x")
	}
	return vcpus.IfSet(cpu.NormalizeArch(name))
}

func (d document) features() map[string]cpu.Policy {
	features := map[string]cpu.Policy{}
	for i, item := range d.get(featuresPath, computeattr.Array).Items() {
		path := featuresPath + "/" + strconv.Itoa(i)
		name, _ := item.Get("/name")
		written, _ := item.Get("/policy")
		policy := cmp.Or(cpu.Policy(written.Text()), cpu.Require)
		switch {
		case name.Kind() != computeattr.String || name.Text() == "":
			d.refuse(cpu.FieldFeatures, path, "a feature is an object with a name")
		case features[name.Text()] != "":
			d.refuse(cpu.FieldFeatures, path, "%.64q is listed twice", name.Text())
		case !slices.Contains([]cpu.Policy{cpu.Require, cpu.Force, cpu.Optional, cpu.Disable, cpu.Forbid}, policy):
			d.refuse(cpu.FieldFeatures, path+"/policy", "no such policy: use require, force, optional, disable or forbid")
		}
		features[name.Text()] = policy
	}
	if len(features) == 0 {
		return nil
	}
	return features
}

// checkPlacement applies the rules that reach beyond the fields of a Spec.
func (f Flavor) checkPlacement(d document, spec cpu.Spec, layout vcpus.Layout) {
	dedicated := vcpus.IsTrue(spec.Dedicated)
	switch {
	case vcpus.IsTrue(spec.NUMA) && (!dedicated || !d.has("/domain/memory/hugepages")):
		d.refuse(cpu.FieldNUMA, numaPath, needsForNUMA)
	case d.flag(isolatePath) && !dedicated:
		d.refuse(cpu.FieldDedicated, isolatePath, "needs dedicatedCpuPlacement")
	case d.has(cpuPath+"/realtime") && !vcpus.IsTrue(spec.NUMA):
		d.refuse(cpu.FieldNUMA, cpuPath+"/realtime", "needs dedicatedCpuPlacement and numa.guestMappingPassthrough")
	}
	if !dedicated {
		return
	}
	const mustMatch = "with dedicated placement it must equal the %d vCPUs"
	online := quantity.FromInt(int64(layout.Online()))
	if spec.Limit != nil && !d.cpus(cpuLimitPath).Equal(online) {
		d.refuse(cpu.FieldLimit, cpuLimitPath, mustMatch, layout.Online())
	}
	if f == Harvester { // Its webhook sets the requests to the limits.
		return
	}
	if spec.Request != nil && !d.cpus(cpuRequestPath).Equal(online) {
		d.refuse(cpu.FieldRequest, cpuRequestPath, mustMatch, layout.Online())
	}
	if request, limit := d.bytes(memoryRequestPath), d.bytes(memoryLimitPath); request != 0 && limit != 0 && request != limit {
		d.refuse(cpu.FieldDedicated, memoryRequestPath, "with dedicated placement it must equal the limit")
	}
}
