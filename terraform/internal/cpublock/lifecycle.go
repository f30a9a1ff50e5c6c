package cpublock

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/projected"
)

// Initial returns the Spec for the create call, where there is nothing to reset.
func (b Block) Initial(config Values) (cpu.Spec, error) {
	spec, err := config.Spec()
	if err == nil {
		_, err = b.Platform.Validate(spec)
	}
	if err != nil {
		return cpu.Spec{}, b.wrap(err)
	}
	return spec, nil
}

// Review is what planning decides about an update.
type Review struct {
	// Replace holds the fields whose change needs a new machine.
	Replace  []cpu.Field
	Warnings []Diagnostic
}

// Review judges a configuration against the CPU of the last read. Without one,
// and for unknown values, it plans a plain update, which [Block.Plan] refuses
// if a new machine turns out to be needed.
func (b Block) Review(prior Record, config Values) (Review, error) {
	var review Review
	if config.Same(prior.owned) || prior.remote == nil {
		return review, nil
	}
	undecided := config.undecided(counts)
	plan, err := b.diff(prior.owned.without(undecided...), config.without(undecided...), *prior.remote)
	if err != nil {
		return review, b.wrap(err)
	}
	// A read that says nothing may be a failed lookup: no reason to destroy a machine.
	if plan.Effect() == computeattr.Replace && prior.remote.Equal(cpu.Spec{}) {
		return review, nil
	}
	review.Replace = replaced(plan)
	for _, w := range projected.EffectWarnings(b.Key(), plan) {
		review.Warnings = append(review.Warnings, Diagnostic{Summary: w.Summary, Detail: w.Detail})
	}
	for _, field := range b.released(prior.owned, config) {
		review.Warnings = append(review.Warnings, Diagnostic{
			Summary: b.address(field) + " keeps its value, and is no longer managed",
			Detail:  "Resetting it would need a new machine. To get one, set the value that you want.",
		})
	}
	return review, nil
}

// Plan returns what an update must do to a fresh read of the CPU.
func (b Block) Plan(prior Record, config Values, remote cpu.Spec) (computeattr.Plan, error) {
	previous := prior.owned
	if config.Same(previous) {
		// The user approved no change to the block, so drift stays until they do.
		previous, config = nil, nil
	}
	plan, err := b.diff(previous, config, remote)
	if fields := replaced(plan); len(fields) > 0 {
		return computeattr.Plan{}, fmt.Errorf("changing %s needs a new machine, but an update in place was planned from an older or empty read; "+
			"plan again with a refresh, or with -replace", b.address(fields[0]))
	}
	return plan, b.wrap(err)
}

func (b Block) diff(previous, config Values, remote cpu.Spec) (computeattr.Plan, error) {
	in := cpu.Input{Remote: remote}
	var err error
	if in.Previous, err = previous.without(b.released(previous, config)...).Spec(); err != nil {
		return computeattr.Plan{}, err
	}
	if in.Config, err = config.Spec(); err != nil {
		return computeattr.Plan{}, err
	}
	return b.Platform.Diff(in)
}

// released returns the dropped fields that only a new machine could reset.
// Deleting a line of configuration never destroys a machine.
func (b Block) released(previous, config Values) []cpu.Field {
	return slices.DeleteFunc(b.fields(), func(field cpu.Field) bool {
		return !previous.has(field) || config.has(field) || b.Platform.Fields[field].Effect != computeattr.Replace
	})
}

func replaced(plan computeattr.Plan) []cpu.Field {
	var fields []cpu.Field
	for _, change := range plan.Changes() {
		if change.Effect == computeattr.Replace {
			name, _, _ := strings.Cut(strings.TrimPrefix(change.Path, "/"), "/")
			fields = append(fields, cpu.Field(name))
		}
	}
	return slices.Compact(fields)
}

// Refresh returns the block and the record after a read. A block that no record
// vouches for is dropped, which leaves the resource as if it had just been imported.
func (b Block) Refresh(prior Record, state Values, remote cpu.Spec) (Values, string, error) {
	var projection Values
	if prior.vouched && state != nil {
		var err error
		if projection, err = b.project(prior.owned, remote); err != nil {
			return nil, "", b.wrap(err)
		}
		// The user's spelling stays, and so does features = {}.
		for field, value := range state {
			if projection.SameField(field, state) {
				projection[field] = value
			}
		}
	}
	record, err := Store(projection, &remote)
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
