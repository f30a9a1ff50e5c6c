// Package cpublock brings a typed cpu block to package lifecycle. It describes
// the fields once, turns them into documents and back, and knows neither SDK.
package cpublock

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// Block is the [lifecycle.Call] of a cpu block.
type Block struct {
	lifecycle.Call
	Platform cpu.Platform
	Fields   []cpu.Field
	// FieldNames has the attributes that are not named as their fields are.
	FieldNames map[cpu.Field]string

	Owned      Values                      // the fields of Record.Owned
	State      Values                      // the block as Terraform stores it
	Config     Values                      // the block as the user wants it
	Attributes map[string]computeattr.Blob // the documents of the resource's JSON attributes, by name
}

// New returns a block with the named fields, or with all that the platform has.
func New(call lifecycle.Call, platform cpu.Platform, named []cpu.Field) *Block {
	b := &Block{Call: call, Platform: platform}
	b.Name = cmp.Or(b.Name, "cpu")
	for _, field := range named {
		if !slices.Contains(cpu.Fields(), field) {
			b.Fail(fmt.Errorf("bug in the provider: CPUBlock.Fields has %q, and a CPU has %v", field, cpu.Fields()))
		}
	}
	b.Fields = slices.DeleteFunc(cpu.Fields(), func(field cpu.Field) bool {
		if len(named) == 0 {
			return !b.supports(field)
		}
		return !slices.Contains(named, field)
	})
	return b
}

// Load reads RecordText.
func (b *Block) Load() {
	if b.IsNew {
		b.Record.Created = true
		return
	}
	record, err := lifecycle.Load(b.RecordText)
	b.Fail(cmp.Or(err, lifecycle.Damaged(unmarshal(record.Owned, &cpu.Spec{}))))
	if b.Record = record; record.KnowsOwned {
		b.Owned = valuesOf(record.Owned, b.Fields)
		b.Record.Owned = b.Check(b.Owned.document())
	}
}

// Choose takes the platform that the provider has chosen, and reports whether there is one.
func (b *Block) Choose(platform cpu.Platform, err error) bool {
	b.Platform = platform
	return b.CanJudge(err)
}

// call returns the Call, ready for a step on the block as it is now.
func (b *Block) call() *lifecycle.Call {
	b.Planner = planner{*b}
	return &b.Call
}

// KeepUsersFields narrows a Config that was taken from a plan. Inherited state has
// fields that the record does not own, and ignore_changes copies them into a plan.
// Such a field counts only if the written configuration asks for it too.
func (b *Block) KeepUsersFields(written Values) {
	planned := b.Config
	b.Config = planned.where(func(field cpu.Field) bool {
		return b.Owned.Has(field) || !planned.SameField(field, b.State) || planned.SameField(field, written)
	})
	if planned.Same(b.State) {
		b.Config = b.Owned
	}
}

// MayKeepSpelling reports whether a plan may hold the stored value of a field.
// Terraform plans again during the apply, and refuses a result that contradicts
// a known part of the first plan. Nothing tells that second plan whether an entry
// of a map was unknown, so a map keeps its keys, and any entry that has a neighbour.
func (b *Block) MayKeepSpelling(field cpu.Field) bool {
	planned, _ := b.Config[field].(entries)
	stored, _ := b.State[field].(entries)
	for key := range planned {
		if stored[key] == nil || len(planned) > 1 {
			return false
		}
	}
	return b.Config.Has(field) && b.State.Has(field) && b.Config.SameField(field, b.State)
}

// Initial returns the Spec for the create call.
func (b *Block) Initial() cpu.Spec {
	spec, err := b.Config.spec()
	_, invalid := b.Platform.Validate(spec)
	b.Fail(cmp.Or(err, invalid))
	return spec
}

// Review is [lifecycle.Call.Review] of the known fields.
func (b *Block) Review() (replace []string) {
	decided, waiting := b.Config.decided()
	owned := b.Record.Owned.Edit()
	for _, path := range waiting {
		owned.Remove(path) // It must not look deleted.
	}
	b.Record.Owned = b.Check(owned.Blob())
	b.refuseAfterAttributes()
	_, replace = b.call().Review(b.Check(decided.document()))
	for _, field := range b.Fields {
		isDeleted := b.Owned.Has(field) && !b.Config.Has(field)
		stays := b.isFixed(field) || slices.Contains(b.Platform.Forget, field)
		if isDeleted && stays {
			b.noteAt(field, lifecycle.Diagnostic{
				Summary: "%s keeps its value, and is no longer managed",
				Detail:  "The platform cannot reset it. To change it, set the value that you want.",
			})
		}
	}
	return replace
}

// Update is [lifecycle.Call.Update].
func (b *Block) Update(remote cpu.Spec) computeattr.Plan {
	owned, wanted := b.Record.Owned, b.Check(b.Config.document())
	b.Record.Owned = b.ownedWithoutMoved(wanted)
	plan := b.call().Update(wanted, b.Check(computeattr.From(remote)))
	b.Record.Owned = owned
	b.RecordText = b.Record.String()
	return plan
}

// Applied is [lifecycle.Call.Applied].
func (b *Block) Applied(remote *cpu.Spec) {
	var read *computeattr.Blob
	if remote != nil {
		read = new(b.Check(computeattr.From(remote)))
	}
	if b.Owned.Has(cpu.FieldModel) && !b.Config.Has(cpu.FieldModel) {
		b.Record.Created = false
	}
	b.call().Applied(b.Check(b.Config.document()), read)
	b.State, b.RecordText = b.Config, b.Record.String()
}

// Refresh brings State and the record up to a read. A block that the record does not know
// as the user's is dropped, which leaves the resource as if it had just been imported.
func (b *Block) Refresh(remote cpu.Spec) {
	held := b.Check(computeattr.From(remote))
	if b.Err != nil {
		return
	}
	if b.State == nil {
		b.Record.Owned, b.Record.Applied = computeattr.Blob{}, computeattr.Blob{}
	}
	hasUsersBlock := b.Record.KnowsOwned && b.State != nil
	b.call().Refresh(held)
	b.State, b.RecordText = valuesOf(b.Record.Owned, b.Fields).spelledAs(b.State), b.Record.String()
	if b.Record.Owned.IsEmpty() && !hasUsersBlock {
		b.State = nil
	}
}
