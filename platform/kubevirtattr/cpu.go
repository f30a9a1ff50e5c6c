package kubevirtattr

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// cpuPaths says where a document keeps each field. VCPUs and Online follow from the other counts.
var cpuPaths = map[cpu.Field]string{
	cpu.FieldArch: archPath, cpu.FieldModel: modelPath, cpu.FieldFeatures: featuresPath,
	cpu.FieldSockets: socketsPath, cpu.FieldCores: coresPath, cpu.FieldThreads: threadsPath, cpu.FieldVCPUs: "", cpu.FieldOnline: "",
	cpu.FieldNUMA: cpuPath + "/numa", cpu.FieldLimit: cpuLimitPath, cpu.FieldRequest: cpuRequestPath, cpu.FieldDedicated: dedicatedPath,
}

// CPU describes what the flavor can do with a [cpu.Spec].
//
// Sockets is maxSockets if there is one, and Online then counts the vCPUs of
// the running sockets. Limit and Request are those of domain.resources. NUMA is
// guestMappingPassthrough. The default model is host-model, or host-passthrough
// on ARM; a cluster may be set up with another.
func (f Flavor) CPU() cpu.Platform {
	platform := cpu.Platform{
		Name:   string(KubeVirt),
		Fields: map[cpu.Field]cpu.Support{},
		Defaults: cpu.Spec{
			Model: new(cpu.HostModel), Sockets: new(1), Cores: new(1), Threads: new(1), NUMA: new(false), Dedicated: new(false),
		},
		Forget: []cpu.Field{cpu.FieldArch}, // The cluster would write one in again.
		Derive: f.derive,
		Verify: vcpus.Verifier(verifyCPU),
	}
	if f == Harvester {
		platform.Name = string(Harvester)
		platform.Forget = append(platform.Forget, cpu.FieldRequest) // The webhook derives one.
	}
	for field := range cpuPaths {
		platform.Fields[field] = cpu.Support{Effect: computeattr.PowerCycle}
	}
	return vcpus.Rehearsed(platform.WithCodec(f.DecodeCPU, f.writeCPU), nil)
}

// goArches maps libvirt's names of architectures to Go's, which KubeVirt uses.
var goArches = map[string]string{"x86_64": "amd64", "aarch64": "arm64", "s390x": "s390x"}

// obsoleteModels get no node label by default, nor do their -v1 forms.
var obsoleteModels = []string{
	"486", "Conroe", "Opteron_G1", "Opteron_G2", "athlon", "core2duo", "coreduo", "kvm32", "kvm64", "n270",
	"pentium", "pentium2", "pentium3", "pentiumpro", "phenom", "qemu32", "qemu64",
}

func isARM(spec cpu.Spec) bool { return vcpus.Value(spec.Arch) == "aarch64" }

// growth follows each flavor's own habit for a bare number of vCPUs, unless the
// VM already has another.
func (f Flavor) growth(now vcpus.Layout) vcpus.Growth {
	if now.Sockets == 1 && (now.Cores > 1 || f == Harvester) {
		return vcpus.ByCores
	}
	return vcpus.BySockets
}

func (f Flavor) derive(spec cpu.Spec) cpu.Spec {
	if isARM(spec) && spec.Model == nil {
		spec.Model = new(cpu.HostPassthrough)
	}
	if layout, err := vcpus.One.With(spec, f.growth(vcpus.One)); err == nil {
		spec.Sockets, spec.Cores, spec.Threads = &layout.Sockets, &layout.Cores, &layout.Threads
	}
	return spec
}

const needsForNUMA = "a NUMA layout needs dedicatedCpuPlacement and hugepages"

func verifyCPU(found *vcpus.Findings, spec cpu.Spec) {
	model, isDedicated := vcpus.Value(spec.Model), vcpus.Value(spec.Dedicated)
	mostDedicatedThreads := 2
	if isARM(spec) {
		mostDedicatedThreads = 1
		found.RefuseIf(model != "" && model != cpu.HostPassthrough, cpu.FieldModel, "arm64 allows only host-passthrough")
	}
	found.RefuseIf(spec.Arch != nil && goArches[*spec.Arch] == "", cpu.FieldArch, "KubeVirt runs x86_64, aarch64 and s390x guests only")
	found.RefuseIf(model == cpu.Maximum, cpu.FieldModel, "KubeVirt has no maximum; use host-passthrough, host-model or a named model")
	found.RefuseIf(vcpus.Value(spec.NUMA) && spec.Dedicated != nil && !isDedicated, cpu.FieldNUMA, needsForNUMA)
	found.RefuseIf(isDedicated && vcpus.Value(spec.Threads) > mostDedicatedThreads, cpu.FieldThreads, "dedicated placement allows 2 threads, and 1 on arm64")
	if spec.Cores != nil && spec.Online != nil && spec.Validate() == nil {
		_, err := vcpus.One.With(spec, vcpus.BySockets)
		found.Add(err)
	}

	found.DoubtFlags(spec)
	isObsolete, isQEMUsName := slices.Contains(obsoleteModels, strings.TrimSuffix(model, "-v1")), model == "host" || model == "max"
	found.WarnIf(isObsolete, cpu.FieldModel, "%s is obsolete: by default no node offers it, so the VM is never scheduled", model)
	found.WarnIf(isQEMUsName, cpu.FieldModel, "%s is taken as a model name that no node offers; use host-passthrough", model)
	if !isQEMUsName {
		found.DoubtModel(spec)
	}
}

// DecodeCPU is the Decode of a [cpu.Codec]. Where doc has no topology, KubeVirt
// takes the sockets from the CPU limit or request, and so does the result.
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
	dedicated := vcpus.Value(spec.Dedicated)
	switch {
	case vcpus.Value(spec.NUMA) && (!dedicated || !d.has("/domain/memory/hugepages")):
		d.refuse(cpu.FieldNUMA, numaPath, needsForNUMA)
	case d.flag(isolatePath) && !dedicated:
		d.refuse(cpu.FieldDedicated, isolatePath, "needs dedicatedCpuPlacement")
	case d.has(cpuPath+"/realtime") && !vcpus.Value(spec.NUMA):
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
