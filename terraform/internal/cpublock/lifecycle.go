package cpublock

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// Record is what an adapter keeps beside the block. Created says that the
// machine was made from this block, which has not since let go of a model.
type Record struct {
	lifecycle.Record
	Values Values // the fields of Owned
}

// NewMachine returns the record of a machine that is about to be created.
func NewMachine() Record { return Record{Record: lifecycle.Record{Created: true}} }

// ImportedMachine returns the record of a machine that was made elsewhere.
func ImportedMachine() Record { return Record{Record: lifecycle.Record{Imported: true}} }

// Load reads a stored record.
func (b Block) Load(text string) (prior Record, err error) {
	if prior.Record, err = lifecycle.Load(text); err != nil || !prior.KnowsOwned {
		return prior, b.wrap(err)
	}
	prior.Values = b.valuesOf(prior.Owned)
	if prior.Owned, err = prior.Values.document(); err != nil {
		return Record{}, b.wrap(fmt.Errorf("the state is damaged: %w", err))
	}
	return prior, nil
}

// Owns reports whether the user manages a field.
func (r Record) Owns(field cpu.Field) bool { return r.Values.has(field) }

// UsersFields returns the planned fields that are the user's. Inherited state has
// fields that the record does not own, and ignore_changes copies them into a plan.
// Such a field counts only if config asks for it too.
func (r Record) UsersFields(planned, state, config Values) Values {
	if planned.Same(state) {
		return r.Values
	}
	own := maps.Clone(planned)
	for field := range state {
		if !r.Owns(field) && planned.SameField(field, state) && !planned.SameField(field, config) {
			delete(own, field)
		}
	}
	return own
}

func (b Block) lifecycle(prior Record) lifecycle.Lifecycle {
	l := lifecycle.Lifecycle{Name: b.Key(), Planner: planner{b, prior}, Empty: lifecycle.EmptyIsDoubtful}
	if b.AllowEmpty {
		l.Empty = lifecycle.EmptyIsValid
	}
	return l
}

func (b Block) wrap(err error) error { return lifecycle.Wrap(b.Key(), err) }

// Initial returns the Spec for the create call, where there is nothing to reset.
func (b Block) Initial(config Values) (cpu.Spec, error) {
	spec, err := config.spec()
	if err == nil {
		_, err = b.Platform.Validate(spec)
	}
	return spec, b.wrap(err)
}

// Review is [lifecycle.Lifecycle.Review] of the fields that are known.
func (b Block) Review(prior Record, config Values) (lifecycle.Review, error) {
	decided, open := b.decided(config)
	known, knownErr := decided.document()
	owned := prior.Owned.Edit()
	owned.Fail(knownErr)
	for _, path := range open {
		owned.Remove(path)
	}
	var err error
	if prior.Owned, err = owned.Blob(); err != nil {
		return lifecycle.Review{}, b.wrap(err)
	}
	review, err := b.lifecycle(prior).Review(prior.Record, known)
	for _, field := range b.Chosen() {
		stays := b.isFixed(field) || slices.Contains(b.Platform.Forget, field)
		if stays && prior.Owns(field) && !config.has(field) {
			review.Warnings = append(review.Warnings, lifecycle.Diagnostic{
				Summary: b.address(field) + " keeps its value, and is no longer managed",
				Detail:  "The platform cannot reset it on this machine. To change it, set the value that you want.",
			})
		}
	}
	return review, err
}

// Plan is [lifecycle.Lifecycle.Update], beside the documents of JSON attributes.
func (b Block) Plan(prior Record, config Values, remote cpu.Spec, attributes ...computeattr.Blob) (computeattr.Plan, Record, error) {
	wanted, held, err := b.documents(config, remote)
	if err != nil {
		return computeattr.Plan{}, prior, err
	}
	ceded := prior.Record
	if ceded.Owned, err = b.withoutMoved(prior.Owned, wanted, attributes); err != nil {
		return computeattr.Plan{}, prior, b.wrap(err)
	}
	plan, begun, err := b.lifecycle(prior).Update(ceded, wanted, held)
	begun.Owned = prior.Owned
	return plan, Record{begun, prior.Values}, err
}

// Applied returns the record after config was applied. Remote is nil if it was not read.
func (b Block) Applied(prior Record, config Values, remote *cpu.Spec) (string, []lifecycle.Diagnostic, error) {
	wanted, held, err := b.documents(config, *cmp.Or(remote, &cpu.Spec{}))
	dropsModel := prior.Owns(cpu.FieldModel) && !config.has(cpu.FieldModel)
	prior.Created = prior.Created && !dropsModel
	read := &held
	if remote == nil {
		read = nil
	}
	next, warnings := b.lifecycle(prior).Applied(prior.Record, wanted, read)
	return next.String(), warnings, err
}

// Refresh returns the block and the record after a read. A block that the record does
// not know as the user's is dropped, which leaves the resource as if it had just been imported.
func (b Block) Refresh(prior Record, state Values, remote cpu.Spec) (Values, string, []lifecycle.Diagnostic, error) {
	if state == nil {
		prior.Owned, prior.Applied = computeattr.Blob{}, computeattr.Blob{}
	}
	held, err := computeattr.From(remote)
	if err != nil {
		return state, "", nil, b.wrap(err)
	}
	next, warnings := b.lifecycle(prior).Refresh(prior.Record, held)
	hasUsersBlock := prior.KnowsOwned && state != nil
	if next.Owned.IsEmpty() && !hasUsersBlock {
		return nil, next.String(), warnings, nil
	}
	return b.valuesOf(next.Owned).spelledAs(state), next.String(), warnings, nil
}

func (b Block) documents(config Values, remote cpu.Spec) (wanted, held computeattr.Blob, err error) {
	wanted, wantedErr := config.document()
	held, heldErr := computeattr.From(remote)
	return wanted, held, b.wrap(errors.Join(wantedErr, heldErr))
}

// isFixed reports whether no update can change a field.
func (b Block) isFixed(field cpu.Field) bool {
	effect := b.Platform.Fields[field].Effect
	return effect == computeattr.Replace || effect == computeattr.Refused
}
