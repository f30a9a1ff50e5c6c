package cpu

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// Edit is what carrying out a plan does to a guest's document: first Clear, then
// Set. It is for writing a platform. Those under platform/ have ApplyCPU.
type Edit struct {
	// Clear lists the fields that go back to their defaults: those that the user
	// dropped, and the counts that only followed from them. It never has the
	// model, the features or the pins.
	Clear []Field
	// Set holds the fields to write. A removed model is a reset. Features and
	// Pins are nil unless they change, and then whole, with the server's own.
	Set Spec
}

// Clears reports whether Clear has the field.
func (e Edit) Clears(field Field) bool { return slices.Contains(e.Clear, field) }

// Edit works out how to carry out a plan from [Platform.Diff]. The removal of a
// field that a guest cannot lose is refused by name.
func (p Platform) Edit(plan computeattr.Plan) (Edit, error) {
	err := plan.Refusal()
	if refusal, ok := errors.AsType[*computeattr.Error](err); ok {
		err = &FieldError{Field: fieldAt(refusal.Path), Err: refusal.Err}
	}
	if err != nil || plan.IsEmpty() {
		return Edit{}, err
	}
	in, merged, err := specsOf(plan)
	if err != nil {
		return Edit{}, err
	}
	changed, drifted := opsByField(plan.Changes()), opsByField(plan.Drift())
	changesCounts := slices.ContainsFunc(fields, func(f field) bool { return f.isCount() && changed[f.name] != "" })

	// Unchanged fields are written too, or they might move with the others: the
	// default model follows the architecture, and a limit can follow the counts.
	edit := Edit{Set: in.Config}
	edit.Set.Features, edit.Set.Pins = nil, nil
	for _, f := range fields {
		isChanged, isRemoved := changed[f.name] != "", changed[f.name] == computeattr.OpRemove
		isReset := f.name == FieldModel && in.Config.resetsModel()
		isRewritten := !isChanged && !isReset && !f.isCount() && !f.equal(&in.Config, &merged)
		switch {
		case isRemoved && f.isDropped(&in) && p.forgets(f):
			return Edit{}, fieldErrorf(f.name, "a guest on %s cannot lose this field: set the value that you want", p.name())
		case f.isCount() && !changesCounts:
			f.clear(&edit.Set)
		case f.name == FieldFeatures || f.name == FieldPins:
			if isChanged {
				f.copy(&edit.Set, &merged)
			}
		case f.name == FieldModel && isRemoved:
			edit.Set.Model = new("")
		case isReset && len(in.Config.Features) == 0:
			edit.Set.Model = nil // The reset is done, and the server may have spelled out its default.
		case isRemoved && !f.isCount():
			edit.Clear = append(edit.Clear, f.name)
		case drifted[f.name] != "" || isRewritten:
			f.clear(&edit.Set) // The server's value stays.
		}
	}
	for _, f := range p.cleared(in) {
		if changesCounts && f.isCount() {
			edit.Clear = append(edit.Clear, f.name)
		}
	}
	return edit, nil
}

func opsByField(changes []computeattr.Change) map[Field]computeattr.Op {
	ops := map[Field]computeattr.Op{}
	for _, change := range changes {
		ops[fieldAt(change.Path)] = change.Op
	}
	return ops
}

func fieldAt(path string) Field {
	name, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return Field(name)
}

func specsOf(plan computeattr.Plan) (in Input, merged Spec, err error) {
	read := func(doc computeattr.Blob) Spec {
		spec, fault := Parse([]byte(doc.String()))
		err = errors.Join(err, fault)
		return spec
	}
	docs := plan.Input()
	in, merged = Input{Previous: read(docs.Previous), Config: read(docs.Config), Remote: read(docs.Remote)}, read(plan.Merged())
	if fault, ok := errors.AsType[*FieldError](err); ok {
		err = fmt.Errorf("the plan is not one from cpu.Platform.Diff: %w", fault)
	}
	return in, merged, err
}

func (f field) isDropped(in *Input) bool { return f.isSet(&in.Previous) && !f.isSet(&in.Config) }

// forgets reports whether dropping the field leaves the guest as it is.
func (p Platform) forgets(f field) bool {
	support, _ := p.support(f)
	return support.Effect == computeattr.Replace || support.Effect == computeattr.Refused || slices.Contains(p.Forget, f.name)
}

// cleared returns the fields that go back to their defaults: those that Config
// drops, and the server's counts that only followed from a dropped one.
func (p Platform) cleared(in Input) (cleared []field) {
	isRemoved := func(f field) bool { return f.isDropped(&in) && !p.forgets(f) }
	losesSize := slices.ContainsFunc(fields, func(f field) bool { return isRemoved(f) && f.isCount() && f.name != FieldOnline })
	for _, f := range fields {
		isServers := !f.isSet(&in.Config) && !p.forgets(f)
		if isRemoved(f) || losesSize && isServers && f.followsOtherCounts(&in) {
			cleared = append(cleared, f)
		}
	}
	return cleared
}

// followsOtherCounts reports whether the server worked a count out from the others.
func (f field) followsOtherCounts(in *Input) bool {
	switch maximum, _ := in.Remote.maximum(); f.name {
	case FieldVCPUs:
		return in.Remote.Sockets != nil
	case FieldOnline:
		return in.Remote.Online != nil && *in.Remote.Online == maximum
	}
	return f.isInTopology() && (in.Previous.VCPUs != nil || in.Config.VCPUs != nil)
}
