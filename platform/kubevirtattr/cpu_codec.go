package kubevirtattr

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
	"github.com/computekit/computekit/platform/preset"
)

// DecodeCPU is the Decode of a [cpu.Codec]. Where doc has no topology, KubeVirt takes the sockets from the
// CPU limit or request, and so does the result.
func (f Flavor) DecodeCPU(doc computeattr.Blob) (cpu.Spec, error) {
	g := f.guest(doc)
	if spec := g.cpu(); g.Err() == nil {
		return spec.Normalize(), nil
	}
	return cpu.Spec{}, g.Err()
}

func (g guest) cpu() cpu.Spec {
	c, arch := g.counts(), g.text(archPath)
	if arch != goArches[cpu.NormalizeArch(arch)] {
		g.refuse(cpu.FieldArch, archPath, "must be amd64, arm64 or s390x")
	}
	spec := cpu.Spec{
		Arch: vcpus.IfSet(cpu.NormalizeArch(arch)), Model: vcpus.IfSet(g.text(modelPath)), Features: g.features(),
		Sockets: vcpus.IfSet(cmp.Or(c.maxSockets, c.sockets, c.implied)), Cores: vcpus.IfSet(c.cores), Threads: vcpus.IfSet(c.threads),
		NUMA: vcpus.IfSet(g.get(numaPath, computeattr.Object).Text() != ""), Dedicated: vcpus.IfSet(g.flag(dedicatedPath)),
		Limit: vcpus.IfSet(g.cpus(cpuLimitPath).Float64()), Request: vcpus.IfSet(g.cpus(cpuRequestPath).Float64()),
	}
	if c.maxSockets != 0 {
		spec.VCPUs, spec.Online = new(c.layout().Maximum()), new(c.layout().Online())
	}
	if err := checkMaxSockets(c.layout().OnlineSockets, c.maxSockets); err != nil {
		g.Fail(&cpu.FieldError{Field: cpu.FieldSockets, Err: err})
	}
	g.checkPlacement(spec, c.layout().Online())
	g.Fail(vcpus.ValidateAt(g.flavor.CPU(), spec, cpuPaths))
	return spec
}

// refuse names both the field of a Spec and the path in the document.
func (d document) refuse(field cpu.Field, path, format string, args ...any) {
	d.Fail(&cpu.FieldError{Field: field, Err: preset.ErrorAt(path, format, args...)})
}

func (g guest) features() (features map[string]cpu.Policy) {
	for i, item := range g.get(featuresPath, computeattr.Array).Items() {
		path, name := featuresPath+"/"+strconv.Itoa(i), preset.At(item, "/name")
		switch {
		case name.Kind() != computeattr.String:
			g.refuse(cpu.FieldFeatures, path, "a feature is an object with a name")
		case features[name.Text()] != "":
			g.refuse(cpu.FieldFeatures, path, "%.64q is listed twice", name.Text())
		}
		if features == nil {
			features = map[string]cpu.Policy{}
		}
		features[name.Text()] = cmp.Or(cpu.Policy(preset.At(item, "/policy").Text()), cpu.Require)
	}
	return features
}

func checkMaxSockets(sockets, ceiling int) error {
	if ceiling != 0 && sockets > ceiling {
		return preset.ErrorAt(maxSocketsPath, "sockets exceeds maxSockets, which must be at least %d", sockets)
	}
	return nil
}

// checkPlacement applies the rules that reach beyond the fields of a Spec.
func (g guest) checkPlacement(spec cpu.Spec, online int) {
	const mustMatch = "with dedicated placement it must equal the %d vCPUs"
	differs := func(cpus *float64) bool { return cpus != nil && *cpus != float64(online) }
	switch {
	case spec.NUMA != nil && (spec.Dedicated == nil || !g.has(parentOf(pageSizePath))):
		g.refuse(cpu.FieldNUMA, numaPath, needsForNUMA)
	case g.flag(isolatePath) && spec.Dedicated == nil:
		g.refuse(cpu.FieldDedicated, isolatePath, "needs dedicatedCpuPlacement")
	case g.has(realtimePath) && spec.NUMA == nil:
		g.refuse(cpu.FieldNUMA, realtimePath, "needs dedicatedCpuPlacement and numa.guestMappingPassthrough")
	case spec.Dedicated == nil:
	case differs(spec.Limit):
		g.refuse(cpu.FieldLimit, cpuLimitPath, mustMatch, online)
	case g.flavor == Harvester: // Its webhook sets the requests to the limits.
	case differs(spec.Request):
		g.refuse(cpu.FieldRequest, cpuRequestPath, mustMatch, online)
	default:
		if request, limit := g.bytes(memoryRequestPath), g.bytes(memoryLimitPath); request != 0 && limit != 0 && request != limit {
			g.refuse(cpu.FieldDedicated, memoryRequestPath, "with dedicated placement it must equal the limit")
		}
	}
}

// counts are as a document has them; 0 is absent.
type counts struct {
	sockets, maxSockets, cores, threads int
	implied                             int // the sockets that the resources give, if they do
}

func (g guest) counts() counts {
	c := counts{
		sockets: g.count(socketsPath), maxSockets: g.count(maxSocketsPath), cores: g.count(coresPath), threads: g.count(threadsPath),
	}
	if !c.hasTopology() && g.flavor != Harvester {
		c.implied = int(cmp.Or(roundUp(g.cpus(cpuLimitPath)), roundUp(g.cpus(cpuRequestPath))))
	}
	return c
}

func (c counts) hasTopology() bool { return c.sockets+c.cores+c.threads != 0 }

