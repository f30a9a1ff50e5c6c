package cpublock

import (
	"fmt"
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
	remote, err := b.assume(prior, *prior.remote)
	if err != nil {
		return review, b.wrap(err)
	}
	plan, err := b.diff(prior.owned.without(undecided...), config.without(undecided...), remote)
	if err != nil {
		return review, b.wrap(err)
	}
	review.Replace = replaced(plan)
	if len(review.Replace) > 0 && prior.remote.Equal(cpu.Spec{}) {
		return Review{Warnings: []Diagnostic{{
			Summary: b.address(review.Replace[0]) + " may need a new machine",
			Detail: "The server reported nothing about the CPU, which may be a failed lookup. A machine is never replaced on a guess, " +
				"so the update will be refused. Plan again once the server answers, or with -replace.",
		}}}, nil
	}
	for _, w := range projected.EffectWarnings(b.Key(), plan) {
		review.Warnings = append(review.Warnings, Diagnostic{Summary: w.Summary, Detail: w.Detail})
	}
	for _, field := range b.released(prior.owned, config) {
		review.Warnings = append(review.Warnings, Diagnostic{
			Summary: b.address(field) + " keeps its value, and is no longer managed",
			Detail:  "The platform cannot reset it on this machine. To change it, set the value that you want.",
		})
	}
	return review, nil
}

// Plan returns what an update must do to a fresh read of the CPU.
func (b Block) Plan(prior Record, config Values, remote cpu.Spec) (computeattr.Plan, error) {
	remote, err := b.assume(prior, remote)
	if err != nil {
		return computeattr.Plan{}, b.wrap(err)
	}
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

// assume returns remote with what the record knows where the server is silent.
// Taking that silence for drift could replace the machine on every apply.
func (b Block) assume(prior Record, remote cpu.Spec) (cpu.Spec, error) {
	known := Values{}
	// A machine that was made here without a model has the default one.
	if prior.created && slices.Contains(b.Platform.WriteOnly, cpu.FieldModel) {
		known = zero(cpu.FieldModel)
	}
	for field, value := range prior.owned {
		if b.needsNewMachine(field) || slices.Contains(b.Platform.WriteOnly, field) {
			known[field] = value
		}
	}
	spec, err := known.Spec()
	if err != nil {
		return cpu.Spec{}, err
	}
	return remote.WithDefaults(spec)
}

func (b Block) needsNewMachine(field cpu.Field) bool {
	return b.Platform.Fields[field].Effect == computeattr.Replace
}

func (b Block) diff(previous, config Values, remote cpu.Spec) (computeattr.Plan, error) {
	in := cpu.Input{Remote: remote}
	var err error
	if in.Previous, err = previous.Spec(); err != nil {
		return computeattr.Plan{}, err
	}
	if in.Config, err = config.Spec(); err != nil {
		return computeattr.Plan{}, err
	}
	return b.Platform.Diff(in)
}

// released returns the dropped fields that [cpu.Platform.Diff] leaves as they are.
func (b Block) released(previous, config Values) []cpu.Field {
	return slices.DeleteFunc(b.fields(), func(field cpu.Field) bool {
		stays := b.needsNewMachine(field) || slices.Contains(b.Platform.Forget, field)
		return !stays || !previous.has(field) || config.has(field)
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
