package kubevirtattr

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// EncodeCPU returns base with the fields that spec sets. An empty model, false,
// and a limit or request of 0 remove their settings. Features take the place of
// base's.
//
// A number of vCPUs that base already has leaves its layout alone, whether that
// is in cores or in sockets. A limit or request never changes the number of
// vCPUs: where KubeVirt would derive another, sockets is written. On Harvester a
// CPU limit that was the number of vCPUs follows that number.
func (f Flavor) EncodeCPU(base computeattr.Blob, spec cpu.Spec) (computeattr.Blob, error) {
	return f.encode(base, cpu.Edit{Set: spec})
}

func (f Flavor) encode(base computeattr.Blob, edit cpu.Edit) (computeattr.Blob, error) {
	if _, err := f.CPU().Validate(edit.Set); err != nil {
		return computeattr.Blob{}, err
	}
	spec := edit.Set.Normalize()
	d := f.sizedDocument(base)
	before := f.counts(d)
	if spec.Arch != nil {
		put(d, archPath, goArches[*spec.Arch])
	}
	if spec.Model != nil {
		put(d, modelPath, *spec.Model)
	}
	if spec.Dedicated != nil {
		put(d, dedicatedPath, *spec.Dedicated)
	}
	if spec.NUMA != nil && *spec.NUMA {
		d.Set(numaPath, computeattr.Blob{})
	} else if spec.NUMA != nil {
		d.Remove(cpuPath + "/numa")
	}
	d.writeFeatures(spec.Features)
	d.writeCPUs(cpu.FieldLimit, cpuLimitPath, spec.Limit)
	d.writeCPUs(cpu.FieldRequest, cpuRequestPath, spec.Request)
	f.writeCounts(d, d.clearCounts(before, edit), spec)
	if f == Harvester {
		followSize(d, spec, before.layout().Online(), f.counts(d).layout().Online())
	}
	f.decodeCPU(d) // What stays of base must agree with spec.
	return d.Blob()
}

// writeFeatures spells out the default policy, so that a plan of the result
// sees another one in the cluster.
func (d document) writeFeatures(features map[string]cpu.Policy) {
	type feature struct {
		Name   string     `json:"name"`
		Policy cpu.Policy `json:"policy"`
	}
	var list []feature
	for _, name := range slices.Sorted(maps.Keys(features)) {
		list = append(list, feature{name, features[name]})
	}
	if list != nil {
		d.Set(featuresPath, list)
	} else if features != nil {
		d.Remove(featuresPath)
	}
}

func (d document) writeCPUs(field cpu.Field, path string, cpus *float64) {
	if cpus == nil {
		return
	}
	text := strconv.FormatFloat(*cpus, 'f', -1, 64)
	millis, err := quantity.Kubernetes.ParseIn(text, "k")
	if _, whole := millis.Int64(); err != nil || !whole {
		d.refuse(field, path, "Kubernetes counts whole thousandths of a CPU, which %v is not", *cpus)
		return
	}
	switch {
	case *cpus == 0:
		d.Remove(path)
	case strings.Contains(text, "."):
		d.Set(path, millis.String()+"m")
	default:
		d.Set(path, text)
	}
}

func (f Flavor) writeCounts(d document, before counts, spec cpu.Spec) {
	was := before.layout()
	if !before.hasTopology() && spec.Cores != nil && before.maxSockets == 0 {
		was = vcpus.One // The resources stop counting once there is a topology.
	}
	layout, err := was.With(spec, f.growth(was))
	if d.Fail(err); d.Err() != nil {
		return
	}
	if spec.Cores != nil || layout.Cores != was.Cores {
		d.Set(coresPath, layout.Cores)
	}
	if spec.Threads != nil || layout.Threads != was.Threads {
		d.Set(threadsPath, layout.Threads)
	}
	setsSize := spec.VCPUs != nil || spec.Online != nil
	now := f.counts(d)
	wouldFollowResources := setsSize && !now.hasTopology()
	if spec.Sockets != nil || now.layout().OnlineSockets != layout.OnlineSockets || wouldFollowResources {
		d.Set(socketsPath, layout.OnlineSockets)
	}
	if before.maxSockets != 0 || layout.OnlineSockets < layout.Sockets {
		d.Set(maxSocketsPath, layout.Sockets)
	}
}

// followSize keeps Harvester's limit from capping a VM that has grown.
func followSize(d document, spec cpu.Spec, was, now int) {
	limitWasSize := d.cpus(cpuLimitPath).Equal(quantity.FromInt(int64(was)))
	if spec.Limit == nil && was != now && limitWasSize {
		d.Set(cpuLimitPath, strconv.Itoa(now))
	}
	limit := d.cpus(cpuLimitPath)
	requestIsAboveLimit := !limit.Equal(quantity.Amount{}) && d.cpus(cpuRequestPath).Cmp(limit) > 0
	if spec.Request == nil && requestIsAboveLimit {
		d.Remove(cpuRequestPath) // The webhook works out a new one.
	}
}
