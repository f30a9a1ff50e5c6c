package kubevirtattr

import (
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// EncodeCPU is the Encode of a [cpu.Codec]. False, and a limit or request of 0, remove their settings.
//
// A number of vCPUs that base already has leaves its layout alone, whether that
// is in cores or in sockets. A limit or request never changes the number of
// vCPUs: where KubeVirt would derive another, sockets is written. On Harvester a
// CPU limit that was the number of vCPUs follows that number.
func (f Flavor) EncodeCPU(base computeattr.Blob, spec cpu.Spec) (computeattr.Blob, error) {
	return f.CPU().Codec.Encode(base, spec)
}

// ApplyCPU is the Apply of a [cpu.Codec]. Pass the result to [Flavor.EditRequest].
func (f Flavor) ApplyCPU(base computeattr.Blob, plan computeattr.Plan) (computeattr.Blob, error) {
	return f.CPU().Codec.Apply(base, plan)
}

func (f Flavor) writeCPU(base computeattr.Blob, edit cpu.Edit) (computeattr.Blob, error) {
	d, spec := f.sizedDocument(base), edit.Set
	before := f.counts(d)
	kept := f.clearFields(d, edit, before)
	if spec.Arch != nil {
		d.Set(archPath, goArches[*spec.Arch])
	}
	put(d, modelPath, spec.Model)
	put(d, dedicatedPath, spec.Dedicated)
	if vcpus.Value(spec.NUMA) {
		d.Set(numaPath, computeattr.Blob{})
	} else {
		put(d, cpuPaths[cpu.FieldNUMA], spec.NUMA)
	}
	d.writeFeatures(spec)
	d.writeCPUs(cpu.FieldLimit, spec.Limit)
	d.writeCPUs(cpu.FieldRequest, spec.Request)
	f.writeCounts(d, kept, spec)
	if f == Harvester {
		followSize(d, spec, before.layout().Online(), f.counts(d).layout().Online())
	}
	f.decodeCPU(d) // What stays of base must agree with spec.
	return d.Blob()
}

// clearFields removes the fields that edit clears, and returns the counts that stay.
func (f Flavor) clearFields(d document, edit cpu.Edit, before counts) counts {
	for _, field := range edit.Clear {
		if path := cpuPaths[field]; path != "" {
			d.Remove(path)
		}
	}
	switch {
	case edit.Clears(cpu.FieldSockets):
		d.Remove(maxSocketsPath)
		before.implied = 0
	case edit.Clears(cpu.FieldOnline) && before.layout().OnlineSockets < before.maxSockets:
		d.Remove(maxSocketsPath)
		d.Set(socketsPath, before.maxSockets)
	}
	kept := f.counts(d)
	kept.implied = before.implied // The guest keeps its size, whatever the resources give now.
	return kept
}

// put writes a value that is set. It leaves a zero out, as the API does.
func put[T comparable](d document, path string, value *T) {
	if vcpus.Value(value) != *new(T) {
		d.Set(path, *value)
	} else if value != nil {
		d.Remove(path)
	}
}

// writeFeatures spells out the default policy, so that a plan of the result
// sees another one in the cluster.
func (d document) writeFeatures(spec cpu.Spec) {
	var list []map[string]string
	for _, name := range vcpus.Flags(spec) {
		list = append(list, map[string]string{"name": name, "policy": string(spec.Features[name])})
	}
	if list != nil {
		d.Set(featuresPath, list)
	} else if spec.Features != nil {
		d.Remove(featuresPath)
	}
}

func (d document) writeCPUs(field cpu.Field, cpus *float64) {
	if cpus == nil {
		return
	}
	path, text := cpuPaths[field], strconv.FormatFloat(*cpus, 'f', -1, 64)
	millis, err := quantity.Kubernetes.ParseIn(text, "k")
	switch _, isWhole := millis.Int64(); {
	case err != nil || !isWhole:
		d.refuse(field, path, "Kubernetes counts whole thousandths of a CPU, which %v is not", *cpus)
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