func (c counts) layout() vcpus.Layout {
	layout := vcpus.Layout{OnlineSockets: cmp.Or(c.sockets, c.implied, 1), Cores: max(c.cores, 1), Threads: max(c.threads, 1)}
	layout.Sockets = cmp.Or(c.maxSockets, layout.OnlineSockets)
	return layout
}

// EncodeCPU is the Encode of a [cpu.Codec]. False, and a limit or request of 0, remove their settings.
//
// A number of vCPUs that base already has leaves its layout alone. A limit or request never changes that number:
// where KubeVirt would derive another, sockets is written. On Harvester a limit that was the number follows it.
func (f Flavor) EncodeCPU(base computeattr.Blob, spec cpu.Spec) (computeattr.Blob, error) {
	return f.CPU().Codec.Encode(base, spec)
}

// ApplyCPU is the Apply of a [cpu.Codec].
func (f Flavor) ApplyCPU(base computeattr.Blob, plan computeattr.Plan) (computeattr.Blob, error) {
	return f.CPU().Codec.Apply(base, plan)
}

func (f Flavor) writeCPU(base computeattr.Blob, edit cpu.Edit) (computeattr.Blob, error) {
	g, spec := f.guest(base), edit.Set
	before := g.counts()
	kept := g.clearFields(edit, before)
	if spec.Arch != nil {
		g.Set(archPath, goArches[*spec.Arch])
	}
	put(g, modelPath, spec.Model)
	put(g, dedicatedPath, spec.Dedicated)
	if vcpus.Value(spec.NUMA) {
		g.Set(numaPath, computeattr.Blob{})
	} else {
		put(g, parentOf(numaPath), spec.NUMA)
	}
	// The default policy is spelled out, so that a plan of the result sees another one in the cluster.
	var features []map[string]string
	for _, name := range vcpus.Flags(spec) {
		features = append(features, map[string]string{"name": name, "policy": string(spec.Features[name])})
	}
	if features != nil {
		g.Set(featuresPath, features)
	} else if spec.Features != nil {
		g.Remove(featuresPath)
	}
	g.writeCPUs(cpu.FieldLimit, spec.Limit)
	g.writeCPUs(cpu.FieldRequest, spec.Request)
	g.writeCounts(kept, spec)
	if f == Harvester {
		g.followSize(spec, before.layout().Online())
	}
	g.cpu() // What stays of base must agree with spec.
	return g.Blob()
}

// clearFields removes the fields that edit clears, and returns the counts that stay.
func (g guest) clearFields(edit cpu.Edit, before counts) counts {
	for _, field := range edit.Clear {
		if path := cpuPaths[field]; path != "" {
			g.Remove(path)
		}
	}
	switch {
	case edit.Clears(cpu.FieldSockets):
		g.Remove(maxSocketsPath)
		before.implied = 0
	case edit.Clears(cpu.FieldOnline) && before.layout().OnlineSockets < before.maxSockets:
		g.Remove(maxSocketsPath)
		g.Set(socketsPath, before.maxSockets)
	}
	kept := g.counts()
	kept.implied = before.implied // The guest keeps its size, whatever the resources give now.
	return kept
}

// put writes a value that is set. It leaves a zero out, as the API does.
func put[T comparable](g guest, path string, value *T) {
	if vcpus.Value(value) != *new(T) {
		g.Set(path, *value)
	} else if value != nil {
		g.Remove(path)
	}
}

func (g guest) writeCPUs(field cpu.Field, cpus *float64) {
	if cpus == nil {
		return
	}
	path, text := cpuPaths[field], strconv.FormatFloat(*cpus, 'f', -1, 64)
	switch _, decimals, _ := strings.Cut(text, "."); {
	case len(decimals) > 3:
		g.refuse(field, path, "Kubernetes counts whole thousandths of a CPU, which %v is not", *cpus)
	case *cpus == 0:
		g.Remove(path)
	case decimals != "":
		g.Set(path, strconv.FormatFloat(*cpus*1000, 'f', 0, 64)+"m")
	default:
		g.Set(path, text)
	}
}

func (g guest) writeCounts(before counts, spec cpu.Spec) {
	was := before.layout()
	if !before.hasTopology() && spec.Cores != nil && before.maxSockets == 0 {
		was = vcpus.One // The resources stop counting once there is a topology.
	}
	layout, err := was.With(spec, g.flavor.growth(was))
	g.Fail(err)
	if spec.Cores != nil || layout.Cores != was.Cores {
		g.Set(coresPath, layout.Cores)
	}
	if spec.Threads != nil || layout.Threads != was.Threads {
		g.Set(threadsPath, layout.Threads)
	}
	now := g.counts()
	wouldFollowResources := (spec.VCPUs != nil || spec.Online != nil) && !now.hasTopology()
	if spec.Sockets != nil || now.layout().OnlineSockets != layout.OnlineSockets || wouldFollowResources {
		g.Set(socketsPath, layout.OnlineSockets)
	}
	if before.maxSockets != 0 || layout.OnlineSockets < layout.Sockets {
		g.Set(maxSocketsPath, layout.Sockets)
	}
}

// followSize keeps Harvester's limit from capping a VM that has grown.
func (g guest) followSize(spec cpu.Spec, was int) {
	limit, now := g.cpus(cpuLimitPath).Float64(), g.counts().layout().Online()
	if spec.Limit == nil && was != now && limit == float64(was) {
		limit = float64(now)
		g.writeCPUs(cpu.FieldLimit, &limit)
	}
	if spec.Request == nil && limit != 0 && g.cpus(cpuRequestPath).Float64() > limit {
		g.Remove(cpuRequestPath) // The webhook works out a new one.
	}
}
