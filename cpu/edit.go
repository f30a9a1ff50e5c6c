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
		err = &FieldError{Field: fieldAt(computeattr.Change{Path: refusal.Path}), Err: refusal.Err}
	}
	if err != nil || plan.IsEmpty() {
		return Edit{}, err
	}
	in, merged, err := specsOf(plan)
	if err != nil {
		return Edit{}, err
	}
	changed := map[Field]computeattr.Op{}
	for _, change := range plan.Changes() {
		changed[fieldAt(change)] = change.Op
	}
	recounts := slices.ContainsFunc(fields, func(f field) bool { return f.isCount() && changed[f.name] != "" })

	// Unchanged fields are written too, or they might move with the others: the
	// default model follows the architecture, and a limit can follow the counts.
	edit := Edit{Set: in.Config}
	edit.Set.Features, edit.Set.Pins = nil, nil
	for _, f := range fields {
		removed := changed[f.name] == computeattr.OpRemove
		switch {
		case removed && f.dropped(&in) && p.forgets(f):
			return Edit{}, fieldErrorf(f.name, "a guest on %s cannot lose this field: set the value that you want", p.name())
		case f.isCount() && !recounts:
			f.clear(&edit.Set)
		case f.name == FieldFeatures || f.name == FieldPins:
			if changed[f.name] != "" {
				f.copy(&edit.Set, &merged)
			}
		case f.name == FieldModel && removed:
			edit.Set.Model = new("")
		case f.name == FieldModel && in.Config.resetsModel() && len(in.Config.Features) == 0:
			edit.Set.Model = nil // it is done, and the server may have spelled out its default
		case removed && !f.isCount():
			edit.Clear = append(edit.Clear, f.name)
		case slices.ContainsFunc(plan.Drift(), func(drift computeattr.Change) bool { return fieldAt(drift) == f.name }),
			!f.isCount() && changed[f.name] == "" && (f.name != FieldModel || !in.Config.resetsModel()) && !f.equal(&in.Config, &merged):
			f.clear(&edit.Set) // Kept drift stays, and so does what the server made of a value.
		}
	}
	for _, f := range p.abandoned(in) {
		if recounts && f.isCount() {
			edit.Clear = append(edit.Clear, f.name)
		}
	}
	return edit, nil
}

func fieldAt(change computeattr.Change) Field {
	name, _, _ := strings.Cut(strings.TrimPrefix(change.Path, "/"), "/")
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

func (f field) dropped(in *Input) bool { return f.isSet(&in.Previous) && !f.isSet(&in.Config) }

func (f field) isLevel() bool {
	return slices.ContainsFunc(topologyFields, func(level field) bool { return level.name == f.name })
}

func (f field) isCount() bool { return f.isLevel() || f.name == FieldVCPUs || f.name == FieldOnline }

// forgets reports whether dropping the field leaves the guest as it is.
func (p Platform) forgets(f field) bool {
	support, _ := p.support(f)
	return support.Effect == computeattr.Replace || support.Effect == computeattr.Refused || slices.Contains(p.Forget, f.name)
}

// abandoned returns the fields that go back to their defaults: those that Config
// drops, and the server's counts that merely echo a dropped one.
func (p Platform) abandoned(in Input) []field {
	isDropped := func(f field) bool { return f.dropped(&in) && !p.forgets(f) }
	resizes := slices.ContainsFunc(fields, func(f field) bool { return isDropped(f) && f.isCount() && f.name != FieldOnline })
	isEcho := func(f field) bool {
		switch maximum, _ := in.Remote.maximum(); f.name {
		case FieldVCPUs:
			return in.Remote.Sockets != nil
		case FieldOnline:
			return in.Remote.Online != nil && *in.Remote.Online == maximum
		}
		return f.isLevel() && (in.Previous.VCPUs != nil || in.Config.VCPUs != nil)
	}
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool {
		follows := resizes && !f.isSet(&in.Config) && !p.forgets(f) && isEcho(f)
		return !isDropped(f) && !follows
	})
}
