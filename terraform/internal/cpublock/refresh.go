package cpublock

import (
	"maps"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// Refresh returns the block and the record after a read. A block that no record
// vouches for is dropped, which leaves the resource as if it had just been imported.
func (b Block) Refresh(prior Record, state Values, remote cpu.Spec) (Values, string, error) {
	var projection Values
	if prior.vouched && state != nil {
		assumed, err := b.assume(prior, remote)
		if err == nil {
			projection, err = b.project(prior.owned, assumed)
		}
		if err != nil {
			return nil, "", b.wrap(err)
		}
		// The user's spelling stays, and so does features = {}.
		for field, value := range state {
			if projection.SameField(field, state) {
				projection[field] = value
			}
		}
	}
	record, err := prior.Next(projection, &remote)
	return projection, record, b.wrap(err)
}

// project returns values, with remote's wherever they differ. It goes field by
// field and without ranges, because drift need not be a valid configuration.
func (b Block) project(values Values, remote cpu.Spec) (Values, error) {
	unbounded := b.Platform
	unbounded.Fields = nil
	projection := Values{}
	for field, value := range values {
		spec, err := specOf(field, value)
		if err != nil {
			return nil, err
		}
		plan, err := unbounded.Diff(cpu.Input{Config: spec, Remote: remote})
		if err != nil {
			return nil, err
		}
		if plan.IsEmpty() || !b.supports(field) {
			projection[field] = value
			continue
		}
		drift, err := b.drift(plan.Input())
		if err != nil {
			return nil, err
		}
		maps.Copy(projection, drift)
	}
	return projection, nil
}

// drift returns what Remote has in place of Config.
func (b Block) drift(in computeattr.Input) (Values, error) {
	document, err := computeattr.Rules{}.Project(in.Config, in.Remote)
	if err != nil {
		return nil, err
	}
	spec, err := cpu.Parse([]byte(document.String()))
	if err != nil {
		return nil, err
	}
	return b.valuesOf(spec)
}
