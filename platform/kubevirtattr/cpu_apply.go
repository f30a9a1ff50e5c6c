package kubevirtattr

import (
	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// ApplyCPU returns base with a plan from [cpu.Platform.Diff] carried out. base is
// the document that the plan's Remote was decoded from. Unlike [Flavor.EncodeCPU], it
// removes what the user dropped, and keeps the features that the user never set.
// Pass the result to [Flavor.EditRequest].
func (f Flavor) ApplyCPU(base computeattr.Blob, plan computeattr.Plan) (computeattr.Blob, error) {
	edit, err := f.CPU().Edit(plan)
	if err != nil {
		return computeattr.Blob{}, err
	}
	// The API omits a zero value, so to write one is to remove it.
	for _, field := range edit.Clear {
		switch field {
		case cpu.FieldNUMA:
			edit.Set.NUMA = new(false)
		case cpu.FieldDedicated:
			edit.Set.Dedicated = new(false)
		case cpu.FieldLimit:
			edit.Set.Limit = new(0.0)
		case cpu.FieldRequest:
			edit.Set.Request = new(0.0)
		}
	}
	return f.encode(base, edit)
}

// clearCounts removes the counts that edit clears, and returns those that stay.
func (d document) clearCounts(c counts, edit cpu.Edit) counts {
	drop := func(count *int, path string) {
		*count = 0
		d.Remove(path)
	}
	switch {
	case edit.Clears(cpu.FieldSockets):
		c.implied = 0
		drop(&c.sockets, socketsPath)
		drop(&c.maxSockets, maxSocketsPath)
	case edit.Clears(cpu.FieldOnline) && c.layout().OnlineSockets < c.maxSockets:
		c.sockets = c.maxSockets
		d.Set(socketsPath, c.sockets)
		drop(&c.maxSockets, maxSocketsPath)
	}
	if edit.Clears(cpu.FieldCores) {
		drop(&c.cores, coresPath)
	}
	if edit.Clears(cpu.FieldThreads) {
		drop(&c.threads, threadsPath)
	}
	return c
}
