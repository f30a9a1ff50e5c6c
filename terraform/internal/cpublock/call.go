package cpublock

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// Call is one resource's block during one call from Terraform. An adapter fills
// it in, takes a step, and reports Found and Err. Without an Err, it then stores Record.
type Call struct {
	Block
	// Record.Created says that the machine was made from this block, which has not since let go of a model.
	Record     lifecycle.Record
	Owned      Values                      // the fields of Record.Owned
	State      Values                      // the block as Terraform stores it
	Config     Values                      // the block as the user wants it
	Attributes map[string]computeattr.Blob // the documents of the resource's JSON attributes, by name

	Found []lifecycle.Diagnostic
	Err   error // the first, so that the steps need no checks
}

// Start returns a call about a new machine. For any other, go on with [Call.Load].
func (b Block) Start() *Call {
	c := &Call{Block: b, Record: lifecycle.Record{Created: true}}
	for _, field := range b.Fields {
		if !slices.Contains(cpu.Fields(), field) {
			c.Fail(fmt.Errorf("bug in the provider: CPUBlock.Fields has %q, and a CPU has %v", field, cpu.Fields()))
		}
	}
	return c
}

// Load reads a stored record.
func (c *Call) Load(text string) {
	record, err := lifecycle.Load(text)
	c.Fail(err)
	if err := unmarshal(record.Owned, &cpu.Spec{}); err != nil {
		c.Fail(fmt.Errorf("the state is damaged: %w", err))
	}
	if c.Record, c.Owned = record, nil; record.KnowsOwned {
		c.Owned = c.valuesOf(record.Owned)
		c.Record.Owned = c.checked(c.Owned.document())
	}
}

// Fail keeps an error, which may be nil, unless there has been one.
func (c *Call) Fail(err error) { c.Err = cmp.Or(c.Err, lifecycle.Wrap(c.Key(), err)) }

// Note adds to Found.
func (c *Call) Note(found ...lifecycle.Diagnostic) { c.Found = append(c.Found, found...) }

// checked returns a document, and keeps the error that came with it.
func (c *Call) checked(document computeattr.Blob, err error) computeattr.Blob {
	c.Fail(err)
	return document
}

func (c *Call) planner() planner { return planner{c.Block, c.Record.Created, c.Owned} }

func (c *Call) lifecycle() lifecycle.Lifecycle {
	l := lifecycle.Lifecycle{Name: c.Key(), Planner: c.planner(), Empty: lifecycle.EmptyIsDoubtful}
	if c.AllowEmpty {
		l.Empty = lifecycle.EmptyIsValid
	}
	return l
}

// KeepUsersFields narrows a Config that was taken from a plan. Inherited state has
// fields that the record does not own, and ignore_changes copies them into a plan.
// Such a field counts only if the written configuration asks for it too.
func (c *Call) KeepUsersFields(written Values) {
	planned := c.Config
	c.Config = planned.where(func(field cpu.Field) bool {
		return c.Owned.Has(field) || !planned.SameField(field, c.State) || planned.SameField(field, written)
	})
	if planned.Same(c.State) {
		c.Config = c.Owned
	}
}

// MayKeepSpelling reports whether a plan may hold the stored value of a field.
// Terraform plans again during the apply, and refuses a result that contradicts
// a known part of the first plan. Nothing tells that second plan whether an entry
// of a map was unknown, so a map keeps its keys, and any entry that has a neighbour.
func (c *Call) MayKeepSpelling(field cpu.Field) bool {
	planned, _ := c.Config[field].(entries)
	stored, _ := c.State[field].(entries)
	for key := range planned {
		if stored[key] == nil || len(planned) > 1 {
			return false
		}
	}
	return c.Config.Has(field) && c.State.Has(field) && c.Config.SameField(field, c.State)
}

// Initial returns the Spec for the create call, where there is nothing to reset.
func (c *Call) Initial() cpu.Spec {
	spec, err := c.Config.spec()
	if err == nil {
		_, err = c.Platform.Validate(spec)
	}
	c.Fail(err)
	return spec
}

// Review judges the known fields against the last read. It returns the paths
// whose change needs a new machine.
func (c *Call) Review() (replace []string) {
	decided, waiting := c.Config.decided()
	owned := c.Record.Owned.Edit()
	for _, path := range waiting {
		owned.Remove(path) // It must not look deleted.
	}
	c.Record.Owned = c.checked(owned.Blob())
	wanted := c.checked(decided.document())
	if c.Err != nil {
		return nil
	}
	c.refuseAfterAttributes()
	review, err := c.lifecycle().Review(c.Record, wanted)
	c.Err = err
	c.Note(review.Warnings...)
	for _, field := range c.Chosen() {
		isDeleted := c.Owned.Has(field) && !c.Config.Has(field)
		stays := c.isFixed(field) || slices.Contains(c.Platform.Forget, field)
		if isDeleted && stays {
			c.Note(lifecycle.Diagnostic{
				Summary: c.address(field) + " keeps its value, and is no longer managed",
				Detail:  "The platform cannot reset it on this machine. To change it, set the value that you want.",
			})
		}
	}
	return review.Replace
}

// Plan returns what an update must do to a fresh read. Record becomes the one to keep if that fails.
func (c *Call) Plan(remote cpu.Spec) (plan computeattr.Plan) {
	wanted, held := c.checked(c.Config.document()), c.checked(computeattr.From(remote))
	prior := c.Record
	if prior.Owned = c.ownedWithoutMoved(wanted); c.Err != nil {
		return plan
	}
	plan, begun, err := c.lifecycle().Update(prior, wanted, held)
	begun.Owned = c.Record.Owned
	c.Record, c.Err = begun, err
	return plan
}

// Applied records that Config was applied. Remote is nil if no read followed.
func (c *Call) Applied(remote *cpu.Spec) {
	var read *computeattr.Blob
	if remote != nil {
		read = new(c.checked(computeattr.From(remote)))
	}
	if c.Owned.Has(cpu.FieldModel) && !c.Config.Has(cpu.FieldModel) {
		c.Record.Created = false
	}
	next, warnings := c.lifecycle().Applied(c.Record, c.checked(c.Config.document()), read)
	c.Record, c.State = next, c.Config
	c.Note(warnings...)
}

// Refresh brings State and Record up to a read. A block that the record does not know
// as the user's is dropped, which leaves the resource as if it had just been imported.
func (c *Call) Refresh(remote cpu.Spec) {
	held := c.checked(computeattr.From(remote))
	if c.Err != nil {
		return
	}
	if c.State == nil {
		c.Record.Owned, c.Record.Applied = computeattr.Blob{}, computeattr.Blob{}
	}
	hasUsersBlock := c.Record.KnowsOwned && c.State != nil
	next, warnings := c.lifecycle().Refresh(c.Record, held)
	c.Record, c.State = next, c.valuesOf(next.Owned).spelledAs(c.State)
	if next.Owned.IsEmpty() && !hasUsersBlock {
		c.State = nil
	}
	c.Note(warnings...)
}
