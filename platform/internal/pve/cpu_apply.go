package pve

import (
	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// clearCPU returns Doc without the keys of the fields that edit clears.
func (c Config) clearCPU(edit cpu.Edit) (computeattr.Blob, error) {
	e := c.Doc.Edit()
	for _, field := range edit.Clear {
		if field != cpu.FieldVCPUs { // it has no key, and goes with sockets and cores
			e.Remove(c.path(field))
		}
	}
	if edit.Clears(cpu.FieldSockets) {
		e.Remove(c.Root + "/smp") // its obsolete name
	}
	return e.Blob()
}

// ApplyCPU returns Doc with a plan from the platform's Diff carried out.
func (c Config) ApplyCPU(platform cpu.Platform, plan computeattr.Plan) (computeattr.Blob, error) {
	edit, err := platform.Edit(plan)
	if err == nil {
		_, err = platform.Validate(edit.Set)
	}
	if err == nil {
		c.Doc, err = c.clearCPU(edit)
	}
	if err == nil {
		c.Doc, err = c.EncodeCPU(edit.Set)
	}
	if err == nil {
		_, err = c.DecodeCPU() // what stays must agree with what went
	}
	if err != nil {
		return computeattr.Blob{}, err
	}
	return c.Doc, nil
}
