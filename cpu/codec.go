package cpu

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// Codec ties a [Spec] to a platform's document, so that a cpu block and a JSON
// attribute can manage one machine.
type Codec struct {
	// Decode returns what a document, or a part of one, sets, without defaults. If its
	// only fault is that the counts disagree, the Spec may come with the error, to be mended.
	Decode func(document computeattr.Blob) (Spec, error)
	// Encode returns base with the set fields written, and all else as it was.
	// Features and Pins each take the place of base's, and a reset removes the model.
	Encode func(base computeattr.Blob, spec Spec) (computeattr.Blob, error)
	// Apply carries out a plan from [Platform.Diff] on the document that its Remote came
	// from. It removes what the user dropped, and keeps the flags and pins of others.
	Apply func(base computeattr.Blob, plan computeattr.Plan) (computeattr.Blob, error)
}

// Edit is a change to a guest's document: first Clear, then Set.
type Edit struct {
	// Clear lists the fields that go back to their defaults, but never the model, features or pins.
	Clear []Field
	// Set holds the fields to write, valid and normalised. A removed model is a
	// reset. Features and Pins are nil unless they change, and then whole.
	Set Spec
}

// Clears reports whether Clear has the field.
func (e Edit) Clears(field Field) bool { return slices.Contains(e.Clear, field) }

// WithCodec returns the platform with a [Codec] that reads and edits its document through these.
func (p Platform) WithCodec(
	decode func(computeattr.Blob) (Spec, error),
	write func(computeattr.Blob, Edit) (computeattr.Blob, error),
) Platform {
	encode := func(base computeattr.Blob, edit Edit) (computeattr.Blob, error) {
		if _, err := p.Validate(edit.Set); err != nil {
			return computeattr.Blob{}, err
		}
		edit.Set = edit.Set.Normalize()
		return write(base, edit)
	}
	p.Codec.Decode = decode
	p.Codec.Encode = func(doc computeattr.Blob, spec Spec) (computeattr.Blob, error) { return encode(doc, Edit{Set: spec}) }
	p.Codec.Apply = func(doc computeattr.Blob, plan computeattr.Plan) (computeattr.Blob, error) {
		if plan.IsEmpty() {
			return doc, nil
		}
		edit, err := p.edit(plan)
		if err == nil {
			doc, err = encode(doc, edit)
		}
		if err == nil {
			_, err = decode(doc) // What stays must agree with what changed.
		}
		if err != nil {
			return computeattr.Blob{}, err
		}
		return doc, nil
	}
	return p
}

func (p Platform) edit(plan computeattr.Plan) (Edit, error) {
	if refusal, ok := errors.AsType[*computeattr.Error](plan.Refusal()); ok {
		return Edit{}, &FieldError{Field: fieldAt(refusal.Path), Err: refusal.Err}
	}
	in, merged, err := specsOf(plan)
	if err != nil {
		return Edit{}, fmt.Errorf("the plan is not one from cpu.Platform.Diff: %w", err)
	}
	changed, drifted := opsByField(plan.Changes()), opsByField(plan.Drift())
	changesCounts := slices.ContainsFunc(countFields, func(f Field) bool { return changed[f] != "" })
	cleared := p.cleared(in)

	// Unchanged fields are written too, or they might move with the others: the
	// default model follows the architecture, and a limit can follow the counts.
	edit := Edit{Set: in.Config}
	for _, f := range fields {
		isChanged, isRemoved := changed[f] != "", changed[f] == computeattr.OpRemove
		isMap := f == FieldFeatures || f == FieldPins
		isReset := f == FieldModel && in.Config.resetsModel()
		isRewritten := !isChanged && !isReset && !f.isCount() && !in.Config.agrees(merged, f)
		switch {
		case isRemoved && in.drops(f) && p.forgets(f):
			return Edit{}, f.Errorf("a guest on %s cannot lose this field: set the value that you want", p.name())
		case isMap && isChanged:
			edit.Set.take(merged, f)
		case isMap, f.isCount() && !changesCounts:
			edit.Set.unset(f)
		case f == FieldModel && isRemoved:
			edit.Set.Model = new("")
		case isReset && len(in.Config.Features) == 0:
			edit.Set.Model = nil // The reset is done, and the server may have spelled out its default.
		case f.isCount() && slices.Contains(cleared, f), !f.isCount() && isRemoved:
			edit.Clear = append(edit.Clear, f)
		case drifted[f] != "" || isRewritten:
			edit.Set.unset(f) // The server's value stays.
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
	parse := func(doc computeattr.Blob) Spec {
		spec, fault := Parse([]byte(doc.String()))
		err = cmp.Or(fault, err)
		return spec
	}
	docs := plan.Input()
	in = Input{Previous: parse(docs.Previous), Config: parse(docs.Config), Remote: parse(docs.Remote)}
	merged = parse(plan.Merged())
	return in, merged, err
}
